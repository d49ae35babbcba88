#pragma once

// Random access to a large filter waits for memory and for the page tables. So a large batch is
// first sorted by the region of the filter that each key falls in, and each region then serves its
// keys while it is in the cache.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "layout/section.hpp"
#include "maybeset/core/bit_memory.hpp"
#include "maybeset/core/hash_span.hpp"

namespace maybeset::core {

/// The scratch memory of one batch call, for all its threads together.
inline constexpr std::uint64_t max_scratch = 128 << 20;

/// Hashes for one section, in a bucket for each of its regions.
class region_sorter {
 public:
  static constexpr std::size_t max_regions = 256;

  /// Takes room for about `hash_count` hashes, or as many as are of use.
  region_sorter(const section& bits, std::size_t hash_count);

  std::size_t region_count() const { return ends_.size(); }
  /// Takes one chunk; no region may be full.
  void add(const hash_span& keys);
  bool is_full(std::size_t region) const { return ends_[region] - first_slot(region) >= limit_; }

  /// The section as the sorted hashes see it: they are its own by now.
  section target() const { return {bits_.words, bits_.blocks, bits_.block_words}; }
  /// Empties a bucket, and fetches its region. The hashes last until the next add.
  hash_span take(std::size_t region);

 private:
  std::size_t first_slot(std::size_t region) const { return region * stride_; }

  section bits_;
  unsigned shift_;
  std::vector<std::uint32_t> ends_;
  std::size_t limit_;
  std::size_t stride_;
  bit_memory hashes_;
};

}  // namespace maybeset::core
