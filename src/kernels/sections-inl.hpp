// Walks a batch through one section of the cache-line layout.

#if defined(MAYBESET_SECTIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MAYBESET_SECTIONS_INL
#undef MAYBESET_SECTIONS_INL
#else
#define MAYBESET_SECTIONS_INL
#endif

#include <hwy/highway.h>

#include "kernels/hashes-inl.hpp"
#include "kernels/pipeline-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {

#if MAYBESET_HAS_VECTORS

template <unsigned block_words>
HWY_INLINE void locate_group(const section& bits, const hash_span& keys, std::size_t first,
                             std::uint64_t flip, key_group& group) {
  constexpr std::size_t count = group_size / hash_lanes;
  hash_vector hashes[count];
  hash_vector places[count];
  prefetch_keys(keys, first);
  section_hashes(bits, keys, first, hashes);
  for (std::size_t i = 0; i < count; ++i) places[i] = places_of(hashes[i]);
  for (std::size_t i = 0; i < count; ++i) {
    const hash_vector patterns = hashes[i] ^ hn::ShiftRight<32>(places[i]);
    hn::Store(hn::ShiftLeft < block_words == line_words
                  ? 6
                  : 5 > (scale_all(places[i], bits.blocks)) +
                            splat(reinterpret_cast<std::uintptr_t>(bits.words)),
              hash_tag(), group.addresses + i * hash_lanes);
    hn::Store(
        flip != 0 ? hn::AndNot(patterns, splat(position_bits)) : patterns & splat(position_bits),
        hash_tag(), group.positions + i * hash_lanes);
  }
}

/// for_each_group on a section. `flip` is 0 or position_bits, and is XORed into the positions.
template <unsigned block_words, class Probe>
HWY_INLINE std::size_t for_each_group_in(const section bits, const hash_span keys,
                                         std::uint64_t flip, Probe probe) {
  if (bits.blocks >> 32 != 0) return 0;
  const auto locate = [&](std::size_t first, key_group& group)
                          HWY_ATTR { locate_group<block_words>(bits, keys, first, flip, group); };
  return for_each_group(keys.size, bits.size_in_bytes(), locate, probe);
}

#endif

/// Calls `probe(block, positions ^ flip, index of the key)` for each key from `first` on, in order.
template <class Probe>
HWY_INLINE void for_each_key_from(std::size_t first, const section bits, const hash_span keys,
                                  std::uint64_t flip, Probe probe) {
  for (std::size_t i = first; i < keys.size; ++i) {
    const std::uint64_t hash = bits.hash_of(keys[i]);
    probe(bits.block_at(hash), (pattern_of(hash) & position_bits) ^ flip, i);
  }
}

/// The same for all the keys, through the pipeline.
template <unsigned block_words, class Probe>
HWY_INLINE void for_each_key(const section& bits, const hash_span& keys, std::uint64_t flip,
                             Probe probe) {
  std::size_t done = 0;
#if MAYBESET_HAS_VECTORS
  done = for_each_group_in<block_words>(bits, keys, flip, key_by_key<std::uint64_t>(probe));
#endif
  for_each_key_from(done, bits, keys, flip, probe);
}

}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
