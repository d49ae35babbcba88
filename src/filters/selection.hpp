#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "maybeset/core/hash_span.hpp"

namespace maybeset::core {

/// The keys of one chunk that still need work, packed together.
class selection {
 public:
  /// Those whose flag equals `wanted`.
  selection(const hash_span& keys, const bool* flags, bool wanted) : keys_(keys) {
    // No branch on the flags: they are as good as random.
    std::size_t count = 0;
    const std::uint64_t* const low = keys.low;
    for (std::size_t i = 0, size = keys.size; i < size; ++i) {
      low_[count] = low[i];
      index_[count] = static_cast<std::uint16_t>(i);
      count += static_cast<std::size_t>(flags[i] == wanted);
    }
    keys_.low = low_.data();
    keys_.size = count;
    if (keys.high == nullptr) return;
    for (std::size_t i = 0; i < count; ++i) high_[i] = keys.high[index_[i]];
    keys_.high = high_.data();
  }
  selection(const selection&) = delete;
  selection& operator=(const selection&) = delete;

  const hash_span& keys() const { return keys_; }
  /// Where a selected key stood in the chunk.
  std::size_t origin(std::size_t i) const { return index_[i]; }

  /// Copies the first `count` answers, which are for selected keys, to their places in the chunk's.
  void scatter(const bool* answers, std::size_t count, bool* chunk_answers) const {
    for (std::size_t i = 0; i < count; ++i) chunk_answers[index_[i]] = answers[i];
  }

 private:
  hash_span keys_;
  std::array<std::uint64_t, max_chunk> low_;
  std::array<std::uint64_t, max_chunk> high_;
  std::array<std::uint16_t, max_chunk> index_;
};

/// Calls `visit(chunk, index of its first key)` for each run of at most max_chunk keys.
template <class Visit>
void in_chunks(const hash_span& keys, Visit visit) {
  for (std::size_t first = 0; first < keys.size; first += max_chunk) {
    visit(keys.slice(first, std::min(max_chunk, keys.size - first)), first);
  }
}

}  // namespace maybeset::core
