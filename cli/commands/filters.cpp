#include "commands/filters.hpp"

#include <algorithm>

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

}  // namespace maybeset::cli
