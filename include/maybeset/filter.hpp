#pragma once

#include "maybeset/core/growing.hpp"
#include "maybeset/core/typed_filter.hpp"

namespace maybeset {

/// The default Bloom filter. Past its capacity it grows, so that the rate still holds; duplicates
/// never make it grow. Once grown, it is slower and cannot be merged.
///
/// `Key` is text or an integer type. `Hash` is `by_value`, `ignoring_case` or, for any other key,
/// your own named hash. The calls are in core/typed_filter.hpp.
template <class Key, class Hash = by_value>
class filter : public core::typed_filter<filter<Key, Hash>, core::growing, Key, Hash> {
  using base = core::typed_filter<filter, core::growing, Key, Hash>;

 public:
  explicit filter(key_count capacity, double error_rate = default_error_rate, seed hash_seed = {})
      : base({base::traits::hasher(hash_seed.value), capacity, error_rate}) {}

 private:
  friend base;
  template <class, class>
  friend class counting_filter;
  explicit filter(core::growing core) : base(std::move(core)) {}
};

}  // namespace maybeset
