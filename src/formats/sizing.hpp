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

/// The fewest bits, if `max_bits` are enough. The formats that use double hashing record no rate,
/// so they get the number of hashes that implies it.
std::optional<classic_size> classic_size_for(rate_promise promise, probing probes,
                                             std::uint64_t max_bits);

/// Guava and Spark round log2(1 / rate) to get the hashes. This is the most that a filter of theirs
/// measures at its capacity: at the worst rounding, and with unlucky keys.
double rate_implied_by(classic_size size);

/// The fewest of Parquet's blocks that are a power of two, if `max_blocks` are enough.
std::optional<std::uint64_t> split_blocks_for(rate_promise promise, std::uint64_t max_blocks);

}  // namespace maybeset::formats
