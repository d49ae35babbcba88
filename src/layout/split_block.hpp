#pragma once

// Parquet's split-block layout, in plain scalar code; the kernels are tested against it.
//
// A key picks one block of eight 32-bit words, and one bit in each word. Blocks are bytes, because
// those inside a Parquet file have no alignment.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace maybeset::core::split_block {

inline constexpr std::size_t block_bytes = 32;
using block = std::array<std::uint32_t, 8>;

inline constexpr block salts{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                             0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};

constexpr std::size_t offset_of(std::uint64_t hash, std::size_t size_in_bytes) {
  return (((hash >> 32) * (size_in_bytes / block_bytes)) >> 32) * block_bytes;
}

constexpr std::uint32_t bit_of(std::uint32_t hash, std::size_t word) {
  return std::uint32_t{1} << ((hash * salts[word]) >> 27);
}

inline block block_at(const std::byte* bytes) {
  block words;
  std::memcpy(words.data(), bytes, block_bytes);
  return words;
}

/// These two take the low half of the hash; the high half has picked the block.
inline bool find_in_block(const std::byte* at, std::uint32_t hash) {
  const block words = block_at(at);
  std::uint32_t missing = 0;
  for (std::size_t i = 0; i < words.size(); ++i) missing |= bit_of(hash, i) & ~words[i];
  return missing == 0;
}

inline void insert_in_block(std::byte* at, std::uint32_t hash) {
  block words = block_at(at);
  for (std::size_t i = 0; i < words.size(); ++i) words[i] |= bit_of(hash, i);
  std::memcpy(at, words.data(), block_bytes);
}

}  // namespace maybeset::core::split_block
