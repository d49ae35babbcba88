#include "commands/keys_like_input.hpp"

#include <algorithm>
#include <vector>

#include "input/input_file.hpp"
#include "input/table.hpp"
#include "system/failure.hpp"

namespace maybeset::cli {
namespace {

std::vector<std::string_view> first_lines(std::string_view text, std::string_view endings) {
  text = text.substr(0, std::size_t{256} << 10);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t size = std::min(text.find_first_of(endings), text.size());
    if (size != 0) lines.push_back(trim(without_marks(text.substr(0, size))));
    text.remove_prefix(std::min(size + 1, text.size()));
  }
  return lines;
}

/// The cells of a line under the separator that gives most. One before a space is prose.
std::size_t cells_in(std::string_view line, std::string_view separators) {
  std::size_t most = 0;
  for (const char separator : separators) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
      count += line[i] == separator && line.substr(i + 1, 1) != " " ? 1 : 0;
    }
    most = std::max(most, count);
  }
  return most + 1;
}

bool are_like_input(const std::vector<std::string_view>& lines, const input_options& input) {
  const auto most = [&](auto test) {
    return 2 * static_cast<std::size_t>(std::ranges::count_if(lines, test)) > lines.size();
  };
  if (!input.json_field.empty()) {
    return most(
        [](std::string_view line) { return line.starts_with('{') && line.find("\":") != npos; });
  }
  const std::string separators = std::string(usual_separators) + input.delimiter.value_or(',');
  const std::string_view name = trim(input.column);
  if (const auto number = column_number(name)) {
    return most(
        [&](auto line) { return cells_in(line, separators) >= std::max<std::size_t>(*number, 2); });
  }
  // A lone column reads well as lines, unless it has quotes.
  const bool has_quotes =
      std::ranges::any_of(lines, [](auto line) { return line.starts_with('"'); });
  return std::ranges::any_of(lines, [&](std::string_view line) {
    std::string cells(without_comment_mark(line));
    std::ranges::replace(cells, separators.back(), ',');
    return is_like_header(has_quotes ? cells + ",other" : cells, name);
  });
}

}  // namespace

void refuse_keys_like_input(std::string_view keys, const settings& given) {
  const input_options& input = given.input;
  const bool is_json = !input.json_field.empty();
  const bool is_settled = given.keys_are_lines || !given.keys_input.column.empty() ||
                          !given.keys_input.json_field.empty();
  if (is_settled || (input.column.empty() && !is_json)) return;
  const std::string endings = input.terminator == '\0' ? std::string(1, '\0') : "\r\n";
  if (!are_like_input(first_lines(keys, endings), input)) return;
  fail(
      "{} seems to have the {} {} too; add {} to take the keys from it, or --keys-lines if each "
      "whole line is a key",
      name_of_input(given.keys_file), is_json ? "field" : "column",
      in_quotes(input.json_field + input.column), is_json ? "--keys-json-field" : "--keys-column");
}

}  // namespace maybeset::cli
