#include "commands/filters.hpp"

#include <algorithm>
#include <filesystem>

#include "maybeset/open.hpp"
#include "system/failure.hpp"

namespace maybeset::cli {

key_kind text_kind(const settings& given) {
  return given.key_type == ignoring_case_type ? key_kind::text_ignoring_case : key_kind::text;
}

std::unique_ptr<any_filter> text_filter(key_kind kind, double keys, double error_rate) {
  return make_filter("maybeset", std::max(keys, 1.0), error_rate,
                     kind == key_kind::text ? "text" : ignoring_case_type);
}

key_kind kind_to_read(const any_filter& filter, const settings& given) {
  if (filter.kind() == key_kind::custom) {
    fail("{} holds keys of a custom hash, which only C++ with that hash can ask or add",
         in_quotes(given.filter));
  }
  if (filter.kind() != key_kind::unset) return filter.kind();
  return given.key_type == "integer" ? key_kind::integer : key_kind::text;
}

void require_replaceable(const std::string& path) {
  std::error_code ignored;  // Saving reports these.
  if (!std::filesystem::is_regular_file(path, ignored)) return;
  const shared_bytes file = read_file(path);
  if (!file.bytes.empty() && !is_filter_file(file.bytes)) {
    fail(
        "{} exists and is not a filter, so it was left alone; check the order of the arguments, "
        "or choose another name",
        in_quotes(path));
  }
}

}  // namespace maybeset::cli
