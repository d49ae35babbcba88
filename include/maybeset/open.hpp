#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "maybeset/any_filter.hpp"

namespace maybeset {

struct open_options {
  /// Needed for formats that do not record it. If given, it must agree with the file.
  std::string key_type;
  /// The column whose filters are asked, where the file is a Parquet data file.
  std::string parquet_column;
  /// Read-only and shared between processes, and verified as it is read. Formats that cannot be
  /// used in place are copied.
  bool map = false;
};

/// Opens a filter of any type and format, which it recognises from the bytes.
std::unique_ptr<any_filter> open_filter(const std::filesystem::path& path,
                                        const open_options& options = {});
std::unique_ptr<any_filter> filter_from_bytes(std::span<const std::byte> bytes,
                                              const open_options& options = {});

/// An empty filter in `format`: "maybeset", "parquet", "guava", "spark" or "dcso".
std::unique_ptr<any_filter> make_filter(std::string_view format, key_count capacity,
                                        double error_rate, std::string_view key_type);

/// Whether these bytes are a filter file, and so hold nothing but a filter. A damaged file of
/// ours counts; a Parquet data file does not.
bool is_filter_file(std::span<const std::byte> bytes);

}  // namespace maybeset
