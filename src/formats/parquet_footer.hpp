#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "formats/bytes.hpp"
#include "formats/parquet_type.hpp"

namespace maybeset::formats {

struct footer_column {
  std::string name;
  std::int64_t physical_type = 0;
  parquet_type type;
  /// For each row group: the file from its filter up to the next one, or nothing.
  std::vector<byte_span> filters = {};
};

struct parquet_footer {
  std::size_t row_groups = 0;
  std::vector<footer_column> columns;
};

/// Takes a whole Parquet file, and touches only its first bytes and its footer.
parquet_footer read_parquet_footer(byte_span file);

}  // namespace maybeset::formats
