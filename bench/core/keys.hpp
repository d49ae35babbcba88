#pragma once

// Keys are made from their number, and different numbers give different keys.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace maybeset::bench {

enum class text_style {
  words,   // 5 to 14 bytes
  uuids,   // 36
  urls,    // 20 to 110
  filler,  // 8 raw bytes: quick to make, where only the count matters
};

struct integer_keys {
  integer_keys(std::span<const std::uint64_t> numbers, text_style unused);
  std::vector<std::uint64_t> keys;
};

/// Packed end to end, as in a column or a file.
struct text_keys {
  text_keys(std::span<const std::uint64_t> numbers, text_style style);
  std::vector<char> bytes;
  std::vector<std::string_view> keys;
};

std::vector<std::uint64_t> numbers_from(std::uint64_t first, std::size_t count);
/// Half are below `members` and the rest at least `absent_from`, in random order.
std::vector<std::uint64_t> question_numbers(std::size_t count, std::uint64_t members,
                                            std::uint64_t absent_from);

}  // namespace maybeset::bench
