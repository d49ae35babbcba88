#pragma once

// What each of the other systems' formats offers to open.cpp.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "formats/bytes.hpp"
#include "formats/key_encoding.hpp"
#include "maybeset/any_filter.hpp"

namespace maybeset::formats {

class foreign_filter;

/// So many keys at such a rate. A rate of 0 promises nothing.
struct rate_promise {
  std::uint64_t capacity = 0;
  double error_rate = 0;
};

struct foreign_format {
  std::string_view name;   // As users type it.
  std::string_view title;  // For messages: "Guava filter".
  std::string_view type = "classic";
  std::span<const key_encoding> encodings;
  /// What keys are if the user does not say; `unknown` where only the user can know.
  key_encoding default_encoding = key_encoding::unknown;

  /// Looks at the first bytes only. No two formats claim the same file.
  bool (*starts)(byte_span file);
  /// As a length_rule, for a file that `starts` so.
  std::uint64_t (*max_length)(byte_span start);
  /// Throws `damaged` unless the header is sound and fits the length. It allocates no filter.
  void (*check)(byte_span file);
  /// If the file has an owner, the filter may use its bytes in place, and is then read-only.
  std::unique_ptr<foreign_filter> (*read)(const shared_bytes& file, key_encoding encoding);
  /// An empty filter of a size that keeps the promise.
  std::unique_ptr<any_filter> (*make)(rate_promise promise, key_encoding encoding);

  /// Throws if the format has no such key type. An empty one gives the default.
  key_encoding encoding_for(std::string_view key_type) const;
  /// The same, and throws if that is `unknown`.
  key_encoding known_encoding_for(std::string_view key_type) const;
  [[noreturn]] void throw_needs_key_type() const;
  /// Throws `invalid_argument` with `rule` unless a shape `holds` it.
  void require_shape(bool holds, std::string_view rule) const;
  [[noreturn]] void throw_too_large(std::string_view limit) const;
};

extern const foreign_format parquet_format;
extern const foreign_format guava_format;
extern const foreign_format spark_format;
extern const foreign_format dcso_format;

}  // namespace maybeset::formats
