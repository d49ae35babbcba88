#pragma once

// Which Arrow types hold keys.

#include <string_view>

#include "keys/arrow_abi.hpp"

namespace maybeset::python::arrow {

/// By size, signed before unsigned.
inline constexpr std::string_view integer_formats = "cCsSiIlL";

inline bool is_integer(std::string_view format) {
  return format.size() == 1 && integer_formats.find(format) != std::string_view::npos;
}

/// Throws, naming the type, unless it is integers, strings, binary or nulls, or a dictionary of
/// those. An extension type is none of them, whatever its storage.
void require_keys(const schema& type);

}  // namespace maybeset::python::arrow
