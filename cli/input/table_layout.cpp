// Reads the start of a table with each likely separator, and keeps the reading that fits best.

#include <charconv>
#include <clocale>
#include <cstdlib>
#include <cwctype>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "input/table.hpp"
#include "system/failure.hpp"

namespace maybeset::cli {
namespace {

constexpr std::size_t rows_to_judge = 100;

struct row {
  std::vector<std::string> cells;  // Trimmed.
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t filled = 0;        // Cells that are not empty.
  std::size_t spaced = 0;        // Cells after the first that start with a space.
  std::size_t space_padded = 0;  // Cells with a space at either end.
  bool malformed = false;
};

/// The rows that are not empty, as one separator divides them.
struct reading {
  reading(std::string_view sample, bool is_whole, table_syntax syntax) : syntax(syntax) {
    syntax.padded = true;
    row next;
    const auto on_field = [&](std::size_t column, const raw_field& field) {
      if (rows.size() == rows_to_judge) return;
      std::string cell(trim(field.content(syntax)));
      if (field.has_doubled_quotes) cell.resize(undouble_quotes(cell, cell.data()));
      next.filled += cell.empty() ? 0 : 1;
      next.spaced += column != 0 && field.text.starts_with(' ') ? 1 : 0;
      next.space_padded += trim(field.text) != field.text ? 1 : 0;
      next.malformed |= field.malformed;
      next.cells.push_back(std::move(cell));
    };
    walk_table(sample, syntax, is_whole, on_field, [&](std::size_t, std::size_t end) {
      next.end = end;
      if (next.filled != 0) rows.push_back(std::move(next));
      next = {};
      next.begin = end;
    });

    std::map<std::size_t, std::size_t> rows_of_width;
    for (const row& each : rows) rows_of_width[each.cells.size()] += each.malformed ? 0 : 1;
    for (const auto& [cells, count] : rows_of_width) {
      if (count >= agreeing) std::tie(width, agreeing) = std::pair(cells, count);
    }
  }

  /// The first row as wide as most. A spreadsheet pads a title to that width, with empty cells.
  const row* likely_header() const {
    const auto found = std::ranges::find_if(rows, [&](const row& each) {
      return each.cells.size() >= width && each.filled >= std::min<std::size_t>(width, 2);
    });
    if (found != rows.end()) return &*found;
    return rows.empty() ? nullptr : &rows.front();
  }

  /// The row after this one, if an empty row comes between them.
  const row* next_after_gap(const row& each) const {
    return &each != &rows.back() && (&each + 1)->begin != each.end ? &each + 1 : nullptr;
  }

  /// Whether the row just above is a full one, so that this is data and no header.
  bool continues_table(const row& each) const {
    if (&each == &rows.front() || width < 2) return false;
    const row& above = *(&each - 1);
    return above.end == each.begin && above.filled >= width;
  }

  auto fit() const { return std::pair(width > 1, agreeing); }

  table_syntax syntax;
  std::vector<row> rows;
  std::size_t width = 0;     // Of most rows.
  std::size_t agreeing = 0;  // The rows of that width.
};

std::optional<std::size_t> column_number(std::string_view column) {
  std::size_t number = 0;
  const auto [stop, fault] = std::from_chars(column.data(), column.data() + column.size(), number);
  if (fault != std::errc{} || stop != column.data() + column.size()) return {};
  return number;
}

/// Unlike keys, names are folded in every alphabet.
std::wstring folded(const std::string& name) {
  static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = ::uselocale(utf8);
  std::wstring wide(name.size(), L'\0');
  const std::size_t size = std::mbstowcs(wide.data(), name.c_str(), wide.size());
  wide = size != npos ? wide.substr(0, size) : std::wstring(name.begin(), name.end());
  for (wchar_t& letter : wide) letter = static_cast<wchar_t>(std::towlower(letter));
  ::uselocale(previous);
  return wide;
}

/// The cells with exactly this name or, if there are none, with it in another case.
std::vector<std::size_t> columns_named(const row& header, std::string_view name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  const std::wstring wanted = folded(std::string(name));
  for (std::size_t i = 0; i < header.cells.size(); ++i) {
    if (header.cells[i] == name) exact.push_back(i);
    if (folded(header.cells[i]) == wanted) alike.push_back(i);
  }
  return exact.empty() ? alike : exact;
}

bool is_title(const reading& table, const row& each, std::string_view name) {
  const auto has_name = [name](const row* other) {
    return other != nullptr && !columns_named(*other, name).empty();
  };
  const row* likely = table.likely_header();
  const row* after_gap = table.next_after_gap(each);
  if (&each < likely && each.filled == 1) return has_name(likely) || after_gap != nullptr;
  return has_name(after_gap);
}

/// The first row that has this name and is not just a title.
const row* header_with(const reading& table, std::string_view name) {
  for (const row& each : table.rows) {
    if (!columns_named(each, name).empty() && !is_title(table, each, name)) return &each;
  }
  return nullptr;
}

table_layout layout_of(const reading& table, const row* header, std::size_t column) {
  table_layout layout{.syntax = table.syntax, .column = column};
  if (header != nullptr) {
    layout.width = header->cells.size();
    layout.header_begin = header->begin;
    layout.rows_begin = header->end;
    layout.has_title = header != &table.rows.front();
    layout.syntax.padded = header->space_padded != 0;
  } else if (table.width > 1) {
    layout.syntax.padded = std::ranges::all_of(
        table.rows, [](const row& each) { return each.spaced + 1 == each.cells.size(); });
  }
  return layout;
}

/// `tables` has the best fit first.
table_layout layout_by_name(const std::vector<reading>& tables, std::string_view name) {
  for (const reading& table : tables) {
    const row* header = header_with(table, name);
    if (header == nullptr) continue;
    // Under a separator that divides nothing, a title would pass for a header.
    if (table.width < tables.front().width && table.next_after_gap(*header) != nullptr) continue;
    if (table.continues_table(*header)) {
      throw bad_input(
          fmt::format("there is no column {}; the columns are {} (a later row holds that name; if "
                      "it is the header, put an empty row above it)",
                      in_quotes(name), list_of(table.likely_header()->cells)));
    }
    const auto columns = columns_named(*header, name);
    if (columns.size() > 1) {
      throw bad_input(
          fmt::format("columns {} and {} are both named {}; give the number of the "
                      "one that you mean, with --header",
                      columns[0] + 1, columns[1] + 1, in_quotes(name)));
    }
    table_layout layout = layout_of(table, header, columns.front());
    // A table of one column has no separator, whatever its values hold.
    if (layout.width == 1 && tables.size() > 1) layout.syntax.delimiter = layout.syntax.terminator;
    return layout;
  }
  const row* header = tables.front().likely_header();
  if (header == nullptr) return {.syntax = tables.front().syntax};
  throw bad_input(fmt::format(
      "there is no column {}; the columns are {}{}", in_quotes(name), list_of(header->cells),
      header->cells.size() == 1 ? " (--delimiter names the separator)" : ""));
}

/// With no name to go by, a row is passed over as a title only if it cannot be the header itself.
const row* header_for_number(const reading& table, std::size_t column) {
  const row* header = table.likely_header();
  if (header == nullptr || header == &table.rows.front() ||
      table.next_after_gap(*(header - 1)) != nullptr)
    return header;
  const bool is_doubtful = std::any_of(table.rows.data(), header, [&](const row& above) {
    const bool has_key = column < above.cells.size() && !above.cells[column].empty();
    return has_key || above.cells.size() + 1 == table.width;
  });
  if (is_doubtful) {
    throw bad_input(
        fmt::format("its header could be {} or {}; give the column's name instead of its number",
                    list_of(table.rows.front().cells), list_of(header->cells)));
  }
  return header;
}

/// Taken as one column, such rows would give keys that match nothing.
void refuse_unusual_separator(const reading& table) {
  for (const char separator : {':', '|'}) {
    const auto is_divided = [separator](const row& each) {
      const std::string& text = each.cells.front();
      return text.find(separator) != npos && text.find("://") == npos;
    };
    if (!table.rows.empty() && std::ranges::all_of(table.rows, is_divided)) {
      throw bad_input(
          fmt::format("its separator could be '{}'; say so with --delimiter, or leave out --column "
                      "if the whole line is the key",
                      separator));
    }
  }
}

table_layout layout_by_number(const std::vector<reading>& tables, std::size_t number, bool header) {
  const reading& best = tables.front();
  if (number == 0) throw bad_input("there is no column 0; columns are counted from 1");
  // Values seldom hold a tab, so it wins a tie.
  if (tables.size() > 1 && best.width > 1 && best.fit() == tables[1].fit() &&
      best.syntax.delimiter != '\t') {
    throw bad_input(fmt::format("its separator could be '{}' or '{}'; say which with --delimiter",
                                best.syntax.delimiter, tables[1].syntax.delimiter));
  }
  if (tables.size() > 1 && best.width == 1) refuse_unusual_separator(best);
  return layout_of(best, header ? header_for_number(best, number - 1) : nullptr, number - 1);
}

/// Excel's first line, "sep=;". Returns its size, or 0 if there is none.
std::size_t read_separator_line(std::string_view sample, char terminator,
                                std::string_view& separators) {
  const std::size_t size = std::min(sample.find(terminator), sample.size());
  std::string_view line = sample.substr(0, size);
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.size() == 7 && line.front() == '"' && line.back() == '"') line = line.substr(1, 5);
  if (line.size() != 5 || !equal_ignoring_case(line.substr(0, 4), "sep=")) return 0;
  separators = line.substr(4);
  return std::min(size + 1, sample.size());
}

}  // namespace

table_layout find_layout(std::string_view sample, bool is_whole, char terminator,
                         const input_options& options) {
  require_utf8(is_whole ? sample : sample.substr(0, find_last(sample, terminator) + 1), terminator);
  const std::string_view column = trim(options.column);
  const auto number = column_number(column);

  std::string_view separators = number ? "\t,;" : "\t,;|";
  const std::size_t skipped = read_separator_line(sample, terminator, separators);
  if (options.delimiter) separators = {&*options.delimiter, 1};

  std::vector<reading> tables;
  for (const char separator : separators) {
    tables.emplace_back(sample.substr(skipped), is_whole,
                        table_syntax{separator, terminator, !options.no_quotes});
  }
  std::ranges::stable_sort(tables, std::greater{}, &reading::fit);

  table_layout layout =
      number ? layout_by_number(tables, *number, options.header) : layout_by_name(tables, column);
  layout.header_begin += skipped;
  layout.rows_begin += skipped;
  return layout;
}

}  // namespace maybeset::cli
