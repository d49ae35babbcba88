#include "maybeset/open.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <vector>

#include "formats/foreign_filter.hpp"
#include "formats/native.hpp"
#include "layout/sizing.hpp"
#include "maybeset/core/stored_filter.hpp"
#include "maybeset/parquet_file.hpp"
#include "storage/compression.hpp"

namespace maybeset {
namespace {

using formats::foreign_format;

constexpr std::array foreign_formats{&formats::parquet_format, &formats::guava_format,
                                     &formats::spark_format, &formats::dcso_format};

const foreign_format* format_of(std::span<const std::byte> bytes) {
  const auto* const found = std::ranges::find_if(
      foreign_formats, [&](const foreign_format* format) { return format->starts(bytes); });
  return found != foreign_formats.end() ? *found : nullptr;
}

[[noreturn]] void throw_no_filter(std::span<const std::byte> bytes, std::string_view origin) {
  storage::require_uncompressed(bytes, in_quotes(origin));
  const char* reason =
      " is not a filter in maybeset's, Parquet's, Guava's, Spark's or DCSO's format";
  if (bytes.empty()) reason = " is empty, so it is not a filter";
  if (formats::as_text(bytes).starts_with("\xac\xed")) {
    reason = " is a serialized Java object, not a filter file; save the filter with writeTo()";
  }
  formats::throw_damaged(in_quotes(origin) + reason);
}

std::uint64_t max_length(std::span<const std::byte> start, std::string_view origin) {
  constexpr std::size_t longest_magic = 8;
  // A Parquet data file has no header: all that describes it is at its end.
  if (start.size() < longest_magic || is_parquet_file(start)) return unknown_length;
  if (core::has_native_magic(start)) return core::stored_length(start, origin);
  const foreign_format* const format = format_of(start);
  if (format == nullptr) throw_no_filter(start, origin);
  return formats::naming_the_file(origin, format->title, [&] { return format->max_length(start); });
}

template <class Use>
void as_batch(integer_key key, Use use) {
  const auto value = static_cast<std::int64_t>(key.bits);
  use(key.above_int64 ? key_batch(std::span<const std::uint64_t>(&key.bits, 1))
                      : key_batch(std::span(&value, 1)));
}

}  // namespace

std::span<const std::string_view> key_type_names() {
  static constexpr std::array<std::string_view, 6> names{
      "text", "text-ignoring-case", "integer", "int32", "utf16", "hex"};
  return names;
}

std::span<const std::string_view> format_names() {
  static constexpr std::array<std::string_view, 5> names{"maybeset", "parquet", "guava", "spark",
                                                         "dcso"};
  return names;
}

shared_bytes read_filter_file(const std::filesystem::path& path) {
  return read_file(path, max_length);
}

std::unique_ptr<any_filter> open_filter(const shared_bytes& file, std::string_view origin,
                                        const open_options& options) {
  if (options.error_rate != 0) core::require_error_rate(options.error_rate);
  if (is_parquet_file(file.bytes)) {
    if (options.without_keys && options.parquet_column.empty()) {
      throw error(error_code::invalid_argument,
                  in_quotes(origin) +
                      " is a Parquet data file, whose filters can only be listed and asked");
    }
    return parquet_file(file, origin).column(options.parquet_column, options.key_type);
  }
  if (!options.parquet_column.empty()) {
    throw error(error_code::invalid_argument,
                in_quotes(origin) + " is not a Parquet data file, so it has no column " +
                    in_quotes(options.parquet_column));
  }
  if (core::has_native_magic(file.bytes)) return formats::open_native(file, origin, options);

  const foreign_format* const format = format_of(file.bytes);
  if (format == nullptr) throw_no_filter(file.bytes, origin);
  return formats::naming_the_file(origin, format->title, [&] {
    format->check(file.bytes);  // Damage matters more than a missing key type.
    auto filter = format->read({file.bytes, options.map ? file.owner : nullptr},
                               options.without_keys ? format->encoding_for(options.key_type)
                                                    : format->known_encoding_for(options.key_type));
    filter->limit_rate(options.error_rate);
    return filter;
  });
}

std::unique_ptr<any_filter> open_filter(const std::filesystem::path& path,
                                        const open_options& options) {
  return open_filter(read_filter_file(path), path.string(), options);
}

std::unique_ptr<any_filter> filter_from_bytes(std::span<const std::byte> bytes,
                                              const open_options& options) {
  shared_bytes file{bytes, nullptr};
  if (is_parquet_file(bytes)) {
    // Its filters are asked in place.
    const auto copy = std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end());
    file = {*copy, copy};
  }
  open_options copying = options;
  copying.map = false;
  return open_filter(file, "the data", copying);
}

std::unique_ptr<any_filter> make_filter(std::string_view format, key_count capacity,
                                        double error_rate, std::string_view key_type) {
  if (format == "maybeset") return formats::make_native(capacity, error_rate, key_type);
  for (const foreign_format* foreign : foreign_formats) {
    if (foreign->name != format) continue;
    core::require_error_rate(error_rate);
    return foreign->make({std::max<std::uint64_t>(capacity.value, 1), error_rate},
                         foreign->known_encoding_for(key_type));
  }
  throw error(error_code::invalid_argument, "there is no format " + in_quotes(format) +
                                                "; give maybeset, parquet, guava, spark or dcso");
}

bool is_filter_file(std::span<const std::byte> bytes) {
  if (core::has_native_magic(bytes)) return true;
  const foreign_format* const format = format_of(bytes);
  if (format == nullptr) return false;
  try {
    format->check(bytes);
    return true;
  } catch (const error&) {
    return false;
  }
}

void require_replaceable(const std::filesystem::path& path) {
  std::error_code ignored;  // Saving reports these.
  if (!std::filesystem::is_regular_file(path, ignored)) return;
  const shared_bytes old = read_file(path);
  if (old.bytes.empty() || is_filter_file(old.bytes)) return;
  throw error(error_code::io,
              in_quotes(path.string()) +
                  " exists and is not a filter, so it was left alone; check the order of the "
                  "arguments, or choose another name",
              EEXIST);
}

bool may_contain(const any_filter& filter, text_view key) {
  bool answer = false;
  const std::string_view text = key;
  filter.may_contain(std::span(&text, 1), {&answer, 1}, {});
  return answer;
}

bool may_contain(const any_filter& filter, integer_key key) {
  bool answer = false;
  as_batch(key, [&](const key_batch& one) { filter.may_contain(one, {&answer, 1}, {}); });
  return answer;
}

void insert(any_filter& filter, text_view key) {
  const std::string_view text = key;
  filter.insert(std::span(&text, 1), {});
}

void insert(any_filter& filter, integer_key key) {
  as_batch(key, [&](const key_batch& one) { filter.insert(one, {}); });
}

}  // namespace maybeset
