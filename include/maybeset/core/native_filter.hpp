#pragma once

#include <cstdint>

#include "maybeset/any_filter.hpp"
#include "maybeset/core/layout.hpp"
#include "maybeset/core/stored_filter.hpp"

namespace maybeset::core {

class layer;
struct layer_usage;

/// What the filters in our own format share: a header, and calls for one key at a time.
///
/// Each subclass is final, so its single-key calls inline, and has a constructor from a
/// stored_filter.
class native_filter : public any_filter {
 public:
  const filter_header& header() const { return header_; }
  const key_hasher& hasher() const { return header_.hasher; }
  key_hasher& hasher() { return header_.hasher; }
  key_kind kind() const final { return hasher().kind(); }

  /// The caller checks the key's kind, with hasher().require or adopt.
  virtual void insert_one(key_hash key) = 0;
  virtual bool may_contain_one(key_hash key) const = 0;
  virtual bool try_insert_one(key_hash key) = 0;

  /// The keys that it can hold at the promised rate, in the memory that it has now.
  virtual std::uint64_t capacity() const { return header_.capacity; }
  /// The bits, without padding.
  virtual std::uint64_t size_in_bytes() const = 0;
  /// At least what that will be after this many more inserts.
  virtual std::uint64_t size_after(std::uint64_t /*keys*/) const { return size_in_bytes(); }

 protected:
  explicit native_filter(filter_header header) : header_(std::move(header)) {}

  /// The part of info() that needs no look at the bits.
  filter_info basic_info() const;
  /// info() for bits in the cache-line layout.
  filter_info info_with(const layer_usage& usage) const;
  /// Throws unless `other` has this type, capacity, rate, seed and kind of key (or one is unset).
  void require_same_header(const any_filter& other) const;
  bool has_same_header(const any_filter& other) const;
  /// Throws unless the two layers can be combined.
  static void require_same_shape(const layer_shape& ours, const layer_shape& theirs);
  /// Throws `full` if a union with this rate would break the promise.
  void require_union_within(double union_rate, double allowed_rate) const;
  /// The same for two layers. A union that is no fuller than one of them is always allowed.
  void require_room_for(const layer& ours, const layer& theirs, double allowed_rate) const;
  /// After a union: an empty filter takes the other's kind of key.
  void adopt_kind_of(const native_filter& other);

  filter_header header_;
};

}  // namespace maybeset::core
