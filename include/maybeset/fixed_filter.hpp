#pragma once

#include "maybeset/core/fixed.hpp"
#include "maybeset/core/typed_filter.hpp"

namespace maybeset {

/// The layout of `filter` in memory that never changes. Past its capacity "no" stays true but the
/// rate rises, as estimated_error_rate() reports.
template <class Key, class Hash = by_value>
class fixed_filter : public core::typed_filter<fixed_filter<Key, Hash>, core::fixed, Key, Hash> {
  using base = core::typed_filter<fixed_filter, core::fixed, Key, Hash>;

 public:
  explicit fixed_filter(key_count capacity, double error_rate = default_error_rate,
                        seed hash_seed = {})
      : base({base::traits::hasher(hash_seed.value), capacity, error_rate}) {}

  /// At most this size; capacity() says how many keys that holds at this rate.
  static fixed_filter of_size(std::uint64_t size_in_bytes, double error_rate = default_error_rate,
                              seed hash_seed = {}) {
    return fixed_filter(
        core::fixed::of_size(base::traits::hasher(hash_seed.value), size_in_bytes, error_rate));
  }

  /// The size of a buffer for this many keys.
  static std::uint64_t size_for(key_count capacity, double error_rate = default_error_rate) {
    return core::fixed::size_for(capacity, error_rate);
  }

  /// Works in your buffer, which must outlive it and be aligned to 8 bytes (64 is faster). Zero
  /// the buffer for a new filter. The buffer holds bits only: to reopen it, pass the same size,
  /// rate, seed and kind of key, and keep a checksum of your own.
  static fixed_filter over(std::span<std::byte> buffer, double error_rate = default_error_rate,
                           seed hash_seed = {}) {
    return fixed_filter(
        core::fixed::over(base::traits::hasher(hash_seed.value), buffer, error_rate));
  }
  /// The same for lookups only.
  static fixed_filter view(std::span<const std::byte> buffer,
                           double error_rate = default_error_rate, seed hash_seed = {}) {
    return fixed_filter(
        core::fixed::over(base::traits::hasher(hash_seed.value), buffer, error_rate));
  }

 private:
  friend base;
  explicit fixed_filter(core::fixed core) : base(std::move(core)) {}
};

}  // namespace maybeset
