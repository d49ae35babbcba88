#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "maybeset/keys.hpp"

namespace maybeset::python {

/// Calls `visit` with a zero of the integer type that has this size in bytes.
template <class Visit>
auto visit_integer_type(std::size_t size, bool is_signed, Visit visit) {
  switch (size) {
    case 1:
      return is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
    case 2:
      return is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
    case 4:
      return is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
    default:
      return is_signed ? visit(std::int64_t{}) : visit(std::uint64_t{});
  }
}

/// Element `index` of an array that need not be aligned.
template <class T>
T element(const void* array, std::size_t index = 0) {
  T value;
  std::memcpy(&value, static_cast<const char*>(array) + index * sizeof(T), sizeof(T));
  return value;
}

/// Integers that lie side by side in the machine's byte order.
template <class T>
key_batch packed_integers(const char* first, std::size_t count) {
  if constexpr (sizeof(T) == 8) {
    if (reinterpret_cast<std::uintptr_t>(first) % 8 == 0) {
      return std::span(reinterpret_cast<const T*>(first), count);
    }
  }
  return key_batch::of_integers(count, [first](std::size_t i) { return element<T>(first, i); });
}

}  // namespace maybeset::python
