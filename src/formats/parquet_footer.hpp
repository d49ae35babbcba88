#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "formats/bytes.hpp"
#include "formats/parquet_type.hpp"

namespace maybeset::formats {

struct footer_column {
  std::string name;
  std::int64_t physical_type = 0;
  parquet_type type;
  byte_span element;  // Its entry in the schema.
  /// For each row group: the file from its filter up to the next one, or nothing.
  std::vector<byte_span> filters = {};
};

struct parquet_footer {
  std::size_t row_groups = 0;
  std::vector<footer_column> columns;
};

/// Takes a whole Parquet file, and touches only its first bytes and its footer.
parquet_footer read_parquet_footer(byte_span file);

/// A file that has only this column, and of that only the filters, whose `blocks` are given.
std::string write_parquet_filters(const footer_column& column, std::span<const byte_span> blocks);

}  // namespace maybeset::formats
