#pragma once

#include <atomic>
#include <thread>

namespace maybeset::core {

/// For locks that are held briefly and seldom contended: one atomic exchange, where a mutex takes
/// two. It fills a cache line, so that neighbours in an array do not slow each other.
class alignas(64) spin_lock {
 public:
  bool try_lock() { return !held_.exchange(true, std::memory_order_acquire); }
  void lock() {
    while (!try_lock()) std::this_thread::yield();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace maybeset::core
