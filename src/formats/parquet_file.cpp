#include "maybeset/parquet_file.hpp"

#include <strings.h>

#include <algorithm>

#include "formats/parquet_column.hpp"
#include "formats/parquet_filter.hpp"
#include "formats/parquet_footer.hpp"
#include "storage/compression.hpp"

namespace maybeset {
namespace {

using formats::byte_span;

constexpr std::string_view title = "Parquet data file";

void require_parquet(byte_span file, std::string_view origin) {
  if (is_parquet_file(file)) return;
  storage::require_uncompressed(file, in_quotes(origin));
  throw error(error_code::damaged, in_quotes(origin) + " is not a " + std::string(title));
}

std::uint64_t max_length(byte_span start, std::string_view origin) {
  constexpr std::size_t magic_size = 4;
  if (start.size() >= magic_size) require_parquet(start, origin);
  return unknown_length;
}

byte_span blocks_of(byte_span filter) {
  return filter.empty() ? filter : formats::split_blocks_in(filter).value_or(byte_span());
}

std::string columns_with_filters(const std::vector<parquet_column>& columns) {
  constexpr std::size_t shown = 20;
  std::string list;
  std::size_t count = 0;
  for (const parquet_column& column : columns) {
    if (column.row_groups_with_filter == 0 || ++count > shown) continue;
    list += (count == 1 ? "" : ", ") + in_quotes(column.name);
  }
  if (count == 0) return "none of its columns has a filter";
  return "those with filters are " + list + (count > shown ? " and more" : "");
}

/// The columns of this name; failing that, those that differ from it only in letter case.
std::vector<std::size_t> columns_named(const std::vector<parquet_column>& columns,
                                       std::string_view name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> similar;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string& candidate = columns[i].name;
    if (name.empty() || candidate.size() != name.size()) continue;
    if (candidate == name) exact.push_back(i);
    if (strncasecmp(candidate.data(), name.data(), name.size()) == 0) similar.push_back(i);
  }
  return exact.empty() ? similar : exact;
}

}  // namespace

struct parquet_file::state {
  shared_bytes file;
  std::string origin;
  formats::parquet_footer footer;
  std::vector<parquet_column> columns;
};

bool is_parquet_file(std::span<const std::byte> bytes) {
  const std::string_view text = formats::as_text(bytes);
  return text.starts_with("PAR1") || (text.starts_with("PARE") && text.ends_with("PARE"));
}

parquet_file::parquet_file(const std::filesystem::path& path)
    : parquet_file(read_file(path, max_length), path.string()) {}

parquet_file::parquet_file(shared_bytes file, std::string_view origin) {
  require_parquet(file.bytes, origin);
  formats::parquet_footer footer = formats::naming_the_file(
      origin, title, [&] { return formats::read_parquet_footer(file.bytes); });
  std::vector<parquet_column> columns;
  for (const formats::footer_column& column : footer.columns) {
    const auto filters = std::ranges::count(column.filters, false, &byte_span::empty);
    columns.push_back({column.name, column.type.name, static_cast<std::size_t>(filters)});
  }
  state_ = std::make_shared<const state>(
      state{std::move(file), std::string(origin), std::move(footer), std::move(columns)});
}

std::size_t parquet_file::row_groups() const { return state_->footer.row_groups; }

const std::vector<parquet_column>& parquet_file::columns() const { return state_->columns; }

std::optional<filter_info> parquet_file::filter_in(std::size_t column,
                                                   std::size_t row_group) const {
  if (column >= columns().size() || row_group >= row_groups()) {
    throw error(error_code::invalid_argument,
                in_quotes(state_->origin) + " has no such column or row group");
  }
  const byte_span blocks = formats::naming_the_file(state_->origin, title, [&] {
    return blocks_of(state_->footer.columns[column].filters[row_group]);
  });
  if (blocks.empty()) return std::nullopt;
  return formats::info_of_row_groups({&blocks, 1});
}

std::unique_ptr<parquet_column_filter> parquet_file::column(std::string_view name,
                                                            std::string_view key_type) const {
  const std::vector<std::size_t> named = columns_named(columns(), name);
  if (named.size() != 1) {
    const std::string problem =
        name.empty()
            ? " is a " + std::string(title) + ": give --parquet-column (parquet_column in code)"
            : (named.empty() ? " has no column " : " has several columns named ") + in_quotes(name);
    throw error(error_code::invalid_argument,
                in_quotes(state_->origin) + problem + "; " + columns_with_filters(columns()));
  }
  const formats::footer_column& column = state_->footer.columns[named.front()];
  return formats::naming_the_file(state_->origin, title, [&] {
    std::vector<byte_span> blocks(column.filters.size());
    std::ranges::transform(column.filters, blocks.begin(), blocks_of);
    return formats::make_column_filter(column, std::move(blocks), state_->file.owner, key_type);
  });
}

}  // namespace maybeset
