#pragma once

// The counters of a counting filter, in plain scalar code. This is their definition; the kernels
// are tested against it.
//
// A counter is the same bit of five arrays, so one word of each holds 64 counters. The first array
// is an ordinary layer, and says whether the counter is above 0. The others hold the rest of its
// value in binary, from 0 to 15. At 16, where all five bits are set, it sticks.

#include <array>
#include <cstdint>

#include "maybeset/core/layout.hpp"

namespace maybeset::core {

inline constexpr unsigned counter_bits = 4;

struct counter_planes {
  std::uint64_t* present;
  std::array<std::uint64_t*, counter_bits> extra;  // The lowest bit first.

  std::uint64_t stuck(std::uint64_t word) const {
    return extra[0][word] & extra[1][word] & extra[2][word] & extra[3][word];
  }

  /// Adds 1 to the counters of one word that `mask` picks.
  void increment(std::uint64_t word, std::uint64_t mask) const {
    std::uint64_t carry = mask & present[word] & ~stuck(word);
    present[word] |= mask;
    for (std::uint64_t* const plane : extra) {
      plane[word] ^= carry;
      carry &= ~plane[word];
    }
  }

  /// Takes 1 from them, unless they are 0 or stuck.
  void decrement(std::uint64_t word, std::uint64_t mask) const {
    const std::uint64_t above_one =
        extra[0][word] | extra[1][word] | extra[2][word] | extra[3][word];
    std::uint64_t borrow = mask & above_one & ~stuck(word);
    present[word] &= ~mask | above_one;
    for (std::uint64_t* const plane : extra) {
      plane[word] ^= borrow;
      borrow &= plane[word];
    }
  }
};

}  // namespace maybeset::core
