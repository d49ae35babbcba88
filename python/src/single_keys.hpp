#pragma once

// Calls for one key. They are written against CPython itself, because a binding's dispatch would
// cost more than the filter does.

#include <nanobind/nanobind.h>

#include <span>
#include <string_view>

#include "maybeset/core/hash.hpp"
#include "maybeset/keys.hpp"

namespace maybeset::python {

/// The slots of the class that wraps shared_filter: `in`, add and try_add.
const PyType_Slot* single_key_slots();

/// Gives a subclass add and try_add of its own, unless it overrides them. The interpreter has a
/// faster way to call a C method whose class is exactly the object's.
void adopt_single_key_methods(const nanobind::type_object& subclass);

constexpr key_kind kind_of(std::string_view) { return key_kind::text; }
constexpr key_kind kind_of(integer_key) { return key_kind::integer; }

inline core::key_hash hash_of(const core::key_hasher& hasher, std::string_view key) {
  hasher.require(key_kind::text);
  return hasher.of_text(key);
}
inline core::key_hash hash_of(const core::key_hasher& hasher, integer_key key) {
  hasher.require(key_kind::integer);
  return hasher.of_integer(key);
}

}  // namespace maybeset::python
