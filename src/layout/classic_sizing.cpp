#include "layout/classic_sizing.hpp"

#include <algorithm>
#include <cmath>

#include "base/search.hpp"
#include "layout/sizing.hpp"

namespace maybeset::core {
namespace {

/// The mean plus four standard deviations. The mean alone breaks the rate of half of all filters,
/// and that of a tiny one several times over.
double unlucky_set_bits(const classic_shape& shape, std::uint64_t keys) {
  const auto bits = static_cast<double>(shape.bits);
  const auto probes = static_cast<double>(keys * shape.hashes);
  // The textbook's 1 - e^(-kn/m), without its approximation.
  const double fill = chance_of_any(1 / bits, keys * shape.hashes);
  const double variance = (1 - fill) * (bits * fill - probes * (1 - fill));
  return std::min({bits * fill + 4 * std::sqrt(std::max(variance, 0.0)), probes, bits});
}

classic_shape smallest_with(unsigned hashes, std::uint64_t keys, double error_rate) {
  const auto too_few = [&](std::uint64_t bits) {
    const classic_shape shape{bits, hashes};
    return classic_error_rate(shape, unlucky_set_bits(shape, keys)) > error_rate;
  };
  return {last_where(256 * keys - 1, too_few) + 1, hashes};
}

}  // namespace

double classic_error_rate(const classic_shape& shape, double set_bits) {
  const double fill = set_bits / static_cast<double>(shape.bits);
  double rate = 1;
  for (unsigned i = 0; i < shape.hashes; ++i) rate *= fill;
  return rate;
}

classic_shape classic_shape_for_keys(std::uint64_t keys, double error_rate) {
  keys = std::max<std::uint64_t>(keys, 1);
  // The best k is log2(1/p), rounded one way or the other.
  const auto rounded_up = static_cast<unsigned>(-std::ilogb(error_rate));
  const classic_shape more = smallest_with(rounded_up, keys, error_rate);
  const classic_shape fewer = smallest_with(std::max(rounded_up - 1, 1U), keys, error_rate);
  return more.bits < fewer.bits ? more : fewer;
}

}  // namespace maybeset::core
