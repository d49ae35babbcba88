// Which row is the header, and what it says of the separator. No key depends on any other row.

#include <charconv>
#include <optional>
#include <vector>

#include "input/table.hpp"
#include "input/table_start.hpp"
#include "system/failure.hpp"

namespace maybeset::cli {
namespace {

// Past these, the column is missing. Titles are few; comments and lone cells can be many.
constexpr std::size_t most_divided_titles = 100;
constexpr std::size_t most_titles = 100'000;

class layout_finder {
 public:
  layout_finder(byte_stream& text, const input_options& options)
      : start_(text, options), options_(options), name_(trim(options.column)) {
    if (name_.empty()) throw bad_input("the column's name is blank; give a name or a number");
    const auto number = column_number(name_);
    if (!number) return;
    number_ = *number;
    name_ = {};
    if (number_ == 0) throw bad_input("there is no column 0; columns are counted from 1");
  }

  table_layout find() {
    if (name_.empty() && !options_.header && !options_.header_line) {
      return layout_of(start_.first_of_any_kind(), false);
    }
    std::size_t divided = 0;
    auto row = start_.next(start_.begin_of_line(options_.header_line.value_or(1)));
    for (; row; row = start_.next(row->end)) {
      if (row->follows_empty_row) last_gap_ = row->begin;
      if (options_.header_line ? !readings(*row).empty() : is_header(*row)) {
        require_titles_above(*row);
        return layout_of(row, true);
      }
      above_.push_back(*row);
      divided += row->is_comment || row->separators.empty() ? 0 : 1;
      if (options_.header_line || divided > most_divided_titles || above_.size() > most_titles)
        break;
    }
    if (!above_.empty()) refuse_column("");
    return {.syntax = start_.syntax_for(start_.terminator()),
            .header_begin = start_.end(),
            .rows_begin = start_.end()};
  }

 private:
  /// The ways to divide the row, the fullest first; with a name, only those that show it.
  std::vector<row_cells> readings(const row_outline& row, std::string_view name) const {
    std::vector<row_cells> all;
    for (const char separator : row.separators + start_.terminator()) {
      if (separator == start_.terminator() && !all.empty()) break;
      row_cells cells = start_.divide(row, separator, name);
      if (name.empty() || !cells.named.empty()) all.push_back(std::move(cells));
    }
    std::ranges::stable_sort(all, std::greater{}, &row_cells::filled);
    return all;
  }
  std::vector<row_cells> readings(const row_outline& row) const { return readings(row, name_); }

  /// A title fills fewer cells than the header, or is set off from it and reads as a sentence or a
  /// figure.
  bool is_title(const row_outline& row, bool is_set_off, const row_outline& header,
                const row_cells& names) const {
    if (start_.text_of(row).starts_with("##")) return true;
    return std::ranges::all_of(row.separators + names.separator, [&](char separator) {
      const row_cells upper = start_.divide(row, separator);
      const bool is_other = separator != names.separator;
      if (is_other && (upper.is_spaced || !has(header.separators, separator))) return true;
      const row_cells lower = is_other ? start_.divide(header, separator) : names;
      const bool is_sentence = upper.is_spaced && (lower.count == 1 || !lower.is_spaced);
      return upper.filled < lower.filled ||
             (is_set_off && (is_sentence || (upper.has_number && !lower.has_number)));
    });
  }

  bool is_header(const row_outline& row) {
    const auto ways = readings(row);
    if (ways.empty()) return false;
    const bool is_lone = ways.front().filled < 2;
    if (name_.empty() && is_lone && number_ > 1) return false;

    const auto next = start_.next(row.end, table_start::extent::line);
    if (!next) return true;
    const bool is_set_off = row.is_comment || next->follows_empty_row;
    if (is_lone && is_set_off && readings(*next, {}).front().filled > 1) return false;
    if (!name_.empty() && !is_set_off && ways.front().count > 1) return true;
    const auto below = readings(*next);
    return below.empty() || !is_title(row, is_set_off, *next, below.front());
  }

  void require_titles_above(const row_outline& header) const {
    const row_cells lower = readings(header).front();
    for (const row_outline& row : above_) {
      const bool is_set_off = row.is_comment || row.begin < last_gap_;
      if (!is_title(row, is_set_off, header, lower)) {
        if (!name_.empty()) refuse_column("a later row holds that name; ");
      } else if (!name_.empty() ||
                 !may_head(start_.divide(row, lower.separator), is_set_off, lower)) {
        continue;
      }
      throw bad_input(fmt::format(
          "its header could be {} or {}; give the column's name, or say which with --header-line",
          list_of(readings(row).front().names), list_of(lower.names)));
    }
  }

  /// With no name to go by, a title might also be a header that leaves columns unnamed.
  bool may_head(const row_cells& upper, bool is_set_off, const row_cells& lower) const {
    if (lower.filled < 2) return true;
    if (is_set_off) return upper.count == lower.count && upper.filled > 1;
    return upper.reach >= number_ || upper.filled + 1 == lower.count;
  }

  [[noreturn]] void refuse_column(std::string_view finding) const {
    row_cells fullest;
    for (const row_outline& row : above_) {
      if (row.is_comment && &row != &above_.back()) continue;
      const row_cells cells = readings(row, {}).front();
      if (cells.filled > fullest.filled) fullest = cells;
    }
    throw bad_input(fmt::format(
        "there is no column {}; the columns are {} ({}{}--header-line names the header's line)",
        in_quotes(options_.column), list_of(fullest.names), finding,
        !std::ranges::all_of(fullest.names, is_utf8) ? "--encoding names the encoding; "
        : fullest.count == 1                         ? "--delimiter names the separator; "
                                                     : ""));
  }

  /// `row` shows the separator: it is the header, or else the first row.
  table_layout layout_of(const std::optional<row_outline>& row, bool is_header) const {
    const auto ways = row ? readings(*row) : std::vector{row_cells{start_.terminator()}};
    const row_cells& cells = ways.front();
    const std::string_view text = row ? start_.text_of(*row) : "";
    if (ways.size() > 1) refuse_separators(text, cells.separator, ways[1].separator);
    if (cells.named.size() > 1) {
      throw bad_input(
          fmt::format("columns {} and {} are both named {}; give the number of the "
                      "one that you mean, with --header",
                      cells.named[0] + 1, cells.named[1] + 1, in_quotes(name_)));
    }
    const bool is_guess = name_.empty() && !start_.given_separator();
    const bool has_colon = cells.count == 1 && has(text, ':') && text.find("://") == npos;
    if (is_guess && (has_colon || cells.separator == '|')) {
      refuse_separators(text, has_colon ? ':' : '|', start_.terminator());
    }

    table_layout layout{
        .syntax = start_.syntax_for(start_.given_separator().value_or(cells.separator)),
        .column = cells.named.empty() ? number_ - 1 : cells.named.front(),
        .header_begin = is_header ? row->begin : start_.begin(),
        .rows_begin = is_header ? row->end : start_.begin(),
        .has_title = !above_.empty(),
        .is_separator_guessed = is_guess && (!is_header || cells.count == 1)};
    layout.syntax.padded = options_.trim.value_or(is_header && cells.is_padded);
    if (!is_header) return layout;
    // If a padded title was taken for the header, the real one is refused as too wide, or by name.
    layout.width = name_.empty() && !options_.header_line ? cells.reach : cells.count;
    if (cells.filled == 1 && !options_.header_line) layout.lone_name = name_;
    return layout;
  }

  table_start start_;
  const input_options& options_;
  std::string_view name_;  // Empty if the column has a number.
  std::size_t number_ = 0;
  std::vector<row_outline> above_;
  std::size_t last_gap_ = 0;  // Where the last empty row ends.
};

}  // namespace

std::optional<std::size_t> column_number(std::string_view column) {
  std::size_t number = 0;
  const char* end = column.data() + column.size();
  const auto [stop, fault] = std::from_chars(column.data(), end, number);
  if (fault != std::errc{} || stop != end) return {};
  return number;
}

table_layout find_layout(byte_stream& text, const input_options& options) {
  return layout_finder(text, options).find();
}

}  // namespace maybeset::cli
