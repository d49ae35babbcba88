#include "layout/classic_sizing.hpp"

#include <algorithm>
#include <cmath>

namespace maybeset::core {
namespace {

/// The textbook's 1 - e^(-kn/m), without its approximation: 1 - (1 - 1/m)^(kn). The squaring works
/// on the complement, because 1 - 1/m loses its digits when m is large.
double expected_fill(double bits, std::uint64_t probes) {
  double fill = 0;
  for (double hit = 1 / bits; probes != 0; probes /= 2, hit *= 2 - hit) {
    if (probes % 2 != 0) fill += hit * (1 - fill);
  }
  return fill;
}

/// The mean plus four standard deviations. The mean alone breaks the rate of half of all filters,
/// and that of a tiny one several times over.
double unlucky_set_bits(const classic_shape& shape, std::uint64_t keys) {
  const auto bits = static_cast<double>(shape.bits);
  const auto probes = static_cast<double>(keys * shape.hashes);
  const double fill = expected_fill(bits, keys * shape.hashes);
  const double variance = (1 - fill) * (bits * fill - probes * (1 - fill));
  return std::min({bits * fill + 4 * std::sqrt(std::max(variance, 0.0)), probes, bits});
}

classic_shape smallest_with(unsigned hashes, std::uint64_t keys, double error_rate) {
  std::uint64_t too_few = 0;
  std::uint64_t enough = 256 * keys;
  while (enough - too_few > 1) {
    const classic_shape shape{too_few + (enough - too_few) / 2, hashes};
    const bool holds = classic_error_rate(shape, unlucky_set_bits(shape, keys)) <= error_rate;
    (holds ? enough : too_few) = shape.bits;
  }
  return {enough, hashes};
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
