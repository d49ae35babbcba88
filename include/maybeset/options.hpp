#pragma once

#include <concepts>
#include <cstdint>

#include "maybeset/error.hpp"

namespace maybeset {

inline constexpr double default_error_rate = 0.01;
inline constexpr double min_error_rate = 1e-15;
inline constexpr double max_error_rate = 0.5;

/// The most threads that a batch call may use. Small batches use fewer.
struct threads {
  unsigned count = 1;

  /// One for each core that this process may run on.
  static threads all();
};

/// Changes every hash. It is stored in the file; filters merge only with the same seed.
struct seed {
  std::uint64_t value = 0;
};

/// A number of keys. It takes `5e6` as well as integers, and refuses -1 where a cast would not.
struct key_count {
  static constexpr std::uint64_t max = std::uint64_t{1} << 48;

  template <class Number>
  requires std::integral<Number> || std::floating_point<Number> key_count(
      Number keys) {  // NOLINT(google-explicit-constructor)
    const auto wanted = static_cast<double>(keys);
    if (!(wanted >= 0 && wanted <= static_cast<double>(max))) {
      throw error(error_code::invalid_argument, "the number of keys must be from 0 to 2^48");
    }
    if (wanted > 0 && wanted < 1) {
      throw error(error_code::invalid_argument,
                  "the number of keys is a fraction; it comes before the error rate");
    }
    value = static_cast<std::uint64_t>(keys);
  }

  std::uint64_t value = 0;
};

}  // namespace maybeset
