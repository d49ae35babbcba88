#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "input/options.hpp"
#include "input/record_format.hpp"
#include "input/table_syntax.hpp"

namespace maybeset::cli {

struct table_layout {
  table_syntax syntax;
  std::size_t column = 0;  // The key's, from 0.
  std::size_t width = 0;   // The header's columns; 0 if there is none.
  std::size_t header_begin = 0;
  std::size_t rows_begin = 0;  // Also the header's end.
  bool has_title = false;      // There is text above the header.
};

/// Works out the separator, the header and the key's column from the start of a table.
table_layout find_layout(std::string_view sample, bool is_whole, char terminator,
                         const input_options& options);

std::unique_ptr<record_format> table_format(const table_layout& layout, bool lenient);

/// Throws bad_record at the first line that is not UTF-8.
void require_utf8(std::string_view text, char terminator);

}  // namespace maybeset::cli
