#pragma once

#include "maybeset/core/typed_filter.hpp"
#include "maybeset/core/window.hpp"

namespace maybeset {

/// Remembers the most recent keys only, and so keeps its rate on an endless stream.
template <class Key, class Hash = by_value>
class window_filter : public core::typed_filter<window_filter<Key, Hash>, core::window, Key, Hash> {
  using base = core::typed_filter<window_filter, core::window, Key, Hash>;

 public:
  /// Always finds the keys of the last `length` inserts, and forgets a key within twice as many.
  /// Every insert and try_insert counts, and renews its key, even one that was there already.
  explicit window_filter(key_count length, double error_rate = default_error_rate,
                         seed hash_seed = {})
      : base({base::traits::hasher(hash_seed.value), length, error_rate}) {}

  /// A window in time: only advance() makes it forget. A burst of keys makes it grow.
  static window_filter by_clock(key_count keys_per_period, double error_rate = default_error_rate,
                                seed hash_seed = {}) {
    return window_filter(
        core::window::by_clock(base::traits::hasher(hash_seed.value), keys_per_period, error_rate));
  }

  /// Forgets the keys last inserted before the previous call: call it hourly, and a key is found
  /// for at least one hour and at most two. Throws unless the filter was made with by_clock.
  void advance() { this->core_.advance(); }

  /// The keys of two windows have no common order.
  window_filter& operator|=(const window_filter&) = delete;
  window_filter& operator&=(const window_filter&) = delete;

 private:
  friend base;
  explicit window_filter(core::window core) : base(std::move(core)) {}
};

}  // namespace maybeset
