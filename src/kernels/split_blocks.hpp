#pragma once

// Batch calls on Parquet's layout, which layout/split_block.hpp defines.

#include <cstddef>
#include <cstdint>
#include <span>

namespace maybeset::core {

struct split_block_keys {
  std::span<const std::uint64_t> values;
  /// If not, they are 64-bit integers, which the kernels hash while they wait for memory.
  bool are_hashes = true;
};

void insert_in_split_blocks(std::span<std::byte> blocks, split_block_keys keys);
/// In order; `is_new` says which keys set a bit.
void try_insert_in_split_blocks(std::span<std::byte> blocks, split_block_keys keys, bool* is_new);
void find_in_split_blocks(std::span<const std::byte> blocks, split_block_keys keys, bool* answers);

}  // namespace maybeset::core
