#include "formats/thrift.hpp"

#include <utility>

namespace maybeset::formats {
namespace {

/// Parquet's own structures nest less than ten deep.
constexpr unsigned max_depth = 32;

[[noreturn]] void throw_malformed() { throw_damaged("its metadata is cut short or malformed"); }

void ignore() {}

/// The long form, which does not depend on the field before.
std::string head(int id, char type) { return type + thrift::varint(2 * id); }

}  // namespace

std::string thrift::varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string thrift::integer(int id, std::uint64_t value) { return head(id, 6) + varint(2 * value); }

std::string thrift::binary(int id, std::string_view value) {
  return (head(id, 8) + varint(value.size())).append(value);
}

std::string thrift::structure(int id, const std::string& fields) {
  return head(id, 12) + fields + '\0';
}

std::string thrift::structures(int id, const std::vector<std::string>& list) {
  std::string bytes = head(id, 9) + '\xfc' + varint(list.size());
  for (const std::string& fields : list) bytes.append(fields).push_back('\0');
  return bytes;
}

// NOLINTBEGIN(misc-no-recursion): visit_value bounds the depth.

void thrift_reader::fields(const std::function<void(std::int64_t)>& visit) {
  take_value(type::structure, type::structure);
  std::int16_t id = 0;
  for (unsigned head = take_byte(); head != 0; head = take_byte()) {
    id = static_cast<std::int16_t>(head >> 4 != 0 ? id + (head >> 4) : take_zigzag());
    visit_value(static_cast<type>(head & 15), [&] { visit(id); });
  }
}

void thrift_reader::elements(const std::function<void()>& visit) {
  take_value(type::list, type::set);
  const unsigned head = take_byte();
  // Every element takes a byte at least, so a false count soon runs out of them.
  for (std::uint64_t left = head >> 4 == 15 ? take_varint() : head >> 4; left != 0; --left) {
    visit_element(head & 15, visit);
  }
}

void thrift_reader::visit_value(type value, const std::function<void()>& visit) {
  if (value == type::none || value > type::uuid || ++depth_ > max_depth) throw_malformed();
  value_ = value;
  visit();
  skip_value();
  --depth_;
}

/// Outside a field's header, a boolean is a byte.
void thrift_reader::visit_element(unsigned code, const std::function<void()>& visit) {
  const auto value = static_cast<type>(code);
  visit_value(value == type::yes || value == type::no ? type::i8 : value, visit);
}

void thrift_reader::skip_value() {
  switch (value_) {
    case type::none:
    case type::yes:
    case type::no:
      break;
    case type::i8:
    case type::i16:
    case type::i32:
    case type::i64:
      integer();
      break;
    case type::real:
      take(8);
      break;
    case type::uuid:
      take(16);
      break;
    case type::binary:
      binary();
      break;
    case type::list:
    case type::set:
      elements(ignore);
      break;
    case type::map:
      skip_map();
      break;
    case type::structure:
      fields([](std::int64_t) {});
      break;
  }
  value_ = type::none;
}

void thrift_reader::skip_map() {
  std::uint64_t left = take_varint();
  const unsigned types = left != 0 ? take_byte() : 0;
  for (; left != 0; --left) {
    visit_element(types >> 4, ignore);
    visit_element(types & 15, ignore);
  }
}

// NOLINTEND(misc-no-recursion)

std::int64_t thrift_reader::integer() {
  return take_value(type::i8, type::i64) == type::i8 ? static_cast<std::int8_t>(take_byte())
                                                     : take_zigzag();
}

bool thrift_reader::boolean() { return take_value(type::yes, type::no) == type::yes; }

std::string_view thrift_reader::binary() {
  take_value(type::binary, type::binary);
  return as_text(take(take_varint()));
}

thrift_reader::type thrift_reader::take_value(type first, type last) {
  if (value_ < first || value_ > last) throw_malformed();
  return std::exchange(value_, type::none);
}

byte_span thrift_reader::take(std::uint64_t size) {
  if (size > rest_.size()) throw_malformed();
  return std::exchange(rest_, rest_.subspan(size)).first(size);
}

std::uint8_t thrift_reader::take_byte() { return std::to_integer<std::uint8_t>(take(1)[0]); }

std::uint64_t thrift_reader::take_varint() {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint64_t byte = take_byte();
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  throw_malformed();
}

std::int64_t thrift_reader::take_zigzag() {
  const std::uint64_t value = take_varint();
  return static_cast<std::int64_t>((value >> 1) ^ -(value & 1));
}

}  // namespace maybeset::formats
