#pragma once

// From a hash to its bits, in plain scalar code. This is the definition of the cache-line layout;
// every faster path is tested against it.
//
// A layer is one or more equal sections. A key picks one block in each section, and one bit in
// each 64-bit word of that block.

#include <cstdint>

#include "maybeset/core/hash.hpp"

namespace maybeset::core {

inline constexpr unsigned line_words = 8;
inline constexpr unsigned half_line_words = 4;
inline constexpr std::uint64_t max_blocks = std::uint64_t{1} << 40;
inline constexpr unsigned max_sections = 16;

struct layer_shape {
  std::uint64_t blocks = 1;  // In each section.
  unsigned sections = 1;
  unsigned block_words = line_words;

  std::uint64_t section_words() const { return blocks * block_words; }
  std::uint64_t size_in_bytes() const { return sections * section_words() * 8; }
  bool operator==(const layer_shape&) const = default;
};

inline constexpr std::uint32_t place_multiplier = 0x74743c1b;
inline constexpr std::uint32_t section_multiplier = 0x5bd1e995;

/// Maps a hash evenly onto [0, range).
constexpr std::uint64_t scale(std::uint64_t hash, std::uint64_t range) {
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(hash) * range) >> 64);
}

/// Its top bits pick the block.
constexpr std::uint64_t place_of(std::uint64_t hash) { return fold(hash) * place_multiplier; }

/// Picks the bits within the block. An integer's hash has weak low bits, which the place mends.
constexpr std::uint64_t pattern_of(std::uint64_t hash) { return hash ^ (place_of(hash) >> 32); }

constexpr std::uint64_t block_of(std::uint64_t hash, std::uint64_t blocks) {
  return scale(place_of(hash), blocks);
}

/// The low six bits of each byte of the pattern pick the bit in one word.
inline constexpr std::uint64_t position_bits = 0x3f3f3f3f3f3f3f3f;
constexpr std::uint64_t bit_in_word(std::uint64_t pattern, unsigned word) {
  return std::uint64_t{1} << ((pattern >> (8 * word)) & 63);
}

/// Each section after the first has a hash of its own. `factor` is section_multiplier to the power
/// of the section's number, in 32 bits, so that a batch can take the sections in any order.
constexpr std::uint64_t later_section_hash(key_hash key, std::uint32_t factor) {
  return place_of(key.low) * factor + key.high;
}

/// Calls `visit(index of the block's first word, pattern)` for each section, until it returns
/// false. Returns whether it never did.
template <class Visit>
[[gnu::always_inline]] constexpr bool for_each_block(const layer_shape& shape, key_hash key,
                                                     Visit visit) {
  if (!visit(block_of(key.low, shape.blocks) * shape.block_words, pattern_of(key.low)))
    return false;
  if (shape.sections == 1) [[likely]] {
    return true;
  }
  std::uint32_t factor = 1;
  for (unsigned section = 1; section < shape.sections; ++section) {
    factor *= section_multiplier;
    const std::uint64_t hash = later_section_hash(key, factor);
    const std::uint64_t block = section * shape.blocks + block_of(hash, shape.blocks);
    if (!visit(block * shape.block_words, pattern_of(hash))) return false;
  }
  return true;
}

/// Calls `visit(index of a word, the key's bit in it)` for each of the key's bits, likewise.
template <class Visit>
constexpr bool for_each_bit(const layer_shape& shape, key_hash key, Visit visit) {
  return for_each_block(shape, key, [&](std::uint64_t first_word, std::uint64_t pattern) {
    for (unsigned word = 0; word < shape.block_words; ++word) {
      if (!visit(first_word + word, bit_in_word(pattern, word))) return false;
    }
    return true;
  });
}

}  // namespace maybeset::core
