#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <limits>

namespace maybeset::bench {

/// The best nanoseconds a key that some piece of work has shown.
struct best_time {
  double nanoseconds = std::numeric_limits<double>::infinity();

  /// Runs `work` for at least 8 ms, each time after an untimed `prepare`.
  template <class Prepare, class Work>
  void measure(std::size_t keys, Prepare prepare, Work work) {
    using clock = std::chrono::steady_clock;
    const auto deadline = clock::now() + std::chrono::milliseconds(8);
    do {
      prepare();
      const auto start = clock::now();
      work();
      const std::chrono::duration<double, std::nano> spent = clock::now() - start;
      nanoseconds = std::min(nanoseconds, spent.count() / static_cast<double>(keys));
    } while (clock::now() < deadline);
  }
  template <class Work>
  void measure(std::size_t keys, Work work) {
    measure(
        keys, [] {}, work);
  }
};

/// One prefetched read of a random cache line for each key, in huge pages of this size.
double random_read_floor(std::size_t size_in_bytes);

}  // namespace maybeset::bench
