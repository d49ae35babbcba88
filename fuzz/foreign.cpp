// Guava's, Spark's and DCSO's files, and bare Parquet filters.

#include "maybeset/core/stored_filter.hpp"
#include "maybeset/open.hpp"
#include "maybeset/parquet_file.hpp"
#include "support.hpp"

void maybeset::fuzz::try_input(std::span<const std::byte> input) {
  if (core::has_native_magic(input) || is_parquet_file(input)) return;  // Other targets' work.
  const bool is_filter = is_filter_file(input);
  for (const std::string_view key_type : key_type_names()) {
    std::unique_ptr<any_filter> filter;
    if (accepts([&] { filter = filter_from_bytes(input, {.key_type = std::string(key_type)}); })) {
      require(is_filter, "what opens as a filter is known as one");
      exercise(*filter, key_type);
    }
  }
}
