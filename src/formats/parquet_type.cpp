// The numbers here are those of parquet.thrift.

#include "formats/parquet_type.hpp"

#include <array>

namespace maybeset::formats {
namespace {

using family = parquet_type::family;

enum class physical : std::int64_t { boolean, int32, int64, int96, float32, float64, bytes, fixed };

/// The members of the LogicalType union.
enum class logical : std::int64_t {
  unknown = -1,
  none = 0,
  string = 1,
  enumeration = 4,
  decimal = 5,
  date = 6,
  time = 7,
  timestamp = 8,
  integer = 10,
  json = 12,
  uuid = 14,
  float16 = 15,
};

struct annotation {
  logical meaning = logical::none;
  std::int64_t scale = 0;
  std::int64_t precision = 0;
  std::int64_t bits = 0;
  bool is_signed = true;
};

constexpr std::int64_t max_decimal_bytes = 64;

annotation read_logical_type(thrift_reader& reader) {
  annotation note{logical::unknown};
  reader.fields([&](std::int64_t member) {
    note.meaning = member > 0 ? static_cast<logical>(member) : logical::unknown;
    reader.fields([&](std::int64_t field) {
      if (note.meaning == logical::decimal && field == 1) note.scale = reader.integer();
      if (note.meaning == logical::decimal && field == 2) note.precision = reader.integer();
      if (note.meaning == logical::integer && field == 1) note.bits = reader.integer();
      if (note.meaning == logical::integer && field == 2) note.is_signed = reader.boolean();
    });
  });
  return note;
}

/// The older annotation, which some writers still give alone.
void apply_converted_type(std::int64_t code, annotation& note) {
  using enum logical;
  constexpr std::array meanings{string,    unknown, unknown, unknown, enumeration,
                                decimal,   date,    time,    time,    timestamp,
                                timestamp, integer, integer, integer, integer,
                                integer,   integer, integer, integer, json};
  note.meaning = code >= 0 && code < std::ssize(meanings) ? meanings[code] : unknown;
  if (note.meaning != integer) return;
  constexpr std::int64_t first_unsigned = 11;
  note.bits = 8 << ((code - first_unsigned) % 4);
  note.is_signed = code >= first_unsigned + 4;
}

parquet_type unannotated_type(physical stored, std::int64_t length) {
  switch (stored) {
    case physical::boolean:
      return {family::unsupported, "boolean"};
    case physical::int32:
      return {family::integer, "int32", 4};
    case physical::int64:
      return {family::integer, "int64", 8};
    case physical::int96:
      return {family::opaque, "int96"};
    case physical::float32:
      return {family::real, "float", 4};
    case physical::float64:
      return {family::real, "double", 8};
    case physical::bytes:
      return {family::binary, "binary"};
    case physical::fixed:
      return {family::binary, "binary(" + std::to_string(length) + ")"};
  }
  return {family::unsupported, "unknown"};
}

parquet_type type_of(physical stored, std::int64_t length, const annotation& note) {
  parquet_type type = unannotated_type(stored, length);
  const bool is_integer = type.values == family::integer;
  // An annotation that we do not know, or that does not suit the stored type, is never guessed at.
  const auto annotated = [&](bool suits, family values, std::string name) {
    const bool is_bytes = stored == physical::bytes || stored == physical::fixed;
    type.values = suits ? values : is_bytes ? family::opaque : family::unsupported;
    type.name = std::move(name);
    return type;
  };
  switch (note.meaning) {
    case logical::none:
      return type;
    case logical::string:
    case logical::enumeration:
    case logical::json:
      return annotated(stored == physical::bytes, family::text, "string");
    case logical::integer:
      type.is_signed = note.is_signed;
      return annotated(is_integer, family::integer,
                       (note.is_signed ? "int" : "uint") + std::to_string(note.bits));
    case logical::date:
      return annotated(stored == physical::int32, family::date, "date");
    case logical::uuid:
      return annotated(stored == physical::fixed && length == 16, family::uuid, "uuid");
    case logical::decimal:
      // In a byte array of any length, writers are free to pad the number.
      type.is_big_endian = stored == physical::fixed && length >= 1 && length <= max_decimal_bytes;
      if (type.is_big_endian) type.width = static_cast<unsigned>(length);
      type.scale = note.scale;
      return annotated(
          (is_integer || type.is_big_endian) && note.scale >= 0 && note.scale <= INT32_MAX,
          family::decimal,
          "decimal(" + std::to_string(note.precision) + "," + std::to_string(note.scale) + ")");
    case logical::time:
      return annotated(false, {}, "time");
    case logical::timestamp:
      return annotated(false, {}, "timestamp");
    case logical::float16:
      return annotated(false, {}, "float16");
    default:
      return annotated(false, {}, "annotated " + type.name);
  }
}

}  // namespace

schema_element read_schema_element(thrift_reader& reader) {
  schema_element element;
  std::int64_t length = 0;
  annotation old_note;
  annotation new_note;
  reader.fields([&](std::int64_t field) {
    if (field == 1) element.physical_type = reader.integer();
    if (field == 2) length = reader.integer();
    if (field == 4) element.name = reader.binary();
    if (field == 5) element.children = reader.integer();
    if (field == 6) apply_converted_type(reader.integer(), old_note);
    if (field == 7) old_note.scale = reader.integer();
    if (field == 8) old_note.precision = reader.integer();
    if (field == 10) new_note = read_logical_type(reader);
  });
  element.type = type_of(static_cast<physical>(element.physical_type), length,
                         new_note.meaning != logical::none ? new_note : old_note);
  return element;
}

}  // namespace maybeset::formats
