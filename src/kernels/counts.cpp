#include "kernels/counts.hpp"

#include <bit>

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/counts.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace {

// Plain code: what each target brings is its instruction for counting bits.
template <unsigned block_words>
section_counts count_blocks(const section& bits, const std::uint64_t* other) {
  section_counts counts;
  for (std::uint64_t first = 0; first < bits.blocks * block_words; first += block_words) {
    std::uint64_t product = 1;
    for (std::uint64_t i = first; i < first + block_words; ++i) {
      const auto set_bits =
          static_cast<std::uint64_t>(__builtin_popcountll(bits.words[i] | other[i]));
      counts.set_bits += set_bits;
      product *= set_bits;
    }
    counts.passing += product;
  }
  return counts;
}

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
