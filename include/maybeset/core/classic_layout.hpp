#pragma once

// From a hash to its positions in a classic filter. This is part of the file format.

#include <cstdint>

#include "maybeset/core/layout.hpp"

namespace maybeset::core {

inline constexpr std::uint64_t max_classic_bits = std::uint64_t{1} << 56;
inline constexpr unsigned max_classic_hashes = 255;
inline constexpr std::uint32_t probe_multiplier = 0xf691b575;

/// Each key runs a linear congruential generator with a start and an increment of its own.
///
/// Double hashing would not do: two keys whose start and step are merely close share all their
/// positions, so its rate levels off. The multiplier drives close values apart at every probe.
struct classic_shape {
  std::uint64_t bits = 1;
  unsigned hashes = 1;

  struct cursor {
    std::uint64_t state;
    std::uint64_t increment;
  };

  static constexpr cursor start(key_hash key) { return {place_of(key.low), key.low + key.high}; }
  constexpr unsigned probes() const { return hashes; }
  constexpr std::uint64_t next(cursor& at) const {
    const std::uint64_t position = scale(at.state, bits);
    at.state = at.state * probe_multiplier + at.increment;
    return position;
  }

  std::uint64_t words() const { return (bits + 63) / 64; }
  bool operator==(const classic_shape&) const = default;
};

}  // namespace maybeset::core
