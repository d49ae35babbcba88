#pragma once

#include <cstdint>

#include "maybeset/options.hpp"

namespace maybeset {

/// The size of a `filter` before it grows, beside the textbook figures for the same job.
struct filter_plan {
  std::uint64_t keys = 0;
  double error_rate = 0;
  std::uint64_t size_in_bytes = 0;
  unsigned lines_per_key = 0;  // Cache lines that an insert touches.
  std::uint64_t classic_bits = 0;
  unsigned classic_hashes = 0;
};

/// Any two of keys, rate and size give the third. None of these allocates the filter.
filter_plan plan_size(key_count keys, double error_rate);
filter_plan plan_keys(std::uint64_t size_in_bytes, double error_rate);
filter_plan plan_error_rate(key_count keys, std::uint64_t size_in_bytes);

}  // namespace maybeset
