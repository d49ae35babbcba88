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

  /// What `over` and `view` make. It moves, but only copy() copies it.
  class in_buffer;

  /// Works in your buffer, which must outlive it and be aligned to 8 bytes (64 is faster). Zero
  /// the buffer for a new filter. The buffer holds bits only: to reopen it, pass the same size,
  /// rate, seed and kind of key, and keep a checksum of your own.
  static in_buffer over(std::span<std::byte> buffer, double error_rate, seed hash_seed = {}) {
    return in_buffer(core::fixed::over(base::traits::hasher(hash_seed.value), buffer, error_rate));
  }
  /// The same for lookups only.
  static in_buffer view(std::span<const std::byte> buffer, double error_rate, seed hash_seed = {}) {
    return in_buffer(core::fixed::over(base::traits::hasher(hash_seed.value), buffer, error_rate));
  }

  /// A writable copy in memory of its own.
  fixed_filter copy() const { return fixed_filter(this->core_); }

  /// A copy would leave a buffer unnoticed, so these throw if either filter is in one.
  fixed_filter(const fixed_filter& other) : base(other.unless_in_buffer()) {}
  fixed_filter& operator=(const fixed_filter& other) {
    unless_in_buffer();
    return *this = fixed_filter(other);
  }
  fixed_filter(const in_buffer&) = delete;
  fixed_filter(in_buffer&& other) noexcept
      : fixed_filter(static_cast<fixed_filter&&>(other)) {}  // NOLINT(google-explicit-constructor)
  fixed_filter(fixed_filter&&) noexcept = default;
  fixed_filter& operator=(fixed_filter&&) noexcept = default;
  ~fixed_filter() = default;

 private:
  friend base;
  explicit fixed_filter(core::fixed core, bool is_in_buffer = false)
      : base(std::move(core)), is_in_buffer_(is_in_buffer) {}

  const base& unless_in_buffer() const {
    if (!is_in_buffer_) return *this;
    throw error(
        error_code::invalid_argument,
        "a copy of this filter would not be in its buffer; pass it by reference, or call copy()");
  }

  bool is_in_buffer_ = false;
};

template <class Key, class Hash>
class fixed_filter<Key, Hash>::in_buffer : public fixed_filter {
 public:
  in_buffer(in_buffer&&) noexcept = default;
  in_buffer& operator=(in_buffer&&) noexcept = default;

 private:
  friend fixed_filter;
  explicit in_buffer(core::fixed core) : fixed_filter(std::move(core), true) {}
};

}  // namespace maybeset
