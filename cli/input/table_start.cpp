#include "input/table_start.hpp"

#include <clocale>
#include <cstdlib>
#include <cwctype>

#include "input/record_format.hpp"
#include "input/table.hpp"
#include "system/failure.hpp"

namespace maybeset::cli {
namespace {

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

bool is_alike(std::string_view cell, std::string_view name) {
  const bool is_ascii = std::ranges::all_of(name, [](char c) { return (c & 0x80) == 0; });
  if (is_ascii) return equal_ignoring_case(cell, name);
  return cell.size() <= 3 * name.size() && folded(std::string(cell)) == folded(std::string(name));
}

}  // namespace

table_start::table_start(byte_stream& text, const input_options& options)
    : text_(text),
      options_(options),
      separator_(options.delimiter),
      terminator_(options.terminator) {
  const auto first = read(0, extent::row);
  if (!first) return;
  std::string_view line = text_of(*first);
  if (line.ends_with(terminator())) line.remove_suffix(1);
  while (line.ends_with('\r')) line.remove_suffix(1);
  if (line.size() == 7 && line.front() == '"' && line.back() == '"') line = line.substr(1, 5);
  if (line.size() != 5 || !equal_ignoring_case(line.substr(0, 4), "sep=")) return;
  separator_ = separator_.value_or(line.back());
  begin_ = first->end;
}

int table_start::byte_at(std::size_t offset, std::size_t row_begin) {
  if (offset > max_record_size + 2) refuse_long_record(text_.pending().substr(row_begin));
  return text_.peek(offset);
}

/// A quote opens a field after any separator that is possible, so text in quotes never shows one.
std::optional<row_outline> table_start::read(std::size_t begin, extent wanted) {
  const auto at = [&](std::size_t offset) { return byte_at(offset, begin); };
  if (at(begin) == EOF) return {};
  row_outline row{.begin = begin, .end = begin};
  row.is_comment = at(begin) == '#' && (at(begin + 1) == '#' || at(begin + 1) <= ' ');

  const std::string_view possible =
      separator_ ? std::string_view(&*separator_, 1) : usual_separators;
  const table_syntax syntax = syntax_for(0);
  bool inside = false;
  bool may_open = true;
  for (int next = 0; (next = at(row.end)) != EOF;) {
    const auto c = static_cast<char>(next);
    ++row.end;
    const bool ends_line = terminator_ ? c == *terminator_ : c == '\n' || c == '\r';
    if (ends_line && (!inside || wanted == extent::line || row.is_comment)) {
      if (!terminator_) {
        std::size_t last = row.end - 1;
        while (at(last) == '\r') ++last;
        terminator_ = at(last) == '\n' ? '\n' : '\r';
        if (terminator_ == '\n') row.end = last + 1;
      }
      break;
    }
    const bool separates = !inside && has(possible, c);
    if (separates && !has(row.separators, c)) row.separators += c;
    if (c == '\\' && syntax.escapes && at(row.end) != EOF) ++row.end;
    const bool toggles = c == '"' && syntax.quotes && (inside || may_open);
    inside ^= toggles;
    may_open = separates || toggles || (may_open && (c == ' ' || has(utf8_mark, c)));
  }
  return row;
}

std::size_t table_start::begin_of_line(std::uint64_t number) {
  std::size_t begin = 0;
  for (std::uint64_t lines = 0; lines + 1 < number; ++lines) {
    const auto line = read(begin, extent::line);
    if (!line) throw bad_input(fmt::format("it has no line {}; check --header-line", number));
    begin = line->end;
  }
  return std::max(begin, begin_);
}

std::optional<row_outline> table_start::next(std::size_t begin, extent wanted) {
  for (auto row = read(begin, wanted); row; row = read(row->end, wanted)) {
    row->follows_empty_row = row->begin != begin;
    // Alone on its line, "" is how Python writes an empty value, so there it is no gap.
    const bool takes_quotes = wanted == extent::row || !row->separators.empty();
    const std::string filler =
        std::string(" \t\r\n") + terminator() + row->separators + (takes_quotes ? "\"" : "");
    const auto is_filler = [&](char c) { return has(filler, c); };
    if (!std::ranges::all_of(text_of(*row), is_filler)) return row;
  }
  return {};
}

std::optional<row_outline> table_start::first_of_any_kind() {
  const std::string blank = std::string(" \r\n") + terminator();
  auto row = read(begin_, extent::row);
  while (row && text_of(*row).find_first_not_of(blank) == npos) row = read(row->end, extent::row);
  return row;
}

std::string_view table_start::text_of(const row_outline& row) const {
  return text_.pending().substr(row.begin, row.end - row.begin);
}

table_syntax table_start::syntax_for(char separator) const {
  return {separator, terminator(), options_.quotes.value_or(true),
          options_.escapes.value_or(false)};
}

row_cells table_start::divide(const row_outline& row, char separator, std::string_view name) const {
  table_syntax syntax = syntax_for(separator);
  syntax.padded = true;
  row_cells cells{.separator = separator};
  std::vector<std::size_t> alike;
  std::string decoded;
  const auto on_field = [&](std::size_t column, const raw_field& field) {
    std::string_view cell = field.content(syntax);
    if (field.needs_decoding(syntax)) {
      decoded.resize(field.text.size());
      cell = field.decode(syntax, decoded.data());
    }
    cell = trim(field.malformed ? field.text : cell);
    ++cells.count;
    if (column != 0 && !field.text.starts_with(' ')) cells.is_spaced = false;
    if (trim(field.text) != field.text) cells.is_padded = true;
    if (cells.names.size() <= most_listed) cells.names.emplace_back(cell.substr(0, 1000));
    if (cell.empty()) return;
    cells.filled += cells.filled == 0 && column != 0 ? 2 : 1;
    cells.reach = cells.count;
    cells.has_number |= cell.front() >= '0' && cell.front() <= '9';

    const std::string_view bare = column == 0 ? without_comment_mark(cell) : cell;
    const bool is_alike_name = !name.empty() && (is_alike(cell, name) || is_alike(bare, name));
    auto& list = cell == name ? cells.named : alike;
    if (is_alike_name && list.size() < 2) list.push_back(column);
  };
  walk_table(text_of(row), syntax, true, on_field, [](const raw_row&) {});
  if (cells.named.empty()) cells.named = alike;
  return cells;
}

}  // namespace maybeset::cli
