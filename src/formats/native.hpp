#pragma once

// Our own format, for callers that learn the type of filter and key only at run time.

#include <memory>
#include <string_view>

#include "maybeset/open.hpp"

namespace maybeset::formats {

std::unique_ptr<any_filter> open_native(const shared_bytes& file, std::string_view origin,
                                        const open_options& options);
std::unique_ptr<any_filter> make_native(key_count capacity, double error_rate,
                                        std::string_view key_type);

}  // namespace maybeset::formats
