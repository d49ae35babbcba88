// XXH3 branches on the length of its key, and with mixed lengths the CPU guesses wrong for most
// keys. So keys are hashed class by class, each with its bounds known to the compiler.

#include "kernels/texts.hpp"

#include <algorithm>
#include <bit>

#include "hash/text_hash.hpp"
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/texts.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t run_size = 64;

/// Up to 64 keys, and where their hashes go.
template <bool wide, bool seeded>
struct key_run {
  const std::string_view* keys;
  std::uint64_t seed;
  std::uint64_t* low;
  std::uint64_t* high;
  const std::uint64_t* upcoming_words;
  std::uint64_t upcoming_size;
  alignas(64) std::uint8_t lengths[run_size];
  std::uint64_t left;  // A bit for each key that is not hashed yet.

  HWY_INLINE std::uint64_t keys_up_to(std::uint8_t length) const {
    std::uint64_t chosen = 0;
#if MAYBESET_HAS_VECTORS
    const hn::CappedTag<std::uint8_t, run_size> bytes;
    for (std::size_t i = 0; i < run_size; i += hn::Lanes(bytes)) {
      const auto some = hn::Load(bytes, lengths + i);
      std::uint64_t bits = 0;
      hn::StoreMaskBits(bytes, hn::Min(some, hn::Set(bytes, length)) == some,
                        reinterpret_cast<std::uint8_t*>(&bits));
      chosen |= bits << i;
    }
#else
    for (std::size_t i = 0; i < run_size; ++i) chosen |= std::uint64_t{lengths[i] <= length} << i;
#endif
    return chosen;
  }

  template <std::size_t shortest, std::size_t longest>
  HWY_INLINE void hash_class() {
    if (left == 0) return;
    std::uint64_t chosen = left & keys_up_to(std::min<std::size_t>(longest, 255));
    left ^= chosen;
    for (; chosen != 0; chosen &= chosen - 1) {
      const auto i = static_cast<std::size_t>(std::countr_zero(chosen));
      const std::string_view key = keys[i];
      if (key.size() < shortest || key.size() > longest) __builtin_unreachable();
      const key_hash hash = hash_bytes<wide>(key, seeded ? seed : 0);
      low[i] = hash.low;
      if constexpr (wide) high[i] = hash.high;
      __builtin_prefetch(upcoming_words + scale(hash.low, upcoming_size), 0, 2);
    }
  }
};

template <bool wide, bool seeded>
[[gnu::flatten]] void hash_all(std::span<const std::string_view> keys, std::uint64_t seed,
                               std::uint64_t* low, std::uint64_t* high, const section* upcoming) {
  for (std::size_t first = 0; first < keys.size(); first += run_size) {
    const std::size_t count = std::min(run_size, keys.size() - first);
    key_run<wide, seeded> run{&keys[first],
                              seed,
                              low + first,
                              wide ? high + first : nullptr,
                              upcoming != nullptr ? upcoming->words : low,
                              upcoming != nullptr ? upcoming->size_in_bytes() / 8 : 0,
                              {},
                              ~std::uint64_t{0} >> (run_size - count)};
    for (std::size_t i = 0; i < count; ++i) {
      run.lengths[i] =
          static_cast<std::uint8_t>(std::min<std::size_t>(keys[first + i].size(), 255));
      __builtin_prefetch(keys[std::min(first + i + run_size, keys.size() - 1)].data());
    }
    run.template hash_class<0, 3>();
    run.template hash_class<4, 8>();
    run.template hash_class<9, 16>();
    run.template hash_class<17, 32>();
    run.template hash_class<33, 64>();
    run.template hash_class<65, 96>();
    run.template hash_class<97, 128>();
    run.template hash_class<129, SIZE_MAX>();
  }
}

void hash_any(std::span<const std::string_view> keys, std::uint64_t seed, std::uint64_t* low,
              std::uint64_t* high, const section* upcoming) {
  if (high != nullptr) return hash_all<true, true>(keys, seed, low, high, upcoming);
  // With the default seed, XXH3's secret folds into constants.
  (seed != 0 ? hash_all<false, true> : hash_all<false, false>)(keys, seed, low, high, upcoming);
}

}  // namespace
}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void maybeset::core::hash_texts(std::span<const std::string_view> keys, std::uint64_t seed,
                                std::uint64_t* low, std::uint64_t* high, const section* upcoming) {
  MAYBESET_KERNEL(hash_any)(keys, seed, low, high, upcoming);
}
#endif
