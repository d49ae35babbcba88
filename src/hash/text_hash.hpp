#pragma once

// The hash of a text key, in plain code. The kernel that hashes batches is tested against it.

#include <xxhash.h>

#include <cstdint>
#include <string_view>

#include "maybeset/core/hash.hpp"

namespace maybeset::core {

/// Worth compiling apart: with the default seed, XXH3's secret folds into constants.
enum class hash_variant { unseeded, seeded, wide };

template <bool wide>
[[gnu::always_inline]] inline key_hash hash_bytes(std::string_view key, std::uint64_t seed) {
  if constexpr (wide) {
    const XXH128_hash_t hash = XXH3_128bits_withSeed(key.data(), key.size(), seed);
    return {hash.low64, hash.high64};
  } else {
    return {XXH3_64bits_withSeed(key.data(), key.size(), seed), 0};
  }
}

}  // namespace maybeset::core
