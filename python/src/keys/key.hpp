#pragma once

// From one Python object to a key.

#include <nanobind/nanobind.h>

#include <cstddef>
#include <string_view>

#include "maybeset/keys.hpp"

namespace maybeset::python {

struct null_key {};

/// The bytes, int or None that an object other than str stands for. Throws if it is no key.
nanobind::object plain_key(nanobind::handle object);

std::string_view encoded_text(PyObject* text);
/// For an int that does not fit 64 signed bits.
integer_key large_integer(PyObject* number);

[[gnu::always_inline]] inline std::string_view text_of(PyObject* text) {
  if (!PyUnicode_IS_COMPACT_ASCII(text)) return encoded_text(text);
  return {reinterpret_cast<const char*>(reinterpret_cast<PyASCIIObject*>(text) + 1),
          static_cast<std::size_t>(reinterpret_cast<PyASCIIObject*>(text)->length)};
}

[[gnu::always_inline]] inline integer_key integer_of(PyObject* number) {
  int overflow = 0;
  const long long value = PyLong_AsLongLongAndOverflow(number, &overflow);
  return overflow == 0 ? integer_key(value) : large_integer(number);
}

template <class Visit>
[[gnu::noinline]] auto visit_rare_key(PyObject* object, Visit& visit) {
  const nanobind::object plain = plain_key(object);
  if (plain.is_none()) return visit(null_key{});
  if (PyLong_Check(plain.ptr())) return visit(integer_of(plain.ptr()));
  return visit(std::string_view(PyBytes_AS_STRING(plain.ptr()), PyBytes_GET_SIZE(plain.ptr())));
}

/// Calls `visit` with a std::string_view, an integer_key or a null_key. Text stays valid for as
/// long as the call and the object last.
template <class Visit>
[[gnu::always_inline]] inline auto visit_key(PyObject* object, Visit&& visit) {
  if (PyUnicode_Check(object)) return visit(text_of(object));
  if (PyLong_Check(object)) return visit(integer_of(object));
  return visit_rare_key(object, visit);
}

}  // namespace maybeset::python
