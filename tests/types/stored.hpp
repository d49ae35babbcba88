#pragma once

#include <functional>
#include <vector>

#include "maybeset/core/stored_filter.hpp"

namespace maybeset::test {

inline core::stored_filter stored_from(const std::vector<std::byte>& file) {
  return core::read_stored({file, nullptr}, core::open_mode::copy, {});
}

using lie = std::function<void(core::stored_filter&)>;

/// The file with some fields changed, and checksums that agree with them.
inline std::vector<std::byte> with_lie(const std::vector<std::byte>& file, const lie& change) {
  core::stored_filter stored = stored_from(file);
  change(stored);
  std::vector<core::array_view> arrays;
  arrays.reserve(stored.arrays.size());
  for (const auto& array : stored.arrays) arrays.push_back({array.header, array.memory.words()});
  std::vector<std::byte> result;
  core::write_stored(stored.header, arrays, [&](std::span<const std::byte> piece) {
    result.insert(result.end(), piece.begin(), piece.end());
  });
  return result;
}

}  // namespace maybeset::test
