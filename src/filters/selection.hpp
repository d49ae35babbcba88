#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "maybeset/core/hash_span.hpp"

namespace maybeset::core {

/// The keys of one run that still need work, packed together.
class selection {
 public:
  /// The longest run. At 18 bytes a key it lies on the stack, above a whole chunk's hashes.
  static constexpr std::size_t max_run = 1024;

  /// Those whose flag equals `wanted`.
  selection(const hash_span& keys, const bool* flags, bool wanted) : keys_(keys) {
    std::size_t count = 0;
    const std::uint64_t* const low = keys.low;
    // A branch on each flag would be a guess; this way there is one for 64 of them.
    for (std::size_t first = 0, size = keys.size; first < size; first += 64) {
      std::uint64_t left =
          bits_where(flags + first, std::min<std::size_t>(size - first, 64), wanted);
      for (; left != 0; left &= left - 1, ++count) {
        const std::size_t i = first + static_cast<unsigned>(std::countr_zero(left));
        low_[count] = low[i];
        index_[count] = static_cast<std::uint16_t>(i);
      }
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
  /// Where a selected key stood in the run.
  std::size_t origin(std::size_t i) const { return index_[i]; }

  /// Copies the first `count` answers, which are for selected keys, to their places in the run's.
  void scatter(const bool* answers, std::size_t count, bool* run_answers) const {
    for (std::size_t i = 0; i < count; ++i) run_answers[index_[i]] = answers[i];
  }

 private:
  static std::uint64_t bits_where(const bool* flags, std::size_t count, bool wanted) {
    std::array<std::uint64_t, 8> eights{};
    count == 64 ? std::memcpy(eights.data(), flags, 64) : std::memcpy(eights.data(), flags, count);
    std::uint64_t bits = 0;
    for (unsigned i = 0; i < 8; ++i) bits |= (eights[i] * 0x0102040810204080) >> 56 << (8 * i);
    return (wanted ? bits : ~bits) & (~std::uint64_t{0} >> (64 - count));
  }

  hash_span keys_;
  std::array<std::uint64_t, max_run> low_;
  std::array<std::uint64_t, max_run> high_;
  std::array<std::uint16_t, max_run> index_;
};

/// Calls `visit(run, index of its first key)` for each run of at most selection::max_run keys.
template <class Visit>
void in_runs(const hash_span& keys, Visit visit) {
  for (std::size_t first = 0; first < keys.size; first += selection::max_run) {
    visit(keys.slice(first, std::min(selection::max_run, keys.size - first)), first);
  }
}

}  // namespace maybeset::core
