#pragma once

// Fields and rows, as in RFC 4180. A quote inside an unquoted field is an ordinary character.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "input/text.hpp"

namespace maybeset::cli {

/// The separators that need no option.
inline constexpr std::string_view usual_separators = "\t,;|";

struct table_syntax {
  char delimiter = ',';  // In a table of one column, the terminator.
  char terminator = '\n';
  bool quotes = true;
  bool escapes = false;  // As MySQL writes: a backslash takes the next character as text.
  bool padded = false;   // Spaces around a field are not part of it, as in `1, "Ann", 7`.
};

/// A field as it is written, less a row's byte-order marks and line ending.
struct raw_field {
  std::string_view text;
  std::uint32_t doubled_quotes = 0;
  bool quoted = false;
  bool malformed = false;  // Its quote is never closed, or more text follows that.

  /// Without the quotes around it, but not yet decoded.
  std::string_view content(const table_syntax& syntax) const {
    if (!quoted) return syntax.padded ? trim(text) : text;
    const std::string_view inside = trim(text).substr(1);
    return inside.substr(0, inside.size() - 1);
  }

  bool needs_decoding(const table_syntax& syntax) const {
    return doubled_quotes != 0 || (syntax.escapes && has(text, '\\'));
  }

  /// The content without its doubled quotes and escapes, in `out`, which has room for the text.
  [[gnu::noinline]] std::string_view decode(const table_syntax& syntax, char* out) const {
    using namespace std::string_view_literals;
    const std::string_view coded = content(syntax);
    if (syntax.escapes && !quoted && coded == "\\N") return {};  // NULL
    std::size_t size = 0;
    for (std::size_t i = 0; i < coded.size(); ++i) {
      if (syntax.escapes && coded[i] == '\\' && i + 1 < coded.size()) {
        const std::size_t control = "0bnrtZ"sv.find(coded[++i]);
        out[size++] = control != npos ? "\0\b\n\r\t\x1a"sv[control] : coded[i];
      } else {
        out[size++] = coded[i];
        i += quoted && coded[i] == '"' ? 1 : 0;
      }
    }
    return {out, size};
  }
};

struct raw_row {
  std::size_t columns;
  std::size_t end;
  bool spans_lines;
  bool has_stray_quote;  // One that neither opens nor closes a field.
};

/// Calls `on_field(column, raw_field)` for each field and `on_row(raw_row)` for each row that has a
/// terminator, and for a last one that has none if `is_whole`. Returns how many terminators there
/// are, inside quotes too.
template <class OnField, class OnRow>
std::size_t walk_table(std::string_view text, const table_syntax syntax, bool is_whole,
                       OnField on_field, OnRow on_row) {
  std::size_t lines = 0;
  std::size_t column = 0;
  std::size_t begin = 0;
  std::size_t closed = npos;  // Just past the field's closing quote, if it has had one.
  std::uint32_t doubled = 0;
  bool inside = false;
  bool spans_lines = false;
  bool stray = false;

  const auto blank = [&](std::size_t from, std::size_t to) {
    return from >= to || trim({text.data() + from, to - from}).empty();
  };
  const auto end_field = [&](std::size_t stop, std::size_t next) {
    const bool quoted = inside || closed != npos;
    on_field(
        column++,
        raw_field{
            {text.data() + begin, stop - begin}, doubled, quoted, inside || !blank(closed, stop)});
    begin = next;
    closed = npos;
    doubled = 0;
  };
  const auto skip_marks = [&] { begin = text.size() - without_marks(text.substr(begin)).size(); };
  const auto end_row = [&](std::size_t stop, std::size_t next) {
    while (stop != begin && text[stop - 1] == '\r') --stop;
    end_field(stop, next);
    on_row(raw_row{column, next, spans_lines, stray});
    column = 0;
    spans_lines = stray = false;
  };
  /// How many of `c` stand in the field just before `at`.
  const auto run_before = [&](std::size_t at, char c) {
    std::size_t count = 0;
    while (at - count != begin && text[at - count - 1] == c) ++count;
    return count;
  };

  const std::array marks{syntax.delimiter, syntax.terminator,
                         syntax.quotes ? '"' : syntax.terminator};
  std::size_t row_begin = 0;
  skip_marks();
  for_each_stretch(text, marks, [&](std::size_t start, auto offsets) {
    for (const std::size_t offset : offsets) {
      const std::size_t at = start + offset;
      const char mark = text[at];
      if (syntax.escapes && run_before(at, '\\') % 2 != 0) [[unlikely]] {
        lines += mark == syntax.terminator ? 1 : 0;
      } else if (mark == syntax.terminator) {
        ++lines;
        if (inside) {
          spans_lines = true;
        } else {
          end_row(at, row_begin = at + 1);
          skip_marks();
        }
      } else if (mark == syntax.delimiter) {
        if (!inside) end_field(at, at + 1);
      } else if (inside) {
        inside = false;
        closed = at + 1;
      } else if (at == closed) {
        inside = true;
        ++doubled;
      } else if (at == begin || (syntax.padded && at - run_before(at, ' ') == begin)) {
        inside = true;
      } else {
        stray = true;
      }
    }
  });
  if (is_whole && row_begin != text.size()) end_row(text.size(), text.size());
  return lines;
}

}  // namespace maybeset::cli
