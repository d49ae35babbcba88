#pragma once

// From a value as people type it to the bytes that a Parquet column stores for it.

#include <string>
#include <string_view>
#include <vector>

#include "formats/parquet_type.hpp"

namespace maybeset::formats {

struct stored_forms {
  /// None if the column cannot hold the value; two for a float's zeros.
  std::vector<std::string> bytes;
  /// NaN has too many forms to ask for.
  bool is_anything = false;
};

/// For integer, decimal, date, uuid and real columns. Throws if `text` is no such value.
void encode_value(const parquet_type& type, std::string_view text, stored_forms& forms);

}  // namespace maybeset::formats
