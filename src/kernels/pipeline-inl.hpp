// Finds the blocks of a batch a group of keys at a time, well ahead of the work on those blocks, so
// that hashing, fetching and probing overlap.

#if defined(MAYBESET_PIPELINE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MAYBESET_PIPELINE_INL
#undef MAYBESET_PIPELINE_INL
#else
#define MAYBESET_PIPELINE_INL
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "kernels/targets.hpp"
#include "layout/section.hpp"
#include "maybeset/core/hash_span.hpp"

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

inline constexpr std::size_t group_size = 8;

struct alignas(64) key_group {
  std::uint64_t first_word[group_size];
  std::uint64_t positions[group_size];
};

#if MAYBESET_HAS_VECTORS

using hash_tag = hn::CappedTag<std::uint64_t, group_size>;
using hash_vector = hn::Vec<hash_tag>;
inline constexpr std::size_t hash_lanes = hn::MaxLanes(hash_tag());

HWY_INLINE hash_vector splat(std::uint64_t value) { return hn::Set(hash_tag(), value); }

/// The products of the low halves.
HWY_INLINE hash_vector multiply_halves(hash_vector a, hash_vector b) {
  const hn::Repartition<std::uint32_t, hash_tag> halves;
  return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b));
}

HWY_INLINE hash_vector multiply(hash_vector x, std::uint64_t factor) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return x * splat(factor);
#else
  const hash_vector cross = multiply_halves(hn::ShiftRight<32>(x), splat(factor)) +
                            multiply_halves(x, splat(factor >> 32));
  return multiply_halves(x, splat(factor)) + hn::ShiftLeft<32>(cross);
#endif
}

// These four mirror the functions of hash.hpp, layout.hpp and section.hpp.

HWY_INLINE hash_vector mix_integers(hash_vector keys, const hash_span& span) {
  const hn::RebindToSigned<hash_tag> signs;
  const hash_vector top_bit =
      hn::BitCast(hash_tag(), hn::BroadcastSignBit(hn::BitCast(signs, keys)));
  hash_vector x = keys ^ splat(span.salt) ^ (top_bit & splat(span.twist));
  x = multiply(x ^ hn::ShiftRight<32>(x), mix_multiplier_1);
  return multiply(x ^ hn::ShiftRight<29>(x), mix_multiplier_2);
}

HWY_INLINE hash_vector patterns_of(hash_vector hashes) {
  return multiply(hashes ^ hn::ShiftRight<32>(hashes), pattern_multiplier);
}

/// For a range below 2^32.
HWY_INLINE hash_vector scale_all(hash_vector hashes, std::uint64_t range) {
  const hash_vector carry = hn::ShiftRight<32>(multiply_halves(hashes, splat(range)));
  return hn::ShiftRight<32>(multiply_halves(hn::ShiftRight<32>(hashes), splat(range)) + carry);
}

HWY_INLINE hash_vector section_hashes(const section& bits, const hash_span& keys,
                                      std::size_t first) {
  hash_vector hashes = hn::LoadU(hash_tag(), keys.low + first);
  if (keys.unmixed) hashes = mix_integers(hashes, keys);
  if (bits.factor == 0) return hashes;
  hashes = multiply(patterns_of(hashes), bits.factor);
  return keys.high != nullptr ? hashes + hn::LoadU(hash_tag(), keys.high + first) : hashes;
}

/// Calls `probe(group, index of its first key)` for as many whole groups as it can, in order, and
/// returns how many keys they hold. `flip` is XORed into the positions.
template <unsigned block_words, class Probe>
HWY_INLINE std::size_t for_each_group(const section bits, const hash_span keys, std::uint64_t flip,
                                      Probe probe) {
  // Within L2, prefetching costs more than it saves.
  constexpr std::uint64_t prefetch_from = 256 << 10;
  constexpr std::size_t ring_size = 16;
  constexpr std::size_t ahead = 8;

  if (bits.blocks >> 32 != 0) return 0;
  const std::size_t groups = keys.size / group_size;
  const bool prefetches = bits.size_in_bytes() >= prefetch_from;
  key_group ring[ring_size];
  for (std::size_t step = 0; step < groups + ahead; ++step) {
    if (step < groups) {
      key_group& group = ring[step % ring_size];
      for (std::size_t i = 0; i < group_size; i += hash_lanes) {
        const hash_vector hashes = section_hashes(bits, keys, step * group_size + i);
        hn::Store(hn::ShiftLeft < block_words == 8 ? 3 : 2 > (scale_all(hashes, bits.blocks)),
                  hash_tag(), group.first_word + i);
        hn::Store((patterns_of(hashes) & splat(position_bits)) ^ splat(flip), hash_tag(),
                  group.positions + i);
      }
    }
    if (prefetches && step - 1 < groups) {
      for (const std::uint64_t word : ring[(step - 1) % ring_size].first_word) {
        __builtin_prefetch(bits.words + word);
      }
    }
    if (step >= ahead) probe(ring[(step - ahead) % ring_size], (step - ahead) * group_size);
  }
  return groups * group_size;
}

#endif

/// Calls `probe(block, positions ^ flip, index of the key)` for each key from `first` on, in order.
template <class Probe>
HWY_INLINE void for_each_key_from(std::size_t first, const section bits, const hash_span keys,
                                  std::uint64_t flip, Probe probe) {
  for (std::size_t i = first; i < keys.size; ++i) {
    const std::uint64_t hash = bits.hash_of(keys[i]);
    probe(bits.block_of(hash), (pattern_of(hash) & position_bits) ^ flip, i);
  }
}

/// The same for all the keys, through the pipeline.
template <unsigned block_words, class Probe>
HWY_INLINE void for_each_key(const section& bits, const hash_span& keys, std::uint64_t flip,
                             Probe probe) {
  std::size_t done = 0;
#if MAYBESET_HAS_VECTORS
  const auto probe_group = [words = bits.words, probe](const key_group& group,
                                                       std::size_t first) HWY_ATTR {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < group_size; ++i) {
      probe(words + group.first_word[i], group.positions[i], first + i);
    }
  };
  done = for_each_group<block_words>(bits, keys, flip, probe_group);
#endif
  for_each_key_from(done, bits, keys, flip, probe);
}

}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
