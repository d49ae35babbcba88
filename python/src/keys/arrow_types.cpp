#include "keys/arrow_types.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "keys/integer_types.hpp"
#include "maybeset/error.hpp"

namespace maybeset::python::arrow {
namespace {

using namespace std::string_view_literals;

bool is_key_format(std::string_view format) {
  constexpr std::array others{"n"sv, "u"sv, "U"sv, "vu"sv, "z"sv, "Z"sv, "vz"sv};
  return is_integer(format) || format.starts_with("w:") || std::ranges::count(others, format) != 0;
}

/// Metadata is a count, then that many keys and values, each after its length.
std::optional<std::string_view> extension_name(const schema& type) {
  const char* at = type.metadata;
  if (at == nullptr) return std::nullopt;
  const auto number = [&] { return element<std::int32_t>(std::exchange(at, at + 4)); };
  const auto text = [&] {
    const auto length = static_cast<std::size_t>(number());
    return std::string_view(std::exchange(at, at + length), length);
  };
  for (std::int32_t left = number(); left > 0; --left) {
    const std::string_view key = text();
    const std::string_view value = text();
    if (key == "ARROW:extension:name") return value;
  }
  return std::nullopt;
}

std::string name_of(std::string_view format) {
  // By how the format starts; what follows is a unit, a zone or a size. The last two are Polars'.
  static constexpr std::pair<std::string_view, std::string_view> names[] = {
      {"b", "bool"},
      {"e", "float16"},
      {"f", "float32"},
      {"g", "float64"},
      {"d:", "decimal"},
      {"tdD", "date32"},
      {"tdm", "date64"},
      {"tt", "time"},
      {"ts", "timestamp"},
      {"tD", "duration"},
      {"ti", "interval"},
      {"+l", "list"},
      {"+L", "large_list"},
      {"+vl", "list_view"},
      {"+vL", "large_list_view"},
      {"+w:", "fixed_size_list"},
      {"+s", "struct"},
      {"+m", "map"},
      {"+u", "union"},
      {"+r", "run_end_encoded"},
      {"_pli128", "Int128"},
      {"_plu128", "UInt128"}};
  for (const auto& [start, name] : names) {
    if (format.starts_with(start)) return std::string(name);
  }
  return "an unknown Arrow type (format " + in_quotes(format) + ")";
}

std::string_view way_out_of(std::string_view format) {
  if (format == "+s") return "For a table, pass one column: table['name']";
  if (format == "+r") return "Decode it: pyarrow.compute.run_end_decode(column)";
  if (format == "e" || format == "f" || format == "g") {
    return "Round them and cast to an integer type, or format them as strings";
  }
  return "Cast the column to one of those, the same way wherever the filter is used";
}

[[noreturn]] void refuse(const std::string& name, std::string_view way_out) {
  throw error(error_code::wrong_key_kind,
              "keys are integers, strings or binary, not " + name + ". " + std::string(way_out));
}

void require_no_extension(const schema& type) {
  const std::optional<std::string_view> name = extension_name(type);
  if (!name) return;
  refuse(
      "the extension type " + printable(*name),
      "If the filter holds the stored bytes or numbers, cast the column to its storage type: "
      "column.cast(column.type.storage_type) in pyarrow. If it holds text, pass each value's str");
}

}  // namespace

void require_keys(const schema& type) {
  const schema& values = type.dictionary != nullptr ? *type.dictionary : type;
  require_no_extension(type);
  require_no_extension(values);
  if (values.dictionary != nullptr) refuse("a dictionary of dictionaries", way_out_of({}));
  if (!is_key_format(values.format)) refuse(name_of(values.format), way_out_of(values.format));
}

}  // namespace maybeset::python::arrow
