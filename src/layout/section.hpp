#pragma once

#include <cstdint>

#include "maybeset/core/layout.hpp"

namespace maybeset::core {

/// One section of a layer. Batches work on one at a time, so that less has to stay in the cache.
struct section {
  std::uint64_t* words;
  std::uint64_t blocks;
  unsigned block_words;
  std::uint32_t factor = 0;  // For later_section_hash; 0 where the key's own hash is used.

  static section of(std::uint64_t* words, const layer_shape& shape, unsigned number) {
    std::uint32_t factor = number == 0 ? 0 : 1;
    for (unsigned i = 0; i < number; ++i) factor *= section_multiplier;
    return {words + number * shape.section_words(), shape.blocks, shape.block_words, factor};
  }

  std::uint64_t size_in_bytes() const { return blocks * block_words * 8; }
  std::uint64_t hash_of(key_hash key) const {
    return factor == 0 ? key.low : later_section_hash(key, factor);
  }
  std::uint64_t* block_at(std::uint64_t hash) const {
    return words + block_of(hash, blocks) * block_words;
  }
};

}  // namespace maybeset::core
