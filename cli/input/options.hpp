#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace maybeset::cli {

inline constexpr std::size_t max_record_size = std::size_t{64} << 20;

/// How to get keys out of a file. By default the key is the line.
struct input_options {
  std::string column;      // A name, or a number from 1.
  std::string json_field;  // A name, or a JSON Pointer.
  std::optional<char> delimiter;
  std::string encoding;
  bool header = false;  // Implied by a column's name.
  bool no_quotes = false;
  bool lenient = false;  // A record may lack the key, or have more fields than the header.
  bool null_data = false;
};

}  // namespace maybeset::cli
