// A Parquet data file's footer and filters, and keys typed for its columns.

#include <algorithm>
#include <optional>

#include "maybeset/open.hpp"
#include "maybeset/parquet_file.hpp"
#include "support.hpp"

void maybeset::fuzz::try_input(std::span<const std::byte> input) {
  std::optional<parquet_file> file;
  if (!accepts([&] { file.emplace(shared_bytes{input, nullptr}, "input"); })) return;

  // The first line of the data, which the library never reads, serves as a key.
  const std::string_view data(reinterpret_cast<const char*>(input.data()) + 4, input.size() - 4);
  const std::string_view key = data.substr(0, std::min<std::size_t>(data.find('\n'), 80));
  for (std::size_t i = 0; i < std::min<std::size_t>(file->columns().size(), 40); ++i) {
    for (std::size_t group = 0; group < std::min<std::size_t>(file->row_groups(), 3); ++group) {
      accepts([&] { file->filter_in(i, group); });
    }
    const parquet_column& column = file->columns()[i];
    accepts([&] {
      const auto filter = file->column(column.name, column.type == "binary" ? "hex" : "");
      read_from(*filter);
      const bool in_a_group = !filter->row_groups_of(std::span(&key, 1))[0].empty();
      require(may_contain(*filter, key) == in_a_group, "a key is in the file if in a row group");
      const std::string alone = filter->without_data();
      const auto copy =
          filter_from_bytes(std::as_bytes(std::span(alone)),
                            {.key_type = filter->info().key_type, .parquet_column = column.name});
      require(copy->equals(*filter), "the filters are the same without the data");
    });
  }
}
