#include "layout/sizing.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/number_text.hpp"
#include "base/search.hpp"
#include "maybeset/options.hpp"

namespace maybeset::core {
namespace {

/// How a key's bits are laid out depends on the rate alone. Each line buys a factor of 1,000: a
/// further one would save up to 5% of the memory, and cost far more time.
///
/// Callers' buffers have no header, so these thresholds are their format and must not change.
layer_shape smallest_shape(double error_rate) {
  constexpr double half_lines_from = 0.0221;  // Where four bits a key take less memory than eight.
  layer_shape shape{1, 1, error_rate > half_lines_from ? half_line_words : line_words};
  double reach = 0.9e-3;
  while (error_rate < reach && shape.sections < max_sections) {
    ++shape.sections;
    reach /= 1000;
  }
  return shape;
}

/// A filter's real rate is that of about sqrt(keys) more or fewer keys, by the luck of the hash.
/// Small filters can afford a wider margin than large ones need.
std::uint64_t with_margin(std::uint64_t keys) {
  const double spread = std::sqrt(static_cast<double>(keys));
  return keys + static_cast<std::uint64_t>(std::max(1.5 * spread, std::min(5 * spread + 5, 475.0)));
}

layer_shape search_shape(std::uint64_t keys, double error_rate, unsigned most_sections) {
  layer_shape shape = smallest_shape(error_rate);
  shape.sections = std::min(shape.sections, most_sections);
  const auto too_few = [&](std::uint64_t blocks) {
    return expected_error_rate({blocks, shape.sections, shape.block_words}, with_margin(keys)) >
           error_rate;
  };
  shape.blocks = last_where(std::min(max_blocks, with_margin(keys)), too_few) + 1;
  if (shape.blocks > max_blocks) {
    throw error(error_code::invalid_argument,
                "a filter for " + std::to_string(keys) +
                    " keys would take tens of terabytes; split the keys among several filters");
  }
  return shape;
}

}  // namespace

double chance_of_any(double chance, std::uint64_t trials) {
  double total = 0;
  for (; trials != 0; trials >>= 1) {
    if ((trials & 1) != 0) total += chance * (1 - total);
    chance *= 2 - chance;
  }
  return total;
}

void require_error_rate(double error_rate) {
  if (!(error_rate >= min_error_rate && error_rate <= max_error_rate)) {
    throw error(error_code::invalid_argument,
                "the error rate must be from 1e-15 to 0.5, not " + rate_text(error_rate, true));
  }
}

double expected_error_rate(const layer_shape& shape, std::uint64_t keys) {
  // Inclusion and exclusion over the sets of a key's bits that no other key has hit.
  double section_rate = 0;
  double signed_sets = -1;
  double all_missed = 1;
  for (unsigned size = 1; size <= shape.block_words; ++size) {
    signed_sets *= -static_cast<double>(shape.block_words - size + 1) / size;
    all_missed *= 63.0 / 64;
    section_rate +=
        signed_sets * chance_of_any((1 - all_missed) / static_cast<double>(shape.blocks), keys);
  }
  double rate = 1;
  for (unsigned i = 0; i < shape.sections; ++i) rate *= std::clamp(section_rate, 0.0, 1.0);
  return rate;
}

std::uint64_t keys_at_error_rate(const layer_shape& shape, double error_rate) {
  // With a key for each bit, nearly everything passes.
  return last_where(shape.section_words() * 64, [&](std::uint64_t keys) {
    return expected_error_rate(shape, keys) <= error_rate;
  });
}

layer_shape shape_for_keys(std::uint64_t keys, double error_rate, unsigned most_sections) {
  // Storage engines make thousands of filters of one size, and the search takes microseconds.
  thread_local std::tuple<std::uint64_t, double, unsigned> last_request{0, 0, 0};
  thread_local layer_shape last_shape;
  if (last_request != std::tuple(keys, error_rate, most_sections)) {
    last_shape = search_shape(keys, error_rate, most_sections);
    last_request = {keys, error_rate, most_sections};
  }
  return last_shape;
}

layer_shape shape_for_size(std::uint64_t size_in_bytes, double error_rate) {
  layer_shape shape = smallest_shape(error_rate);
  const std::uint64_t least = shape.size_in_bytes();
  if (size_in_bytes < least || size_in_bytes / least > max_blocks) {
    throw error(error_code::invalid_argument, "at this error rate a filter takes from " +
                                                  std::to_string(least) + " to " +
                                                  std::to_string(least * max_blocks) +
                                                  " bytes, not " + std::to_string(size_in_bytes));
  }
  shape.blocks = size_in_bytes / least;
  return shape;
}

std::uint64_t capacity_of(const layer_shape& shape, double error_rate) {
  const std::uint64_t limit = keys_at_error_rate(shape, error_rate);
  return last_where(limit, [limit](std::uint64_t keys) { return with_margin(keys) <= limit; });
}

double narrow_hash_limit(double error_rate) { return error_rate * collision_share * 0x1p64; }

filter_header new_header(filter_type type, key_hasher hasher, std::uint64_t capacity,
                         double error_rate) {
  require_error_rate(error_rate);
  // The width cannot change later, so it must leave room for any likely growth.
  const double most_keys = std::max(0x1p37, 16 * static_cast<double>(capacity));
  hasher.set_wide(narrow_hash_limit(error_rate) < most_keys);
  return {type, std::move(hasher), capacity, error_rate};
}

}  // namespace maybeset::core
