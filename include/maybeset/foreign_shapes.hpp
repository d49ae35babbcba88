#pragma once

// Empty filters of an exact shape in other systems' formats, to match ones made elsewhere.
// make_filter in open.hpp picks the shape from a capacity and a rate instead.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "maybeset/any_filter.hpp"

namespace maybeset {

struct parquet_shape {
  std::uint64_t size_in_bytes = 0;  // A multiple of 32. Arrow reads only powers of two.
};

struct guava_shape {
  std::uint64_t words = 0;  // Of 64 bits.
  std::uint64_t hashes = 0;
  unsigned strategy = 1;  // 0 is MURMUR128_MITZ_32, 1 is MURMUR128_MITZ_64.

  bool operator==(const guava_shape&) const = default;
};

struct spark_shape {
  std::uint64_t words = 0;  // Of 64 bits.
  std::uint64_t hashes = 0;
  unsigned version = 1;   // Version 2 needs Spark 4.1.
  std::int32_t seed = 0;  // Version 2 only.

  bool operator==(const spark_shape&) const = default;
};

struct dcso_shape {
  std::uint64_t bits = 0;
  std::uint64_t hashes = 0;
  std::uint64_t capacity = 0;
  double error_rate = 0;
  bool gzip = false;
  std::string attached_data = {};
};

std::unique_ptr<any_filter> make_filter(const parquet_shape& shape, std::string_view key_type);
std::unique_ptr<any_filter> make_filter(const guava_shape& shape, std::string_view key_type);
std::unique_ptr<any_filter> make_filter(const spark_shape& shape, std::string_view key_type);
std::unique_ptr<any_filter> make_filter(const dcso_shape& shape, std::string_view key_type);

/// The free-form bytes that follow the bits of a DCSO filter; empty for any other.
std::string_view attached_data(const any_filter& filter);

}  // namespace maybeset
