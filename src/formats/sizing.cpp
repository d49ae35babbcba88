#include "formats/sizing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace maybeset::formats {
namespace {

/// Unlucky keys fill a filter more than usual: allow for so many standard deviations.
constexpr double bad_luck = 3;
/// The share of the rate that the models may spend; the rest covers what they leave out.
constexpr double modelled_share = 0.98;

double unlucky_fill(double keys, double bits, double hashes, double deviations) {
  const double load = keys * hashes / bits;
  const double empty = std::exp(-load);
  const double deviation = std::sqrt(std::max(0.0, empty * (1 - (1 + load) * empty)) / bits);
  return std::min({1 - empty + deviations * deviation, load, 1.0});
}

double classic_rate(double keys, double bits, double hashes, probing probes) {
  const double fill = unlucky_fill(keys, bits, hashes, bad_luck);
  const double rate = std::pow(fill, hashes) + keys * 0x1p-64;
  if (probes == probing::independent || hashes == 1) return rate;
  // A step that comes back to the start tests one or two bits only, and a key with a member's step
  // runs along that member's bits.
  return rate + 2 * fill / bits + 8 * keys / (bits * bits);
}

double split_block_rate(double keys, double blocks) {
  const double load = keys / blocks;
  if (load > 256) return 1;
  // A block's load is Poisson. In a word of it, two given bits are both set with chance `both`.
  double mean = 0;
  double mean_square = 0;
  double chance = std::exp(-load);
  for (int held = 1; held < 512; ++held) {
    chance *= load / held;
    const double one = 1 - std::pow(31.0 / 32, held);
    const double both = 2 * one - 1 + std::pow(30.0 / 32, held);
    mean += chance * std::pow(one, 8);
    mean_square += chance * std::pow((one + 31 * both) / 32, 8);
  }
  // All eight bits come from 32 bits of the hash, so equal and nearby values collide.
  const double collisions = load * 0x1p-30;
  const double deviation = std::sqrt(std::max(0.0, mean_square - mean * mean) / blocks);
  return mean + bad_luck * deviation + collisions;
}

}  // namespace

std::optional<classic_size> classic_size_for(rate_promise promise, probing probes,
                                             std::uint64_t max_bits) {
  std::optional<classic_size> best;
  const auto implying = static_cast<std::uint64_t>(std::lround(-std::log2(promise.error_rate)));
  for (std::uint64_t hashes = 1; hashes <= 64; ++hashes) {
    if (probes == probing::double_hashing && hashes != implying) continue;
    const auto holds = [&](std::uint64_t bits) {
      return classic_rate(static_cast<double>(promise.capacity), static_cast<double>(bits),
                          static_cast<double>(hashes),
                          probes) <= promise.error_rate * modelled_share;
    };
    std::uint64_t enough = best ? best->bits - 1 : max_bits;
    if (enough == 0 || !holds(enough)) continue;
    for (std::uint64_t too_few = 0; enough - too_few > 1;) {
      const std::uint64_t middle = too_few + (enough - too_few) / 2;
      (holds(middle) ? enough : too_few) = middle;
    }
    best = {enough, hashes};
  }
  return best;
}

double rate_implied_by(classic_size size) {
  const auto bits = static_cast<double>(size.bits);
  const auto hashes = static_cast<double>(size.hashes);
  // The bits were rounded down, and the hashes may have been rounded up by a half.
  const double capacity =
      std::max(1.0, std::floor((bits + 1) * std::numbers::ln2 / (hashes - 0.5)));
  // The last key is taken only if there is room for all its bits.
  const double fill =
      unlucky_fill(capacity - 1, bits, hashes, bad_luck + 1) + (hashes + 0.5) / bits;
  // A rate of 0 would set no limit.
  return std::clamp(std::pow(fill, hashes), std::numeric_limits<double>::min(), 1.0);
}

std::optional<std::uint64_t> split_blocks_for(rate_promise promise, std::uint64_t max_blocks) {
  for (std::uint64_t blocks = 1; blocks <= max_blocks; blocks *= 2) {
    const double rate =
        split_block_rate(static_cast<double>(promise.capacity), static_cast<double>(blocks));
    if (rate <= promise.error_rate * modelled_share) return blocks;
  }
  return std::nullopt;
}

}  // namespace maybeset::formats
