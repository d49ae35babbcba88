#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "formats/gzip.hpp"
#include "maybeset/foreign_shapes.hpp"
#include "maybeset/open.hpp"
#include "support/helpers.hpp"

namespace maybeset::test {

using texts = std::vector<std::string>;

inline const texts foreign_formats{"parquet", "guava", "spark", "dcso"};

inline std::filesystem::path golden(const std::string& name) {
  return std::filesystem::path(MAYBESET_TEST_DIR) / "formats/golden" / name;
}

inline std::span<const std::byte> bytes_of(const std::string& text) {
  return std::as_bytes(std::span(text));
}

inline std::string text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::string gzipped(const std::string& plain) {
  std::string file;
  formats::write_gzip([&](auto bytes) { file += text_of(bytes); },
                      [&](const byte_sink& sink) { sink(bytes_of(plain)); });
  return file;
}

inline std::string golden_file(const std::string& name) {
  return text_of(read_file(golden(name)).bytes);
}

inline texts split(const std::string& text, char separator) {
  std::istringstream stream(text);
  texts parts;
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

inline texts golden_lines(const std::string& name) { return split(golden_file(name), '\n'); }

inline std::string file_of(const any_filter& filter) { return text_of(filter.to_bytes()); }

inline std::unique_ptr<any_filter> load(const std::string& file, const std::string& key_type = {}) {
  return filter_from_bytes(bytes_of(file), {.key_type = key_type});
}

inline key_batch as_text(const texts& keys) {
  return key_batch::of_text(keys.size(), [&](std::size_t i) { return std::string_view(keys[i]); });
}

/// Lines as the kind of key that the filter takes.
inline key_batch keys_for(const any_filter& filter, const texts& lines) {
  if (filter.kind() != key_kind::integer) return as_text(lines);
  return key_batch::of_integers(lines.size(), [&](std::size_t i) { return std::stoll(lines[i]); });
}

inline void add(any_filter& filter, const texts& lines) {
  filter.insert(keys_for(filter, lines), {});
}

inline texts positives(const any_filter& filter, const texts& lines) {
  const std::vector<bool> answers = ask(filter, keys_for(filter, lines));
  texts found;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (answers[i]) found.push_back(lines[i]);
  }
  return found;
}

inline std::unique_ptr<any_filter> filter_with(const std::string& format, std::uint64_t capacity,
                                               const texts& keys) {
  auto filter = make_filter(format, capacity, 0.01, "text");
  add(*filter, keys);
  return filter;
}

}  // namespace maybeset::test
