// XXH3 branches on the length of its key, and with mixed lengths the CPU guesses wrong for most
// keys. So keys are hashed class by class, each with its bounds known to the compiler.

#include "kernels/texts.hpp"

#include <algorithm>

#include "hash/text_hash.hpp"
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/texts.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace {

constexpr std::size_t run_size = 64;

/// Up to 64 keys, and where their hashes go.
struct key_run {
  const std::string_view* keys;
  const std::string_view* coming;  // As many later keys, to fetch meanwhile.
  std::uint64_t seed;
  std::uint64_t* low;
  std::uint64_t* high;
};

/// A bit for each length that is at most `limit`.
HWY_INLINE std::uint64_t lengths_up_to(const std::uint8_t* lengths, std::uint8_t limit) {
  std::uint64_t chosen = 0;
#if MAYBESET_HAS_VECTORS
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<std::uint8_t, run_size> bytes;
  for (std::size_t i = 0; i < run_size; i += hn::Lanes(bytes)) {
    const auto some = hn::Load(bytes, lengths + i);
    std::uint64_t bits = 0;
    hn::StoreMaskBits(bytes, hn::Min(some, hn::Set(bytes, limit)) == some,
                      reinterpret_cast<std::uint8_t*>(&bits));
    chosen |= bits << i;
  }
#else
  for (std::size_t i = 0; i < run_size; ++i) chosen |= std::uint64_t{lengths[i] <= limit} << i;
#endif
  return chosen;
}

/// `chosen` has a bit for each key of the class. A function of its own keeps XXH3 in registers.
template <hash_variant kind, std::size_t shortest, std::size_t longest>
[[gnu::noinline, gnu::flatten]] void hash_class(const key_run& given, std::uint64_t chosen) {
  const auto hash_key = [run = given](std::size_t i) HWY_ATTR {
    // Short keys share their lines with others, and fetching one line many times is slow.
    const auto coming = reinterpret_cast<std::uintptr_t>(run.coming[i].data());
    if (shortest > 16) __builtin_prefetch(reinterpret_cast<const void*>(coming));
    if (shortest > 32) __builtin_prefetch(reinterpret_cast<const void*>(coming + 64));
    const std::string_view key = run.keys[i];
    if (key.size() < shortest || key.size() > longest) __builtin_unreachable();
    const key_hash hash =
        hash_bytes<kind == hash_variant::wide>(key, kind == hash_variant::unseeded ? 0 : run.seed);
    run.low[i] = hash.low;
    if (kind == hash_variant::wide) run.high[i] = hash.high;
  };
  if (chosen == ~std::uint64_t{0}) {
    for (std::size_t i = 0; i < run_size; ++i) hash_key(i);
    return;
  }
  if constexpr (shortest <= 32 || HWY_TARGET > HWY_AVX3) {
    for (; chosen != 0; chosen &= chosen - 1)
      hash_key(static_cast<unsigned>(__builtin_ctzll(chosen)));
  } else {
    // With AVX-512, g++ keeps `chosen` in memory for these, and each key would wait for it.
    std::uint8_t indexes[run_size];
    std::size_t count = 0;
    for (; chosen != 0; chosen &= chosen - 1) indexes[count++] = __builtin_ctzll(chosen);
    for (std::size_t i = 0; i < count; ++i) hash_key(indexes[i]);
  }
}

/// Hashes the keys of `left`, from the class that starts at `shortest` on.
template <hash_variant kind, std::size_t shortest, std::size_t longest, std::size_t... later>
HWY_INLINE void hash_classes(const key_run& run, const std::uint8_t* lengths, std::uint64_t left) {
  if constexpr (sizeof...(later) == 0) {
    hash_class<kind, shortest, longest>(run, left);
  } else {
    const std::uint64_t chosen = left & lengths_up_to(lengths, longest);
    if (chosen != 0) hash_class<kind, shortest, longest>(run, chosen);
    if (chosen != left) hash_classes<kind, longest + 1, later...>(run, lengths, left ^ chosen);
  }
}

template <hash_variant kind>
void hash_all(std::span<const std::string_view> keys, std::uint64_t seed, std::uint64_t* low,
              std::uint64_t* high) {
  alignas(64) std::uint8_t lengths[run_size] = {};
  for (std::size_t first = 0; first < keys.size(); first += run_size) {
    const std::size_t count = std::min(run_size, keys.size() - first);
    const key_run run{&keys[first], &keys[std::min(first + 2 * run_size, keys.size() - count)],
                      seed, low + first, kind == hash_variant::wide ? high + first : nullptr};
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count; ++i) {
      lengths[i] = static_cast<std::uint8_t>(std::min<std::size_t>(run.keys[i].size(), 255));
    }
    hash_classes<kind, 0, 3, 8, 16, 32, 64, 96, 128, SIZE_MAX>(
        run, lengths, ~std::uint64_t{0} >> (run_size - count));
  }
}

}  // namespace
}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace maybeset::core {

void hash_texts(std::span<const std::string_view> keys, std::uint64_t seed, std::uint64_t* low,
                std::uint64_t* high) {
  (high != nullptr ? MAYBESET_KERNEL(hash_all<hash_variant::wide>)
   : seed != 0     ? MAYBESET_KERNEL(hash_all<hash_variant::seeded>)
                   : MAYBESET_KERNEL(hash_all<hash_variant::unseeded>))(keys, seed, low, high);
}

}  // namespace maybeset::core
#endif
