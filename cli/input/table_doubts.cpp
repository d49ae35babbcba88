// The slow look at a row that has something unusual in it. It never changes a key: it only refuses.

#include "input/table.hpp"
#include "system/failure.hpp"

namespace maybeset::cli {
namespace {

struct reading {
  reading(std::string_view row, const table_syntax& syntax, const table_layout& layout) {
    const auto on_field = [&](std::size_t column, const raw_field& field) {
      if (column == layout.column) key = field;
      if (field.malformed && malformed.empty()) {
        malformed = field.text;
        hides_key = column <= layout.column || field.text.rfind('"') == field.text.find('"');
      }
      if (layout.width != 0 && column >= layout.width && !trim(field.content(syntax)).empty()) {
        is_too_wide = true;
      }
      if (column != 0 && field.text.starts_with(' ')) {
        is_spaced = true;
        has_quote_after_space |= trim(field.text).starts_with('"');
      }
      if (!field.quoted || field.malformed) {
        for (const char c : field.text) unquoted[static_cast<unsigned char>(c)] = true;
      }
      continues = !field.quoted && field.text.ends_with(syntax.terminator);
    };
    walk_table(row, syntax, true, on_field, [&](const raw_row& each) {
      shape = each;
      ++rows;
    });
  }

  bool is_sound() const { return rows == 1 && malformed.empty() && !continues; }

  raw_field key;
  raw_row shape{};
  std::size_t rows = 0;
  std::string_view malformed;  // The first such field.
  bool hides_key = false;      // That field is not after the key, or is never closed.
  bool continues = false;      // The last line's ending is escaped.
  bool is_too_wide = false;
  bool is_spaced = false;  // A space follows a separator.
  bool has_quote_after_space = false;
  std::array<bool, 256> unquoted{};
};

[[noreturn]] void refuse(std::string_view row, std::string_view cause) {
  throw bad_record(row.data(), fmt::format("{} {}", excerpt_of_line(row), cause));
}

/// Without a header, a row must show the separator by itself.
void require_one_separator(std::string_view row, const reading& fields, const table_layout& layout,
                           const input_options& options) {
  const table_syntax& syntax = layout.syntax;
  for (const char other : usual_separators) {
    if (fields.unquoted[other]) refuse_separators(row, other, syntax.delimiter);
  }
  const bool may_be_one_value = fields.shape.columns == 1 || (fields.is_spaced && !options.trim);
  if (may_be_one_value && layout.column == 0 && syntax.delimiter != syntax.terminator) {
    refuse_separators(row, syntax.delimiter, syntax.terminator);
  }
}

/// The reading to go by: with backslashes as escapes, if that mends the row and keeps its key.
reading with_one_meaning_of_backslashes(std::string_view row, const reading& plain,
                                        const table_layout& layout) {
  const bool is_odd = !plain.malformed.empty() || plain.shape.has_stray_quote ||
                      plain.is_too_wide || plain.shape.columns < layout.width;
  if (!is_odd && layout.width != 0) return plain;

  table_syntax syntax = layout.syntax;
  syntax.escapes = true;
  const reading escaped(row, syntax, layout);
  const std::string_view key = plain.key.text;
  const bool keeps_key = key.data() == escaped.key.text.data() && key == escaped.key.text;
  const bool shows_escapes = !plain.malformed.empty() && row.find("\\\"") != npos;
  if (escaped.is_sound() && keeps_key && !(shows_escapes && has(key, '\\'))) return escaped;
  if (!escaped.is_sound() && !escaped.continues && !shows_escapes) return plain;
  refuse_backslashes(row);
}

/// Files with a separator other than CSV's two seldom quote, so a quote there may be just that.
bool may_be_several_rows(std::string_view row, const table_layout& layout) {
  const auto [delimiter, terminator] = std::pair(layout.syntax.delimiter, layout.syntax.terminator);
  if (delimiter == ',' || delimiter == ';' || delimiter == terminator) return false;
  const auto cells = [delimiter = delimiter](std::string_view line) {
    return static_cast<std::size_t>(std::ranges::count(line, delimiter)) + 1;
  };
  const std::string_view first = row.substr(0, row.find(terminator));
  const std::size_t width = layout.width != 0 ? layout.width : cells(first);
  // CSV's writers end a line in quotes without a CR.
  if (cells(first) != width || row.ends_with("\r\n") != first.ends_with('\r')) return false;

  std::size_t whole_rows = 0;
  std::string_view line = first;
  while (line.size() + 1 < row.size()) {
    row.remove_prefix(line.size() + 1);
    line = row.substr(0, row.find(terminator));
    // A stack trace's lines start with a tab.
    whole_rows += cells(line) == width && !line.starts_with(delimiter) ? 1 : 0;
  }
  // A small table in quotes has as many cells in its first line as in its last.
  const bool is_even =
      cells(first.substr(first.rfind('"') + 1)) == cells(line.substr(0, line.find('"')));
  return cells(line) <= width && whole_rows > (is_even && cells(line) == width ? 1 : 0);
}

}  // namespace

bool is_like_header(std::string_view row, std::string_view name) {
  constexpr std::string_view filler = "\t,;|\" \r\n";
  const auto is_edge = [](std::string_view side, std::size_t at) {
    return at == npos || has("\t,;|\"\r\n", side[at]);
  };
  for (std::size_t at = 0; at + name.size() <= row.size(); ++at) {
    if (!equal_ignoring_case(row.substr(at, name.size()), name)) continue;
    const std::string_view before = row.substr(0, at);
    const std::string_view after = row.substr(at + name.size());
    if (is_edge(before, before.find_last_not_of(' ')) &&
        is_edge(after, after.find_first_not_of(' '))) {
      return before.find_first_not_of(filler) != npos || after.find_first_not_of(filler) != npos;
    }
  }
  return false;
}

std::string doubtful_bytes(const table_layout& layout, const input_options& options) {
  std::string bytes;
  for (const char separator : usual_separators) {
    const bool is_rival = layout.is_separator_guessed && separator != layout.syntax.delimiter;
    if (is_rival || !layout.lone_name.empty()) bytes += separator;
  }
  if (layout.syntax.terminator == '\r') bytes += '\n';
  if (layout.width == 0 && !options.escapes && layout.syntax.quotes) bytes += '\\';
  return bytes;
}

void require_one_reading(std::string_view row, const table_layout& layout,
                         const input_options& options) {
  const table_syntax& syntax = layout.syntax;
  reading fields(row, syntax, layout);
  if (syntax.terminator == '\r' && fields.unquoted['\n']) refuse_mixed_endings(row);
  if (!options.escapes && syntax.quotes && has(row, '\\')) {
    fields = with_one_meaning_of_backslashes(row, fields, layout);
  }
  if (layout.is_separator_guessed) require_one_separator(row, fields, layout, options);

  const bool is_one_quoted_value = fields.shape.columns == 1 && fields.key.quoted;
  if (!layout.lone_name.empty() && !is_one_quoted_value && is_like_header(row, layout.lone_name)) {
    refuse(row, "may be the header, below a title; give the header's line with --header-line");
  }
  if (!fields.malformed.empty() && (fields.hides_key || fields.shape.spans_lines)) {
    throw bad_record(fields.malformed.data(),
                     fmt::format("the quoted field {} does not end with its closing quote; double "
                                 "the quotes inside it, or add --no-quotes if quotes are ordinary "
                                 "text here",
                                 excerpt(fields.malformed)));
  }
  if (fields.shape.spans_lines && !options.quotes && row.find("\"\"") == npos &&
      may_be_several_rows(row, layout)) {
    refuse(row,
           "may be a whole row, or start a quoted field of several lines; add --no-quotes or "
           "--quotes");
  }
  if (fields.is_too_wide && !options.lenient) {
    throw bad_record(
        row.data(),
        fmt::format("the row has more fields than the header's {}, so its key may be in the wrong "
                    "place; quote the fields that hold a {}, or add --header-line if the header is "
                    "further down, or --lenient if the extra fields come last",
                    layout.width, in_quotes({&syntax.delimiter, 1})));
  }
  const bool has_spaced_key = !fields.key.quoted && trim(fields.key.text) != fields.key.text;
  if (layout.width == 0 && !options.trim && fields.is_spaced &&
      (has_spaced_key || (fields.has_quote_after_space && syntax.quotes))) {
    refuse(row, "has spaces that may be padding or part of a value; add --trim or --no-trim");
  }
}

void refuse_backslashes(std::string_view row) {
  refuse(row,
         "may have backslash escapes, as MySQL writes them; add --escape, or --no-escape if "
         "backslashes are ordinary text");
}

void refuse_separators(std::string_view row, char one, char other) {
  const auto name = [](char c) {
    if (c == '\n' || c == '\r' || c == '\0') return std::string("none");
    return c == '\t' ? std::string("a tab") : in_quotes({&c, 1});
  };
  refuse(row, fmt::format("leaves the separator in doubt: it could be {} or {}; say which with "
                          "--delimiter, or leave out --column if the whole line is the key",
                          name(one), name(other)));
}

}  // namespace maybeset::cli
