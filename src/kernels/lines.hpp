#pragma once

// Batch calls on one section of the cache-line layout, which maybeset/core/layout.hpp defines.

#include <span>

#include "layout/section.hpp"
#include "maybeset/core/hash_span.hpp"

namespace maybeset::core {

void insert_in_section(const section& bits, const hash_span& keys);
void find_in_section(const section& bits, const hash_span& keys, bool* found);
/// In order. Makes `is_new` true for each key that set a bit, and leaves the others as they are.
void try_insert_in_section(const section& bits, const hash_span& keys, bool* is_new);

/// bits.hash_of(key), for each key.
void hash_for_section(const section& bits, const hash_span& keys, std::uint64_t* hashes);
/// block_of(hash, blocks) >> shift, for each hash.
void find_regions(std::span<const std::uint64_t> hashes, std::uint64_t blocks, unsigned shift,
                  std::uint64_t* regions);

}  // namespace maybeset::core
