#pragma once

// Spark's and DCSO's hashes, in plain scalar code; the kernels are tested against them.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace maybeset::core {

inline constexpr std::uint64_t fnv_basis = 0xcbf29ce484222325;

constexpr std::uint64_t fnv1_step(std::uint64_t hash, char byte) {
  return (hash * 0x100000001b3) ^ static_cast<unsigned char>(byte);
}

constexpr std::uint64_t fnv1(std::string_view key) {
  std::uint64_t hash = fnv_basis;
  for (const char byte : key) hash = fnv1_step(hash, byte);
  return hash;
}

/// MurmurHash3's x86 variant of 32 bits, except that each byte left over is a word of its own, with
/// its sign.
namespace spark_hash {

constexpr std::uint32_t word_of(char byte) {
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): the sign is part of the hash.
  return static_cast<std::uint32_t>(static_cast<signed char>(byte));
}

constexpr std::uint32_t absorb(std::uint32_t hash, std::uint32_t word) {
  return std::rotl(hash ^ (std::rotl(word * 0xcc9e2d51, 15) * 0x1b873593), 13) * 5 + 0xe6546b64;
}

constexpr std::uint32_t finish(std::uint32_t hash, std::size_t length) {
  hash ^= static_cast<std::uint32_t>(length);
  hash = (hash ^ (hash >> 16)) * 0x85ebca6b;
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35;
  return hash ^ (hash >> 16);
}

constexpr std::uint32_t of(std::uint64_t key, std::uint32_t seed) {
  seed = absorb(seed, static_cast<std::uint32_t>(key));
  return finish(absorb(seed, static_cast<std::uint32_t>(key >> 32)), 8);
}

inline std::uint32_t of(std::string_view key, std::uint32_t seed) {
  std::size_t at = 0;
  for (std::uint32_t word = 0; at + 4 <= key.size(); at += 4) {
    std::memcpy(&word, &key[at], 4);
    seed = absorb(seed, word);
  }
  for (; at < key.size(); ++at) seed = absorb(seed, word_of(key[at]));
  return finish(seed, key.size());
}

}  // namespace spark_hash
}  // namespace maybeset::core
