#pragma once

// Fields and rows, as in RFC 4180. A quote inside an unquoted field is an ordinary character.

#include <cstddef>
#include <string_view>

#include "input/text.hpp"

namespace maybeset::cli {

struct table_syntax {
  char delimiter = ',';
  char terminator = '\n';
  bool quotes = true;
  bool padded = false;  // Spaces around a field are not part of it, as in `1, "Ann", 7`.
};

/// A field as it is written. The last of a row lacks the line ending.
struct raw_field {
  std::string_view text;
  bool quoted = false;
  bool has_doubled_quotes = false;
  bool malformed = false;  // Its quote is never closed, or more text follows that.

  /// Without the quotes around it, but with those inside still doubled.
  std::string_view content(const table_syntax& syntax) const {
    if (!quoted) return syntax.padded ? trim(text) : text;
    const std::string_view inside = trim(text).substr(1);
    return inside.substr(0, inside.size() - 1);
  }
};

/// Copies `content` with its doubled quotes halved. Returns the new size.
inline std::size_t undouble_quotes(std::string_view content, char* out) {
  std::size_t size = 0;
  for (std::size_t i = 0; i < content.size(); i += content[i] == '"' ? 2 : 1) {
    out[size++] = content[i];
  }
  return size;
}

/// Calls `on_field(column, raw_field)` for each field and `on_row(columns, end)` for each row that
/// has a terminator, and for a last one that has none if `is_whole`. Returns how many terminators
/// there are, inside quotes too.
template <class OnField, class OnRow>
std::size_t walk_table(std::string_view text, const table_syntax syntax, bool is_whole,
                       OnField on_field, OnRow on_row) {
  std::size_t lines = 0;
  std::size_t column = 0;
  std::size_t begin = 0;
  std::size_t closed = npos;  // Just past the field's closing quote, if it has had one.
  bool inside = false;
  bool doubled = false;

  const auto blank = [&](std::size_t from, std::size_t to) {
    return from >= to || trim({text.data() + from, to - from}).empty();
  };
  const auto end_field = [&](std::size_t stop, std::size_t next) {
    const bool quoted = inside || closed != npos;
    on_field(
        column++,
        raw_field{
            {text.data() + begin, stop - begin}, quoted, doubled, inside || !blank(closed, stop)});
    begin = next;
    closed = npos;
    doubled = false;
  };
  const auto end_row = [&](std::size_t stop, std::size_t next) {
    end_field(stop != begin && text[stop - 1] == '\r' ? stop - 1 : stop, next);
    on_row(column, next);
    column = 0;
  };
  const auto opens_field = [&](std::size_t at) {
    if (at == begin || !syntax.padded) return at == begin;
    while (at != begin && text[at - 1] == ' ') --at;
    return at == begin;
  };

  const std::array marks{syntax.delimiter, syntax.terminator,
                         syntax.quotes ? '"' : syntax.terminator};
  for_each_stretch(text, marks, [&](std::size_t start, auto offsets) {
    for (const std::size_t offset : offsets) {
      const std::size_t at = start + offset;
      const char mark = text[at];
      if (mark == syntax.terminator) {
        ++lines;
        if (!inside) end_row(at, at + 1);
      } else if (mark == syntax.delimiter) {
        if (!inside) end_field(at, at + 1);
      } else if (inside) {
        inside = false;
        closed = at + 1;
      } else if (at == closed) {
        inside = doubled = true;
      } else {
        inside = opens_field(at);
      }
    }
  });
  if (is_whole && (column != 0 || begin != text.size())) end_row(text.size(), text.size());
  return lines;
}

}  // namespace maybeset::cli
