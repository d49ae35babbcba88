#pragma once

#include <cstdint>
#include <string>

#include "formats/thrift.hpp"

namespace maybeset::formats {

/// How the values of a Parquet column are stored, as far as that decides their hash.
struct parquet_type {
  enum class family : std::uint8_t {
    unsupported,
    text,
    binary,  // Bytes that may or may not be text.
    opaque,  // Bytes whose meaning we cannot encode: only the stored bytes can be asked.
    integer,
    decimal,
    date,
    uuid,
    real,
  };

  family values = family::unsupported;
  std::string name;
  unsigned width = 0;  // In bytes, for numbers.
  bool is_signed = true;
  bool is_big_endian = false;
  std::int64_t scale = 0;
  bool may_be_julian = false;  // Whether dates before 1582-10-15 may be in the Julian calendar.
};

struct schema_element {
  std::string_view name;
  std::int64_t children = 0;
  std::int64_t physical_type = -1;  // Only columns have one; groups do not.
  parquet_type type;
};

schema_element read_schema_element(thrift_reader& reader);

}  // namespace maybeset::formats
