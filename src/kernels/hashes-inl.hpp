// The arithmetic of hashing, on a vector of keys.

#if defined(MAYBESET_HASHES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MAYBESET_HASHES_INL
#undef MAYBESET_HASHES_INL
#else
#define MAYBESET_HASHES_INL
#endif

#include <hwy/highway.h>

#include "kernels/targets.hpp"
#include "layout/section.hpp"
#include "maybeset/core/hash_span.hpp"

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if MAYBESET_HAS_VECTORS

using hash_tag = hn::CappedTag<std::uint64_t, 8>;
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

HWY_INLINE hash_vector multiply_narrow(hash_vector x, std::uint32_t factor) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return x * splat(factor);
#else
  const hn::Repartition<std::uint32_t, hash_tag> halves;
  const auto high =
      hn::BitCast(halves, x) * hn::BitCast(halves, splat(std::uint64_t{factor} << 32));
  return multiply_halves(x, splat(factor)) + hn::BitCast(hash_tag(), high);
#endif
}

// These mirror the functions of hash.hpp, layout.hpp and section.hpp.

HWY_INLINE hash_vector folded(hash_vector x) { return x ^ hn::ShiftRight<32>(x); }

HWY_INLINE hash_vector places_of(hash_vector hashes) {
  return multiply_narrow(folded(hashes), place_multiplier);
}

/// For a range below 2^32.
HWY_INLINE hash_vector scale_all(hash_vector hashes, std::uint64_t range) {
  const hash_vector carry = hn::ShiftRight<32>(multiply_halves(hashes, splat(range)));
  return hn::ShiftRight<32>(multiply_halves(hn::ShiftRight<32>(hashes), splat(range)) + carry);
}

/// For the `count` vectors of keys from `first` on. Step by step across all of them, so that the
/// CPU has other work while a product is on its way.
template <std::size_t count>
HWY_INLINE void section_hashes(const section& bits, const hash_span& keys, std::size_t first,
                               hash_vector (&hashes)[count]) {
  for (std::size_t i = 0; i < count; ++i)
    hashes[i] = hn::LoadU(hash_tag(), keys.low + first + i * hash_lanes);
  if (keys.unmixed) {
    if (keys.twist != 0) {
      const hn::RebindToSigned<hash_tag> signs;
      for (hash_vector& x : hashes)
        x ^= splat(keys.twist) &
             hn::BitCast(hash_tag(), hn::BroadcastSignBit(hn::BitCast(signs, x)));
    }
    for (hash_vector& x : hashes) x = multiply_narrow(x ^ splat(keys.salt), mix_multiplier_1);
    for (hash_vector& x : hashes) x = multiply_narrow(folded(x), mix_multiplier_2);
  }
  if (bits.factor == 0) return;
  for (hash_vector& x : hashes) x = places_of(x);
  for (hash_vector& x : hashes) x = multiply_narrow(x, bits.factor);
  if (keys.high == nullptr) return;
  for (std::size_t i = 0; i < count; ++i)
    hashes[i] += hn::LoadU(hash_tag(), keys.high + first + i * hash_lanes);
}

/// The hardware's own prefetch is starved by the scattered reads, and stops at each page.
HWY_INLINE void prefetch_keys(const hash_span& keys, std::size_t first) {
  __builtin_prefetch(
      reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(keys.low + first) + 1024));
}

#endif

}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
