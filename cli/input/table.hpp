#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "input/byte_stream.hpp"
#include "input/options.hpp"
#include "input/record_format.hpp"
#include "input/table_syntax.hpp"

namespace maybeset::cli {

/// What the options and the header say about every row.
struct table_layout {
  table_syntax syntax;
  std::size_t column = 0;  // The key's, from 0.
  std::size_t width = 0;   // The header's columns; 0 if there is none.
  std::size_t header_begin = 0;
  std::size_t rows_begin = 0;  // Also the header's end.
  bool has_title = false;      // There is text above the header.
  /// No option and no header names the separator, so each row must show it.
  bool is_separator_guessed = false;
  /// The column's name, if the header holds nothing else and so may yet prove to be a title.
  std::string lone_name = {};
};

/// Reads as far as the header and the row after it, and consumes nothing.
table_layout find_layout(byte_stream& text, const input_options& options);

/// Throws bad_record if the row is broken, or if another way to read it gives another key.
void require_one_reading(std::string_view row, const table_layout& layout,
                         const input_options& options);
/// A row that has any of these needs that check.
std::string doubtful_bytes(const table_layout& layout, const input_options& options);

std::unique_ptr<record_format> table_format(const table_layout& layout,
                                            const input_options& options);

/// None if the column is given by name.
std::optional<std::size_t> column_number(std::string_view column);

/// A header's start as in "#CHROM" and "# id", without that mark.
constexpr std::string_view without_comment_mark(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of("# "), text.size()));
}

/// Whether the name stands in one of several cells, under any separator.
bool is_like_header(std::string_view row, std::string_view name);

[[noreturn]] void refuse_backslashes(std::string_view row);
[[noreturn]] void refuse_separators(std::string_view row, char one, char other);

}  // namespace maybeset::cli
