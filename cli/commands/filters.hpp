#pragma once

// Which filter, and which kind of key, a command works with.

#include <memory>
#include <string>

#include "maybeset/any_filter.hpp"
#include "settings.hpp"

namespace maybeset::cli {

/// Text, or text ignoring case if -i was given.
key_kind text_kind(const settings& given);
/// An empty filter in our own format.
std::unique_ptr<any_filter> text_filter(key_kind kind, double keys, double error_rate);

/// What to read keys as, for this filter.
key_kind kind_to_read(const any_filter& filter, const settings& given);

inline bool breaks_promise(const filter_info& info) {
  return info.error_rate != 0 && info.estimated_error_rate > info.error_rate;
}

}  // namespace maybeset::cli
