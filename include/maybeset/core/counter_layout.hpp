#pragma once

// The counters of a counting filter, in plain scalar code. This is their definition; the kernels
// are tested against it.
//
// A counter is the same bit of five arrays, so one word of each holds 64 counters. The first array
// is an ordinary layer, and says whether the counter is above 0. The others hold the rest of its
// value in binary, from 0 to 15. At 16, where all five bits are set, it sticks.

#include <array>
#include <cstdint>

namespace maybeset::core {

inline constexpr unsigned counter_bits = 4;

/// 64 counters.
struct counter_word {
  std::uint64_t present;
  std::array<std::uint64_t, counter_bits> extra;  // The lowest bit first.

  constexpr std::uint64_t stuck() const { return extra[0] & extra[1] & extra[2] & extra[3]; }
  constexpr std::uint64_t above_one() const { return extra[0] | extra[1] | extra[2] | extra[3]; }
};

/// Each pair of counters added, up to 16. Adding {mask} increments the counters that it picks.
constexpr counter_word sum_of(const counter_word& a, const counter_word& b) {
  counter_word sum{a.present | b.present, {}};
  std::uint64_t carry = a.present & b.present;
  for (unsigned i = 0; i < counter_bits; ++i) {
    const std::uint64_t differ = a.extra[i] ^ b.extra[i];
    sum.extra[i] = differ ^ carry;
    carry = (a.extra[i] & b.extra[i]) | (differ & carry);
  }
  for (std::uint64_t& plane : sum.extra) plane |= carry;
  return sum;
}

/// The counters that `mask` picks less 1, unless they are 0 or stuck.
constexpr counter_word decremented(counter_word counters, std::uint64_t mask) {
  std::uint64_t borrow = mask & counters.above_one() & ~counters.stuck();
  counters.present &= ~mask | counters.above_one();
  for (std::uint64_t& plane : counters.extra) {
    plane ^= borrow;
    borrow &= plane;
  }
  return counters;
}

/// The smaller of each pair of counters.
constexpr counter_word smaller_of(const counter_word& a, const counter_word& b) {
  std::uint64_t a_is_less = 0;
  for (unsigned i = 0; i < counter_bits; ++i) {
    const std::uint64_t differ = a.extra[i] ^ b.extra[i];
    a_is_less = (differ & b.extra[i]) | (~differ & a_is_less);
  }
  counter_word smaller{a.present & b.present, {}};
  for (unsigned i = 0; i < counter_bits; ++i) {
    smaller.extra[i] = (a_is_less & a.extra[i]) | (~a_is_less & b.extra[i]);
  }
  return smaller;
}

/// The five arrays.
struct counter_planes {
  std::uint64_t* present;
  std::array<std::uint64_t*, counter_bits> extra;

  counter_word load(std::uint64_t word) const {
    return {present[word], {extra[0][word], extra[1][word], extra[2][word], extra[3][word]}};
  }
  void store(std::uint64_t word, const counter_word& counters) const {
    present[word] = counters.present;
    for (unsigned i = 0; i < counter_bits; ++i) extra[i][word] = counters.extra[i];
  }
};

}  // namespace maybeset::core
