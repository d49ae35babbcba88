#pragma once

#include <cstddef>
#include <cstdint>

#include "maybeset/core/hash.hpp"

namespace maybeset::core {

/// Batches are worked on in chunks of at most this many keys, so scratch space fits on the stack.
inline constexpr std::size_t max_chunk = 2048;

/// The hashes of some keys.
struct hash_span {
  const std::uint64_t* low = nullptr;
  const std::uint64_t* high = nullptr;  // Null unless they are 128 bits wide.
  std::size_t size = 0;

  /// If set, `low` still holds the integer keys: the kernels mix them while they wait for memory.
  bool unmixed = false;
  std::uint64_t salt = 0;
  std::uint64_t twist = 0;  // XORed into keys whose top bit is set.

  key_hash operator[](std::size_t i) const {
    if (unmixed) return {mix_integer(low[i] ^ (twist & -(low[i] >> 63)), salt), 0};
    return {low[i], high != nullptr ? high[i] : 0};
  }
  hash_span slice(std::size_t first, std::size_t count) const {
    return {low + first, high != nullptr ? high + first : nullptr, count, unmixed, salt, twist};
  }
};

}  // namespace maybeset::core
