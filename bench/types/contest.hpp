#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <vector>

namespace maybeset::bench {

/// Half of the questions are members, in random order.
template <class Key>
struct workload {
  std::vector<Key> members;
  std::vector<Key> questions;
  std::unique_ptr<bool[]> storage;

  std::span<bool> answers() const { return {storage.get(), questions.size()}; }
};

/// Nanoseconds a key.
struct timing {
  double insert = 0;
  double lookup = 0;
  double bits_per_key = 0;
  double erase = 0;
};

/// The best of several runs of `work`, each after an untimed `prepare`. Long work runs once.
template <class Prepare, class Work>
double best_time(std::size_t keys, Prepare prepare, Work work) {
  using clock = std::chrono::steady_clock;
  using namespace std::chrono_literals;
  const auto began = clock::now();
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; clock::now() - began < (run < 3 ? 150ms : 15ms); ++run) {
    prepare();
    const auto start = clock::now();
    work();
    best = std::min(best, std::chrono::duration<double, std::nano>(clock::now() - start).count());
  }
  return best / static_cast<double>(keys);
}

/// Boost.Bloom's classic layout at a rate of 1e-2 or 1e-6: the better of its single and bulk calls.
template <class Key>
timing time_boost_classic(const workload<Key>& work, double rate);

}  // namespace maybeset::bench
