#pragma once

#include "maybeset/core/counting.hpp"
#include "maybeset/core/typed_filter.hpp"
#include "maybeset/filter.hpp"

namespace maybeset {

/// A filter with erase, in five times the memory of `filter`.
///
/// Every insert and try_insert counts: a key inserted twice is gone after two erases. Counters
/// stick at 16, so a key held that many times stays for good. It cannot grow: past its capacity,
/// an insert that would break the rate throws `error_code::full`, and a batch is taken back whole.
template <class Key, class Hash = by_value>
class counting_filter
    : public core::typed_filter<counting_filter<Key, Hash>, core::counting, Key, Hash> {
  using base = core::typed_filter<counting_filter, core::counting, Key, Hash>;
  using traits = typename base::traits;

 public:
  explicit counting_filter(key_count capacity, double error_rate = default_error_rate,
                           seed hash_seed = {})
      : base({traits::hasher(hash_seed.value), capacity, error_rate}) {}

  /// Erase only keys that you inserted: erasing a false positive can make other keys vanish.
  /// False: the key was certainly absent, and nothing changed.
  bool erase(typename base::key_argument key) { return this->core_.erase_one(base::hash(key)); }
  /// In order. Returns how many were erased.
  template <core::batch_for<traits> Batch = typename traits::list>
  std::size_t erase(const Batch& keys) {
    return this->core_.erase(traits::batch(keys));
  }
  template <core::batch_for<traits> Batch = typename traits::list>
  void erase(const Batch& keys, std::span<bool> erased) {
    this->core_.erase(traits::batch(keys), erased);
  }

  /// A plain filter that gives the same answers, for shipping.
  filter<Key, Hash> to_filter() const { return filter<Key, Hash>(this->core_.to_filter()); }

 private:
  friend base;
  explicit counting_filter(core::counting core) : base(std::move(core)) {}
};

}  // namespace maybeset
