#include "maybeset/plan.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "layout/growth.hpp"
#include "layout/sizing.hpp"

namespace maybeset {
namespace {

double first_layer_rate(double error_rate) {
  core::require_error_rate(error_rate);
  return core::sizing_rate(core::plan_layer(0, error_rate, 0).error_rate);
}

std::uint64_t keys_that_fit(std::uint64_t size_in_bytes, double error_rate) {
  const double rate = first_layer_rate(error_rate);
  return core::capacity_of(core::shape_for_size(size_in_bytes, rate), rate);
}

}  // namespace

filter_plan plan_size(key_count keys, double error_rate) {
  const core::layer_shape shape = core::shape_for_keys(keys.value, first_layer_rate(error_rate));
  const double hashes = -std::log2(error_rate);
  const double bits = std::ceil(static_cast<double>(keys.value) * hashes / std::numbers::ln2);
  return {.keys = keys.value,
          .error_rate = error_rate,
          .size_in_bytes = shape.size_in_bytes(),
          .lines_per_key = shape.sections,
          .classic_bits = static_cast<std::uint64_t>(bits),
          .classic_hashes = static_cast<unsigned>(std::lround(hashes))};
}

filter_plan plan_keys(std::uint64_t size_in_bytes, double error_rate) {
  return plan_size(keys_that_fit(size_in_bytes, error_rate), error_rate);
}

filter_plan plan_error_rate(key_count keys, std::uint64_t size_in_bytes) {
  // Size does not fall steadily as the rate rises, because the layout changes; so try them all, to
  // two digits.
  for (int exponent = 16; exponent >= 2; --exponent) {
    for (int digits = 10; digits < 100; ++digits) {
      const double rate = digits / std::pow(10.0, exponent);
      if (rate > max_error_rate) break;
      const filter_plan plan = plan_size(keys, rate);
      if (plan.size_in_bytes <= size_in_bytes) return plan;
    }
  }
  throw error(error_code::invalid_argument,
              std::to_string(keys.value) + " keys need at least " +
                  std::to_string(plan_size(keys, max_error_rate).size_in_bytes) +
                  " bytes, even at an error rate of 0.5");
}

}  // namespace maybeset
