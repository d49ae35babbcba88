#include "kernels/counts.hpp"

#include <algorithm>
#include <bit>

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/counts.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace {

#if MAYBESET_HAS_VECTORS

namespace hn = hwy::HWY_NAMESPACE;

template <unsigned block_words>
section_counts count_blocks(const section& bits, const std::uint64_t* other) {
  // So many products of at most 2^48 fit in a lane.
  constexpr std::uint64_t words_at_once = (1 << 15) * block_words;
  const hn::CappedTag<std::uint64_t, half_line_words> tag;
  const hn::Repartition<std::uint32_t, decltype(tag)> halves;
  const auto times = [halves](auto a, auto b) HWY_ATTR {
    return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b));
  };
  const std::uint64_t* const own = bits.words;
  const std::uint64_t size = bits.blocks * block_words;
  section_counts counts;
  for (std::uint64_t start = 0; start < size; start += words_at_once) {
    auto set_bits = hn::Zero(tag);
    auto passing = hn::Zero(tag);
    const std::uint64_t end = std::min(size, start + words_at_once);
    for (std::uint64_t first = start; first < end; first += block_words) {
      __builtin_prefetch(own + std::min(first + 256, size));
      __builtin_prefetch(other + std::min(first + 256, size));
      auto product = hn::Set(tag, 1);
      for (std::uint64_t i = 0; i < block_words; i += hn::Lanes(tag)) {
        const auto count = hn::PopulationCount(hn::LoadU(tag, own + first + i) |
                                               hn::LoadU(tag, other + first + i));
        set_bits += count;
        product = i == 0 ? count : times(product, count);
      }
      if (hn::Lanes(tag) == 4) product = times(product, hn::Reverse2(tag, product));
      passing += times(product, hn::Reverse(tag, product));
    }
    counts.set_bits += hn::GetLane(hn::SumOfLanes(tag, set_bits));
    counts.passing += hn::GetLane(passing);
  }
  return counts;
}

#else

template <unsigned block_words>
section_counts count_blocks(const section& bits, const std::uint64_t* other) {
  section_counts counts;
  for (std::uint64_t first = 0; first < bits.blocks * block_words; first += block_words) {
    std::uint64_t product = 1;
    for (std::uint64_t i = first; i < first + block_words; ++i) {
      const auto set_bits = static_cast<std::uint64_t>(std::popcount(bits.words[i] | other[i]));
      counts.set_bits += set_bits;
      product *= set_bits;
    }
    counts.passing += product;
  }
  return counts;
}

#endif

}  // namespace
}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace maybeset::core {

section_counts count_union(const section& bits, const std::uint64_t* other_words) {
  return (bits.block_words == line_words
              ? MAYBESET_KERNEL(count_blocks<line_words>)
              : MAYBESET_KERNEL(count_blocks<half_line_words>))(bits, other_words);
}

}  // namespace maybeset::core
#endif
