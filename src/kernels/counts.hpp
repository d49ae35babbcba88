#pragma once

#include <cstdint>

#include "layout/section.hpp"

namespace maybeset::core {

struct section_counts {
  std::uint64_t set_bits = 0;
  /// How many (block, positions) pairs would be found: the sum of each block's product of counts.
  __uint128_t passing = 0;
};

/// The counts of the union of a section with `other_words`, which may be its own.
section_counts count_union(const section& bits, const std::uint64_t* other_words);

}  // namespace maybeset::core
