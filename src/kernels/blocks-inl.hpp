// One key in one block, with the widest vectors that the target has.

#if defined(MAYBESET_BLOCKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MAYBESET_BLOCKS_INL
#undef MAYBESET_BLOCKS_INL
#else
#define MAYBESET_BLOCKS_INL
#endif

#include <hwy/highway.h>

#include "kernels/targets.hpp"
#include "maybeset/core/layout.hpp"

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// `positions` is a pattern with only its position_bits.
template <unsigned words>
struct block {
#if MAYBESET_HAS_VECTORS
  using tag = hn::CappedTag<std::uint64_t, words>;
  using vector = hn::Vec<tag>;
  static constexpr unsigned lanes = hn::MaxLanes(tag());

  /// The positions in the words from `first` on, one to a lane.
  static HWY_INLINE vector spread(std::uint64_t positions, unsigned first) {
    // Each lane selects one byte; an index with its top bit set selects zero.
    alignas(64) static constexpr std::uint64_t selectors[8]{
        0x8080808080808000, 0x8080808080808001, 0x8080808080808002, 0x8080808080808003,
        0x8080808080808004, 0x8080808080808005, 0x8080808080808006, 0x8080808080808007};
    return hn::TableLookupBytesOr0(hn::Set(tag(), positions), hn::Load(tag(), selectors + first));
  }
  /// The key's bits in those words.
  static HWY_INLINE vector bits(std::uint64_t positions, unsigned first) {
    return hn::Set(tag(), 1) << spread(positions, first);
  }

  static HWY_INLINE void insert(std::uint64_t* at, std::uint64_t positions) {
    for (unsigned i = 0; i < words; i += lanes) {
      hn::StoreU(hn::LoadU(tag(), at + i) | bits(positions, i), tag(), at + i);
    }
  }
  /// Takes `positions ^ position_bits`: a shift by that moves each bit to the sign.
  static HWY_INLINE bool find_flipped(const std::uint64_t* at, std::uint64_t flipped) {
    vector all = hn::LoadU(tag(), at) << spread(flipped, 0);
    for (unsigned i = lanes; i < words; i += lanes) {
      all &= hn::LoadU(tag(), at + i) << spread(flipped, i);
    }
#if HWY_TARGET == HWY_AVX2
    return _mm256_movemask_pd(_mm256_castsi256_pd(all.raw)) == 15;
#else
    const hn::RebindToSigned<tag> signs;
    return hn::AllTrue(signs, hn::BitCast(signs, all) < hn::Zero(signs));
#endif
  }
#else
  static void insert(std::uint64_t* at, std::uint64_t positions) {
    for (unsigned i = 0; i < words; ++i) at[i] |= bit_in_word(positions, i);
  }
  static bool find_flipped(const std::uint64_t* at, std::uint64_t flipped) {
    std::uint64_t missing = 0;
    for (unsigned i = 0; i < words; ++i) missing |= bit_in_word(~flipped, i) & ~at[i];
    return missing == 0;
  }
#endif

  static HWY_INLINE bool find(const std::uint64_t* at, std::uint64_t positions) {
    return find_flipped(at, positions ^ position_bits);
  }
};

}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
