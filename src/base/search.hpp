#pragma once

#include <cstdint>

namespace maybeset::core {

/// The largest number from 1 to `limit` for which `holds`, or 0. Once false, it stays false.
template <class Holds>
std::uint64_t last_where(std::uint64_t limit, Holds holds) {
  std::uint64_t known = 0;
  while (known < limit) {
    const std::uint64_t middle = limit - (limit - known) / 2;
    if (holds(middle)) {
      known = middle;
    } else {
      limit = middle - 1;
    }
  }
  return known;
}

}  // namespace maybeset::core
