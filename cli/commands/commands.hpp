#pragma once

#include "settings.hpp"

namespace maybeset::cli {

/// Errors are exceptions, and exit with 2.
enum class status { done = 0, nothing_matched = 1 };

status build(const settings& given);
status add(const settings& given);
status merge(const settings& given);
status check(const settings& given);
status match(const settings& given);
status dedup_exactly(const settings& given);
/// With --state or --window.
status dedup_stream(const settings& given);
status info(const settings& given);
status plan(const settings& given);
status explain(const settings& given);

}  // namespace maybeset::cli
