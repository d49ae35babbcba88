#pragma once

// From one Python object to a key.

#include <nanobind/nanobind.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "maybeset/keys.hpp"

namespace maybeset::python {

struct null_key {};

/// The str, bytes, int or None that an object stands for. Throws if it is no key.
nanobind::object plain_key(nanobind::handle object);

std::string_view encoded_text(PyObject* text);
/// For an int of -2^63 or less, or past 2^64 - 1. Only the first is a key; the others throw.
integer_key large_integer(PyObject* number);

[[gnu::always_inline]] inline std::string_view text_of(PyObject* text) {
  if (!PyUnicode_IS_COMPACT_ASCII(text)) return encoded_text(text);
  return {reinterpret_cast<const char*>(reinterpret_cast<PyASCIIObject*>(text) + 1),
          static_cast<std::size_t>(reinterpret_cast<PyASCIIObject*>(text)->length)};
}

inline std::string_view bytes_of(PyObject* bytes) {
  return {PyBytes_AS_STRING(bytes), static_cast<std::size_t>(PyBytes_GET_SIZE(bytes))};
}

/// Reads the digits itself: CPython's call would take as long as all the rest of a lookup.
[[gnu::always_inline]] inline integer_key integer_of(PyObject* number) {
  const auto* object = reinterpret_cast<PyLongObject*>(number);
#if PY_VERSION_HEX >= 0x030c0000
  const digit* digits = object->long_value.ob_digit;
  const std::size_t count = object->long_value.lv_tag >> _PyLong_NON_SIZE_BITS;
  const bool negative = (object->long_value.lv_tag & _PyLong_SIGN_MASK) == 2;
#else
  const digit* digits = object->ob_digit;
  const auto count = static_cast<std::size_t>(std::abs(Py_SIZE(number)));
  const bool negative = Py_SIZE(number) < 0;
#endif
  static_assert(PyLong_SHIFT == 30);
  if (count - 1 > 2) [[unlikely]] {
    return count == 0 ? 0 : large_integer(number);
  }
  // Without branches, since lengths and signs come in any order. Each index stays below `count`.
  const std::uint64_t middle = digits[count / 2] & -static_cast<digit>(count / 2);
  const std::uint64_t top = digits[count - 1] & -static_cast<digit>(count == 3);
  const std::uint64_t magnitude = digits[0] | middle << 30 | top << 60;
  if (top > (negative ? 7 : 15)) [[unlikely]] {
    return large_integer(number);
  }
  const std::uint64_t sign = -static_cast<std::uint64_t>(negative);
  integer_key key((magnitude ^ sign) - sign);
  key.above_int64 = top > 7;
  return key;
}

/// Calls `visit(key, its object)` with a std::string_view, an integer_key or a null_key. Text stays
/// valid for as long as that object lives.
template <class Visit>
auto visit_key(nanobind::handle object, Visit visit) {
  const nanobind::object owner = plain_key(object);
  PyObject* plain = owner.ptr();
  if (PyUnicode_Check(plain)) return visit(text_of(plain), plain);
  if (PyLong_Check(plain)) return visit(integer_of(plain), plain);
  if (PyBytes_Check(plain)) return visit(bytes_of(plain), plain);
  return visit(null_key{}, plain);
}

}  // namespace maybeset::python
