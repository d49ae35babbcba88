#include "maybeset/core/rate_gauge.hpp"

#include <bit>
#include <cmath>
#include <optional>

namespace maybeset::core {
namespace {

std::uint64_t passing_in_block(const layer& bits, std::uint64_t first_word,
                               std::optional<std::uint64_t> added_pattern = {}) {
  const std::uint64_t* const block = bits.memory().unchecked_words() + first_word;
  std::uint64_t product = 1;
  for (unsigned word = 0; word < bits.shape().block_words; ++word) {
    const std::uint64_t added = added_pattern ? bit_in_word(*added_pattern, word) : 0;
    product *= static_cast<unsigned>(std::popcount(block[word] | added));
  }
  return product;
}

/// Calls `visit(section, index of the block's first word, pattern)` for each of a key's blocks.
template <class Visit>
void for_each_section(const layer& bits, key_hash key, Visit visit) {
  unsigned section = 0;
  for_each_block(bits.shape(), key, [&](std::uint64_t first_word, std::uint64_t pattern) {
    visit(section++, first_word, pattern);
    return true;
  });
}

}  // namespace

rate_gauge::rate_gauge(const layer& bits) {
  const layer_shape& shape = bits.shape();
  const std::uint64_t words = bits.memory().words().size();
  for (std::uint64_t word = 0; word < words; word += shape.block_words) {
    passing_[word / shape.section_words()] += passing_in_block(bits, word);
  }
}

double rate_gauge::rate(const layer_shape& shape) const {
  const double all =
      std::ldexp(static_cast<double>(shape.blocks), 6 * static_cast<int>(shape.block_words));
  double product = 1;
  for (unsigned section = 0; section < shape.sections; ++section) {
    product *= static_cast<double>(passing_[section]) / all;
  }
  return product;
}

void rate_gauge::leave_out(const layer& bits, key_hash key) {
  for_each_section(bits, key, [&](unsigned section, std::uint64_t first_word, std::uint64_t) {
    passing_[section] -= passing_in_block(bits, first_word);
  });
}

void rate_gauge::take_in(const layer& bits, key_hash key) {
  for_each_section(bits, key, [&](unsigned section, std::uint64_t first_word, std::uint64_t) {
    passing_[section] += passing_in_block(bits, first_word);
  });
}

rate_gauge rate_gauge::with(const layer& bits, key_hash key) const {
  rate_gauge next = *this;
  for_each_section(bits, key, [&](unsigned section, std::uint64_t first, std::uint64_t pattern) {
    next.passing_[section] +=
        passing_in_block(bits, first, pattern) - passing_in_block(bits, first);
  });
  return next;
}

}  // namespace maybeset::core
