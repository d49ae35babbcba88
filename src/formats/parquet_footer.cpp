// The field numbers here are those of parquet.thrift.

#include "formats/parquet_footer.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "formats/thrift.hpp"

namespace maybeset::formats {
namespace {

constexpr std::string_view magic = "PAR1";
constexpr std::string_view encrypted_magic = "PARE";

/// The schema is a tree, flattened depth first; its leaves are the columns.
std::vector<footer_column> read_schema(thrift_reader& reader) {
  struct open_group {
    std::int64_t children_left;
    std::size_t path_size;
  };
  std::vector<footer_column> columns;
  std::vector<open_group> groups;
  std::string path;
  // Many columns under one long name must not take the square of the footer's size.
  std::size_t name_budget = 16 * reader.rest().size() + (std::size_t{1} << 20);
  bool is_root = true;
  reader.elements([&] {
    const std::byte* const begin = reader.rest().data();
    schema_element element = read_schema_element(reader);
    if (std::exchange(is_root, false)) return groups.push_back({element.children, 0});
    while (!groups.empty() && groups.back().children_left <= 0) groups.pop_back();
    if (groups.empty()) throw_damaged("its schema is not a tree");
    --groups.back().children_left;
    path.resize(groups.back().path_size);
    path += element.name;
    if (element.children > 0 || element.physical_type < 0) {
      path += '.';
      return groups.push_back({element.children, path.size()});
    }
    if (path.size() > name_budget) throw_damaged("its column names are impossibly long");
    name_budget -= path.size();
    columns.push_back(
        {path, element.physical_type, std::move(element.type), {begin, reader.rest().data()}});
  });
  return columns;
}

/// The offset of the column chunk's filter, or 0 if it has none that we can read.
std::int64_t read_filter_offset(thrift_reader& reader, const footer_column& column) {
  std::int64_t offset = 0;
  std::int64_t physical_type = -1;
  bool is_out_of_reach = false;
  reader.fields([&](std::int64_t field) {
    if (field == 1) is_out_of_reach |= !reader.binary().empty();  // In another file.
    if (field == 8) is_out_of_reach = true;                       // Encrypted.
    if (field != 3) return;
    reader.fields([&](std::int64_t inner) {
      if (inner == 1) physical_type = reader.integer();
      if (inner == 14) offset = reader.integer();
    });
  });
  if (offset == 0 || is_out_of_reach) return 0;
  if (physical_type != column.physical_type) throw_damaged("a row group disagrees with its schema");
  return offset;
}

void read_row_group(thrift_reader& reader, byte_span body, parquet_footer& footer) {
  std::size_t next = 0;
  reader.fields([&](std::int64_t field) {
    if (field != 1) return;
    reader.elements([&] {
      if (next == footer.columns.size()) throw_damaged("a row group has too many columns");
      footer_column& column = footer.columns[next++];
      const auto offset = static_cast<std::uint64_t>(read_filter_offset(reader, column));
      if (offset >= body.size()) throw_damaged("a filter lies outside the file");
      column.filters.push_back(offset != 0 ? body.subspan(offset) : byte_span());
    });
  });
  if (next != footer.columns.size()) throw_damaged("a row group has too few columns");
  ++footer.row_groups;
}

/// Whether the key-value metadata say that old dates are Julian, if they say either way.
std::optional<bool> read_calendar(thrift_reader& reader) {
  std::optional<bool> is_julian;
  reader.elements([&] {
    std::string_view key;
    std::string_view value;
    reader.fields([&](std::int64_t field) {
      if (field == 1) key = reader.binary();
      if (field == 2) value = reader.binary();
    });
    if (is_julian.value_or(false)) return;
    if (key == "org.apache.spark.legacyDateTime") is_julian = true;
    if (key == "org.apache.spark.version") is_julian = value < "3.0.0";  // As text, as Spark does.
    if (key == "writer.date.proleptic") is_julian = value != "true";     // Hive's.
  });
  return is_julian;
}

/// Keeps filters from overlapping, so that reading them all costs no more than reading the file.
void end_each_filter_at_the_next(parquet_footer& footer) {
  std::vector<byte_span*> filters;
  for (footer_column& column : footer.columns) {
    for (byte_span& filter : column.filters) {
      if (!filter.empty()) filters.push_back(&filter);
    }
  }
  std::ranges::sort(filters, {}, [](const byte_span* filter) { return filter->data(); });
  for (std::size_t i = 1; i < filters.size(); ++i) {
    *filters[i - 1] = {filters[i - 1]->data(), filters[i]->data()};
    if (filters[i - 1]->empty()) throw_damaged("two of its filters lie in the same place");
  }
}

}  // namespace

parquet_footer read_parquet_footer(byte_span file) {
  constexpr std::size_t trailer_size = 8;  // The footer's length, and the magic again.
  if (as_text(file).ends_with(encrypted_magic)) {
    throw error(error_code::invalid_argument, "its footer is encrypted, and so are its filters");
  }
  if (file.size() < magic.size() + trailer_size || !as_text(file).ends_with(magic)) {
    throw_damaged("it does not end like one: it may be cut short, or still being written");
  }
  const std::size_t footer_end = file.size() - trailer_size;
  const auto footer_size = load_little<std::uint32_t>(&file[footer_end]);
  if (footer_size > footer_end - magic.size()) throw_damaged("its footer is longer than the file");
  const byte_span body = file.first(footer_end - footer_size);

  parquet_footer footer;
  bool has_schema = false;
  bool has_row_groups = false;
  std::optional<bool> is_julian;
  std::string_view writer;
  thrift_reader reader(file.subspan(body.size(), footer_size));
  reader.fields([&](std::int64_t field) {
    if (field == 2 && !std::exchange(has_schema, true)) footer.columns = read_schema(reader);
    if (field == 4 && has_schema) {
      has_row_groups = true;
      reader.elements([&] { read_row_group(reader, body, footer); });
    }
    if (field == 5) is_julian = read_calendar(reader);
    if (field == 6) writer = reader.binary();
  });
  // Taking a lost list for an empty one would answer "no" to every key.
  if (!has_row_groups) throw_damaged("its footer lacks the schema or the row groups");
  end_each_filter_at_the_next(footer);
  for (footer_column& column : footer.columns) {
    // Java's older date classes are Julian, and not every program that uses them says so.
    column.type.may_be_julian = is_julian.value_or(writer.starts_with("parquet-mr"));
  }
  return footer;
}

std::string write_parquet_filters(const footer_column& column, std::span<const byte_span> blocks) {
  using namespace thrift;
  std::string file(magic);
  std::vector<std::string> row_groups;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const std::size_t offset = blocks[i].empty() ? 0 : file.size();
    if (offset != 0)
      file += as_text({column.filters[i].data(), blocks[i].data() + blocks[i].size()});
    const std::string chunk = structure(3, integer(1, column.physical_type) + integer(14, offset));
    row_groups.push_back(structures(1, {chunk}));
  }
  // The later of two names counts, and this one is the whole path.
  const std::string leaf = std::string(as_text(column.element.first(column.element.size() - 1))) +
                           binary(4, column.name);
  const std::string calendar =
      binary(1, "writer.date.proleptic") + binary(2, column.type.may_be_julian ? "false" : "true");
  const std::string footer = structures(2, {integer(5, 1), leaf}) + structures(4, row_groups) +
                             structures(5, {calendar}) + '\0';
  const auto size = static_cast<std::uint32_t>(footer.size());
  return file.append(footer).append(as_text(std::as_bytes(std::span(&size, 1)))).append(magic);
}

}  // namespace maybeset::formats
