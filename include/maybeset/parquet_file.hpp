#pragma once

// The filters inside a Parquet data file. Only the footer and the filters are read, and nothing is
// ever written.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "maybeset/any_filter.hpp"

namespace maybeset {

/// Whether these bytes start as a Parquet data file does, whole or not.
bool is_parquet_file(std::span<const std::byte> bytes);

struct parquet_column {
  std::string name;  // The path, joined by dots. Straight from the file: see printable().
  std::string type;  // "string", "int64", "uint8", "date", "decimal(9,2)", "binary", ...
  std::size_t row_groups_with_filter = 0;
};

/// One column's filters, asked as one: a key may be in the file if it may be in any row group, and
/// a row group with no filter may hold anything. Changing or writing it throws `read_only`.
///
/// Keys are text, as people type the column's values: 2024-02-29, -12.50, 1e-3, a UUID. Columns of
/// numbers take integer keys too, and kind() is `integer` if they hold nothing else. Text that is
/// no such value is an error.
class parquet_column_filter : public any_filter {
 public:
  /// For each key, the row groups that may hold it, counted from 0.
  virtual std::vector<std::vector<std::size_t>> row_groups_of(const key_batch& keys) const = 0;
  /// A Parquet file with these filters and none of the data, in which this column opens again.
  virtual std::string without_data() const = 0;
};

class parquet_file {
 public:
  explicit parquet_file(const std::filesystem::path& path);
  /// `origin` names the file in messages.
  parquet_file(shared_bytes file, std::string_view origin);

  std::size_t row_groups() const;
  const std::vector<parquet_column>& columns() const;
  /// The size, fill and estimates of one filter, if there is one. `column` indexes columns().
  std::optional<filter_info> filter_in(std::size_t column, std::size_t row_group) const;

  /// Throws if the column's type cannot be encoded with certainty. A binary column needs a
  /// `key_type`, "text" or "hex"; for the others it need only agree. The result may outlive *this.
  std::unique_ptr<parquet_column_filter> column(std::string_view name,
                                                std::string_view key_type = {}) const;

 private:
  struct state;
  std::shared_ptr<const state> state_;
};

}  // namespace maybeset
