#include "maybeset/core/byte_scan.hpp"

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/byte_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace {

#if MAYBESET_HAS_VECTORS
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t run_size = 64;

/// A bit for each of 64 bytes that is wanted.
HWY_INLINE std::uint64_t marks_in(const char* run, std::array<char, 3> wanted) {
  const hn::CappedTag<std::uint8_t, run_size> tag;
  const auto splat = [tag](char c) HWY_ATTR { return hn::Set(tag, static_cast<std::uint8_t>(c)); };
  std::uint64_t marks = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < run_size; i += hn::MaxLanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(run + i));
    const auto found = hn::Or(hn::Or(bytes == splat(wanted[0]), bytes == splat(wanted[1])),
                              bytes == splat(wanted[2]));
    std::uint64_t bits = 0;
    hn::StoreMaskBits(tag, found, reinterpret_cast<std::uint8_t*>(&bits));
    marks |= bits << i;
  }
  return marks;
}

/// Writes offsets several at a time, needed or not: a branch on their number is hard to predict.
HWY_INLINE std::uint16_t* list_marks(std::uint64_t marks, std::size_t start, std::uint16_t* out) {
  constexpr std::uint64_t last_mark = std::uint64_t{1} << 63;  // Counting needs a bit to stop at.
  std::uint16_t* const end = out + __builtin_popcountll(marks);
  do {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i, marks &= marks - 1) {
      *out++ = static_cast<std::uint16_t>(start + __builtin_ctzll(marks | last_mark));
    }
  } while (marks != 0);
  return end;
}
#endif

std::size_t find_all(std::string_view text, std::array<char, 3> wanted, std::uint16_t* offsets) {
  std::uint16_t* out = offsets;
  std::size_t at = 0;
#if MAYBESET_HAS_VECTORS
  // The CPU's own prefetching stops at the end of each page.
  constexpr std::size_t ahead = 2048;
  for (; at + run_size <= text.size(); at += run_size) {
    __builtin_prefetch(text.data() + at + ahead);
    out = list_marks(marks_in(text.data() + at, wanted), at, out);
  }
#endif
  for (; at < text.size(); ++at) {
    *out = static_cast<std::uint16_t>(at);
    out += text[at] == wanted[0] || text[at] == wanted[1] || text[at] == wanted[2] ? 1 : 0;
  }
  return static_cast<std::size_t>(out - offsets);
}

}  // namespace
}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::size_t maybeset::core::find_bytes(std::string_view text, std::array<char, 3> wanted,
                                       std::uint16_t* offsets) {
  return MAYBESET_KERNEL(find_all)(text, wanted, offsets);
}
#endif
