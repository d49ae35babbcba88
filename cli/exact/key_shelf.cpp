#include "exact/key_shelf.hpp"

#include <algorithm>
#include <cstring>

#include "input/text.hpp"
#include "system/descriptor.hpp"

namespace maybeset::cli {

std::string_view key_shelf::operator()(std::string_view key, std::string_view record) {
  if (lies_in(record, key)) return key;
  if (const void* found = ::memmem(record.data(), record.size(), key.data(), key.size())) {
    return {static_cast<const char*>(found), key.size()};
  }

  if (room_.size() < key.size()) {
    // From 1 MiB, doubling up to 256 MiB.
    const std::size_t usual = std::size_t{1} << std::min<std::size_t>(20 + files_.size(), 28);
    const std::size_t size = std::max(usual, key.size());
    files_.push_back(temporary_file().allocate(size));
    room_ = {files_.back().get(), size};
  }
  const std::string_view copy(room_.data(), key.copy(room_.data(), key.size()));
  room_ = room_.subspan(key.size());
  return copy;
}

}  // namespace maybeset::cli
