#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace maybeset::cli {

inline constexpr std::size_t max_record_size = std::size_t{64} << 20;

/// How to get keys out of a file. By default the key is the line. An option that is not set leaves
/// the choice to the file, which is refused if it can be read both ways.
struct input_options {
  std::string column;      // A name, or a number from 1.
  std::string json_field;  // A name, or a JSON Pointer.
  std::string encoding;
  std::optional<char> terminator;
  std::optional<char> delimiter;
  std::optional<std::uint64_t> header_line;
  std::optional<bool> quotes;
  std::optional<bool> escapes;  // A backslash takes the next character as text.
  std::optional<bool> trim;
  bool header = false;   // Implied by a column's name, and by header_line.
  bool lenient = false;  // A record may lack the key, or have more fields than the header.
  bool any_bytes = false;
  bool integer_keys = false;
  /// Decompression may take 2^this bytes, which is as much as `zstd --long` ever needs.
  int window_log = 31;
};

}  // namespace maybeset::cli
