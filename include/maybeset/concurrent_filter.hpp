#pragma once

#include "maybeset/core/concurrent.hpp"
#include "maybeset/core/typed_filter.hpp"

namespace maybeset {

/// A `filter` that any number of threads may use at once. It grows like `filter`, and each opens
/// the other's files.
///
/// Lookups take no lock, and find every key whose insert has returned. try_insert tells at most one
/// caller that a key is new. Saving, copying, comparing and the estimates make inserts wait; only
/// `clear`, `|=`, `&=` and assignment need the filter to themselves.
template <class Key, class Hash = by_value>
class concurrent_filter
    : public core::typed_filter<concurrent_filter<Key, Hash>, core::concurrent, Key, Hash> {
  using base = core::typed_filter<concurrent_filter, core::concurrent, Key, Hash>;

 public:
  explicit concurrent_filter(key_count capacity, double error_rate = default_error_rate,
                             seed hash_seed = {})
      : base({base::traits::hasher(hash_seed.value), capacity, error_rate}) {}

  /// A mapped filter is read-only, so `filter::map` serves any number of threads already.
  static concurrent_filter map(const std::filesystem::path&) = delete;

 private:
  friend base;
  explicit concurrent_filter(core::concurrent core) : base(std::move(core)) {}
};

}  // namespace maybeset
