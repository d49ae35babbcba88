#pragma once

// Sizes at which the other systems' formats really hold a rate. Their own formulas aim at it on
// average, for perfect hashes, and miss it for small filters, low rates and uneven blocks.

#include <cstdint>
#include <optional>

#include "formats/foreign_format.hpp"

namespace maybeset::formats {

struct classic_size {
  std::uint64_t bits = 0;
  std::uint64_t hashes = 0;
};

enum class probing : std::uint8_t {
  independent,
  double_hashing,  // Two hashes give all the probes, which puts a floor under the rate.
};

/// The fewest bits, if `max_bits` are enough.
std::optional<classic_size> classic_size_for(rate_promise promise, probing probes,
                                             std::uint64_t max_bits);

/// The fewest of Parquet's blocks that are a power of two, if `max_blocks` are enough.
std::optional<std::uint64_t> split_blocks_for(rate_promise promise, std::uint64_t max_blocks);

}  // namespace maybeset::formats
