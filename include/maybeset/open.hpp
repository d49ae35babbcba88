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
  /// One of key_type_names(). Guava, Spark and bare Parquet files need it, because they do not
  /// record it. If given, it must agree with the file.
  std::string key_type = {};
  /// The column whose filters are asked, where the file is a Parquet data file.
  std::string parquet_column = {};
  /// Read-only and shared between processes, and verified as it is read. Formats that cannot be
  /// used in place are copied.
  bool map = false;
  /// For describing and merging, which need no key type. Without one, kind() is `unset` and any
  /// call that takes keys throws.
  bool without_keys = false;
  /// A filter in another system's format throws `full` at the first new key or union that would
  /// take it past this rate. 0 is the rate that the file records, or that its number of hashes
  /// implies; for a bare Parquet filter, which has neither, default_error_rate. It is not saved.
  /// A filter in our own format takes no rate but its own.
  double error_rate = 0;
};

/// "text", "text-ignoring-case" and "integer"; and for other systems' formats "int32", "utf16"
/// (text, hashed as UTF-16) and "hex" (binary keys, given as text in hex digits).
std::span<const std::string_view> key_type_names();
/// What make_filter takes: "maybeset", "parquet", "guava", "spark" and "dcso".
std::span<const std::string_view> format_names();

/// read_file for a filter or a Parquet data file. A pipe is refused at the first bytes that show it
/// to hold neither, or once it is longer than its header allows.
shared_bytes read_filter_file(const std::filesystem::path& path);

/// Opens a filter of any type and format, which it recognises from the bytes.
std::unique_ptr<any_filter> open_filter(const std::filesystem::path& path,
                                        const open_options& options = {});
/// The same for a file that is already read. `origin` names it in messages.
std::unique_ptr<any_filter> open_filter(const shared_bytes& file, std::string_view origin,
                                        const open_options& options = {});
/// The filter does not refer to `bytes` afterwards.
std::unique_ptr<any_filter> filter_from_bytes(std::span<const std::byte> bytes,
                                              const open_options& options = {});

/// An empty filter in one of format_names(). Only our own can grow: the others throw `full` at the
/// first key past `capacity` that would break the rate.
std::unique_ptr<any_filter> make_filter(std::string_view format, key_count capacity,
                                        double error_rate, std::string_view key_type);

/// Whether these bytes are a filter file, and so hold nothing but a filter. A damaged file of
/// ours counts; a Parquet data file does not.
bool is_filter_file(std::span<const std::byte> bytes);

/// Throws `io`, with EEXIST, if `path` is a file that is neither a filter nor empty. A mistaken
/// path must not cost a user their data.
void require_replaceable(const std::filesystem::path& path);

/// One key at a time. False: certainly absent.
bool may_contain(const any_filter& filter, text_view key);
bool may_contain(const any_filter& filter, integer_key key);
void insert(any_filter& filter, text_view key);
void insert(any_filter& filter, integer_key key);

}  // namespace maybeset
