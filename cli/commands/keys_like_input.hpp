#pragma once

#include <string_view>

#include "settings.hpp"

namespace maybeset::cli {

/// Read as lines, the records of a table or of JSON Lines would match nothing. Throws if the start
/// of match's KEYS looks like its FILE, and no option says how to read it.
void refuse_keys_like_input(std::string_view keys, const settings& given);

}  // namespace maybeset::cli
