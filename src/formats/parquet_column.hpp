#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "formats/parquet_footer.hpp"
#include "maybeset/parquet_file.hpp"

namespace maybeset::formats {

/// `blocks` has each row group's filter, or nothing; `owner` keeps those bytes alive.
std::unique_ptr<parquet_column_filter> make_column_filter(const footer_column& column,
                                                          std::vector<byte_span> blocks,
                                                          std::shared_ptr<const void> owner,
                                                          std::string_view key_type);

/// Of these filters asked as one. An empty span stands for a row group with no filter.
filter_info info_of_row_groups(std::span<const byte_span> blocks);

}  // namespace maybeset::formats
