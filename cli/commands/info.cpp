#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "commands/commands.hpp"
#include "commands/filters.hpp"
#include "maybeset/open.hpp"
#include "maybeset/parquet_file.hpp"
#include "system/failure.hpp"
#include "system/numbers.hpp"
#include "system/terminal.hpp"

namespace maybeset::cli {
namespace {

using json = nlohmann::ordered_json;

void print_json(const json& value) {
  print(value.dump(2, ' ', /*ensure_ascii=*/true, json::error_handler_t::replace) + "\n");
}

/// Formats that do not record a value give it as 0.
template <class Value>
json unless_unrecorded(const Value& value) {
  return value == Value{} ? json() : json(value);
}

/// A filter with every bit set could hold any number of keys.
std::optional<std::uint64_t> estimated_keys(const filter_info& info) {
  if (!(info.estimated_count < 1e18)) return {};
  return std::llround(info.estimated_count);
}

std::string format_estimate(const filter_info& info) {
  const auto keys = estimated_keys(info);
  return keys ? format_count(*keys) : "too many to tell";
}

json measures_as_json(const filter_info& info) {
  const auto keys = estimated_keys(info);
  return {{"size_in_bytes", info.size_in_bytes},
          {"fill", info.fill},
          {"estimated_count", keys ? json(*keys) : json()},
          {"estimated_error_rate", info.estimated_error_rate}};
}

json as_json(const filter_info& info) {
  json result{{"format", info.format},
              {"type", info.type},
              {"key_type", unless_unrecorded(info.key_type)},
              {"capacity", unless_unrecorded(info.capacity)},
              {"error_rate", unless_unrecorded(info.error_rate)}};
  result.update(measures_as_json(info));
  for (const auto& [name, value] : info.details) result[name] = value;
  return result;
}

std::string as_text(const filter_info& info) {
  std::string text;
  const auto line = [&](std::string name, std::string_view value, bool is_recorded = true) {
    std::ranges::replace(name, '_', ' ');
    text += fmt::format("{:<15} {}\n", name, is_recorded ? printable(value) : "not recorded");
  };
  line("format", info.format);
  line("type", info.type);
  line("key type", info.key_type, !info.key_type.empty());
  line("size", format_size_exactly(info.size_in_bytes));
  line("fill", fmt::format("{:.1f}%", 100 * info.fill));
  line("capacity", format_count(info.capacity), info.capacity != 0);
  line("estimated keys", format_estimate(info));
  line("promised rate", format_rate(info.error_rate), info.error_rate != 0);
  line("current rate", format_rate(info.estimated_error_rate) +
                           (breaks_promise(info) ? " (above the promise)" : ""));
  for (const auto& [name, value] : info.details) line(name, format_count(value));
  return text;
}

json as_json(const parquet_file& file) {
  json columns = json::array();
  for (const parquet_column& column : file.columns()) {
    json filters = json::array();
    for (std::size_t group = 0; group < file.row_groups(); ++group) {
      const auto filter = file.filter_in(columns.size(), group);
      if (!filter) continue;
      filters.push_back({{"row_group", group}});
      filters.back().update(measures_as_json(*filter));
    }
    columns.push_back({{"name", column.name}, {"type", column.type}, {"filters", filters}});
  }
  return {{"format", "parquet"},
          {"type", "data file"},
          {"row_groups", file.row_groups()},
          {"columns", columns}};
}

std::string as_text(const parquet_file& file) {
  std::string text = fmt::format("Parquet data file; row groups: {}\n", file.row_groups());
  const auto row = [&](std::string_view group, std::string_view size, std::string_view keys,
                       std::string_view rate) {
    text += fmt::format("  {:>9}  {:>9}  {:>14}  {:>14}\n", group, size, keys, rate);
  };
  for (std::size_t i = 0; i < file.columns().size(); ++i) {
    const parquet_column& column = file.columns()[i];
    text += fmt::format("\n{} ({}): ", printable(column.name), printable(column.type));
    if (column.row_groups_with_filter == 0) {
      text += "no filters\n";
      continue;
    }
    text += fmt::format("filters in {} of {} row groups\n", column.row_groups_with_filter,
                        file.row_groups());
    row("row group", "size", "estimated keys", "estimated rate");
    for (std::size_t group = 0; group < file.row_groups(); ++group) {
      if (const auto filter = file.filter_in(i, group)) {
        row(std::to_string(group), format_size(filter->size_in_bytes), format_estimate(*filter),
            format_rate(filter->estimated_error_rate));
      }
    }
  }
  return text;
}

}  // namespace

status info(const settings& given) {
  const auto show = [&](const auto& subject) {
    given.json ? print_json(as_json(subject)) : print(as_text(subject));
  };
  const shared_bytes file = read_filter_file(given.filter);
  if (is_parquet_file(file.bytes) && given.parquet_column.empty()) {
    show(parquet_file(file, given.filter));
  } else {
    const open_options options{.key_type = given.key_type,
                               .parquet_column = given.parquet_column,
                               .map = true,
                               .without_keys = true};
    show(open_filter(file, given.filter, options)->info());
  }
  return status::done;
}

}  // namespace maybeset::cli
