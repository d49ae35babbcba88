#include "formats/native.hpp"

#include <utility>

#include "maybeset/core/classic.hpp"
#include "maybeset/core/counting.hpp"
#include "maybeset/core/fixed.hpp"
#include "maybeset/core/growing.hpp"
#include "maybeset/core/stored_filter.hpp"
#include "maybeset/core/window.hpp"

namespace maybeset::formats {
namespace {

key_kind kind_named(std::string_view key_type) {
  if (key_type.empty()) return key_kind::unset;
  for (const key_kind kind : {key_kind::text, key_kind::text_ignoring_case, key_kind::integer}) {
    if (key_type == name_of(kind)) return kind;
  }
  throw error(error_code::invalid_argument, "maybeset's own format has no key type " +
                                                in_quotes(key_type) +
                                                "; it takes text, text-ignoring-case or integer");
}

void settle_key_type(core::key_hasher& hasher, std::string_view key_type) {
  if (key_type.empty() || key_type == name_of(hasher.kind())) return;
  const key_kind wanted = kind_named(key_type);
  if (wanted == key_kind::text && hasher.kind() == key_kind::text_ignoring_case) return;
  hasher.adopt_exactly(wanted, {});
}

std::unique_ptr<core::native_filter> filter_of(core::stored_filter stored) {
  switch (stored.header.type) {
    case core::filter_type::fixed:
      return std::make_unique<core::fixed>(std::move(stored));
    case core::filter_type::classic:
      return std::make_unique<core::classic>(std::move(stored));
    case core::filter_type::counting:
      return std::make_unique<core::counting>(std::move(stored));
    case core::filter_type::window:
      return std::make_unique<core::window>(std::move(stored));
    case core::filter_type::growing:
      break;
  }
  return std::make_unique<core::growing>(std::move(stored));
}

}  // namespace

std::unique_ptr<any_filter> open_native(const shared_bytes& file, std::string_view origin,
                                        const open_options& options) {
  const auto mode = options.map ? core::open_mode::map : core::open_mode::copy;
  auto filter = filter_of(core::read_stored(file, mode, origin));
  settle_key_type(filter->hasher(), options.key_type);
  if (options.error_rate != 0 && options.error_rate != filter->header().error_rate) {
    throw error(error_code::invalid_argument,
                in_quotes(origin) +
                    " takes no rate but the one that it was made for; for another, build it again");
  }
  return filter;
}

std::unique_ptr<any_filter> make_native(key_count capacity, double error_rate,
                                        std::string_view key_type) {
  return std::make_unique<core::growing>(core::key_hasher(kind_named(key_type)), capacity,
                                         error_rate);
}

}  // namespace maybeset::formats
