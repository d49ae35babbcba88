#pragma once

// What a bare Parquet filter and those inside a data file have in common.

#include <cstdint>
#include <optional>

#include "formats/foreign_filter.hpp"

namespace maybeset::formats {

/// The blocks of the filter that starts `bytes`; nothing if its algorithm, hash or compression is
/// one that the format did not have when this was written.
std::optional<byte_span> split_blocks_in(byte_span bytes);

bit_usage usage_of_split_blocks(byte_span blocks);

}  // namespace maybeset::formats
