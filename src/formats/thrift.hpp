#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/bytes.hpp"

namespace maybeset::formats {

/// Walks Thrift's compact protocol in untrusted bytes. It allocates nothing and nests only so deep;
/// anything that is cut short, or not of the type asked for, throws `damaged`.
///
/// The reader stands on one value, at first a struct. A visitor may read the value that it is
/// called for, once; if it does not, that value is skipped.
class thrift_reader {
 public:
  explicit thrift_reader(byte_span bytes) : rest_(bytes) {}

  /// A struct or a union.
  void fields(const std::function<void(std::int64_t id)>& visit);
  void elements(const std::function<void()>& visit);
  std::int64_t integer();
  bool boolean();
  std::string_view binary();

  byte_span rest() const { return rest_; }

 private:
  enum class type : std::uint8_t {
    none,
    yes,
    no,
    i8,
    i16,
    i32,
    i64,
    real,
    binary,
    list,
    set,
    map,
    structure,
    uuid,
  };

  type take_value(type first, type last);
  void visit_value(type value, const std::function<void()>& visit);
  void visit_element(unsigned code, const std::function<void()>& visit);
  void skip_value();
  void skip_map();
  byte_span take(std::uint64_t size);
  std::uint8_t take_byte();
  std::uint64_t take_varint();
  std::int64_t take_zigzag();

  byte_span rest_;
  type value_ = type::structure;  // `none` once it has been read.
  unsigned depth_ = 0;
};

namespace thrift {
std::string varint(std::uint64_t value);

/// Each of these writes one field of a struct. A struct is given as its fields, joined.
std::string integer(int id, std::uint64_t value);
std::string binary(int id, std::string_view value);
std::string structure(int id, const std::string& fields);
std::string structures(int id, const std::vector<std::string>& list);
}  // namespace thrift

}  // namespace maybeset::formats
