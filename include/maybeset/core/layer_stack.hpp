#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "maybeset/core/layer.hpp"
#include "maybeset/options.hpp"

namespace maybeset::core {

/// Layers that together hold a rate for any number of keys: the growth rule of `filter`.
///
/// Only the last layer takes keys. It is granted `room` for so many inserts; when that is spent,
/// its real rate is measured from the bits, and it gets more room or a successor. While there is
/// much room in a lone layer, inserts are blind: counted, but not looked up first. Otherwise only
/// new keys count, so duplicates cost a lookup and never cause growth.
class layer_stack {
 public:
  /// `wide`: whether hashes have 128 bits, and so set no limit on growth.
  /// `most_sections` applies to the first layer, and trades memory for speed.
  layer_stack(std::uint64_t capacity, double error_rate, bool wide,
              unsigned most_sections = max_sections);
  layer_stack(std::uint64_t capacity, double error_rate, bool wide, std::vector<layer> layers);

  std::size_t size() const { return 1 + later_.size(); }
  const layer& operator[](std::size_t i) const { return i == 0 ? first_ : later_[i - 1]; }
  std::uint64_t capacity() const;
  std::uint64_t size_in_bytes() const;
  /// At least what that will be after this many more inserts.
  std::uint64_t size_after(std::uint64_t keys) const;
  layer_usage usage() const;

  MAYBESET_SINGLE_KEY void insert(key_hash key) {
    if (blind_room_ != 0) [[likely]] {
      --blind_room_;
      first_.insert(key);
    } else {
      try_insert(key);
    }
  }
  MAYBESET_SINGLE_KEY bool may_contain(key_hash key) const {
    const bool found = first_.may_contain(key);
    if (later_.empty()) [[likely]] {
      return found;
    }
    return found || later_may_contain(key);
  }
  bool try_insert(key_hash key);

  /// The same bytes and answers as the calls above, key by key.
  void insert(const key_batch& keys, const key_hasher& hasher, threads limit);
  void may_contain(const hash_span& keys, bool* answers) const;
  void try_insert(const hash_span& keys, bool* answers);

  /// The lone layer, to change its bits other than by inserting.
  layer& edit_first();
  void clear();
  bool operator==(const layer_stack& other) const {
    return first_ == other.first_ && later_ == other.later_;
  }

 private:
  layer& last() { return later_.empty() ? first_ : later_.back(); }
  bool later_may_contain(key_hash key) const;
  std::uint64_t measured_room() const;
  void make_room();
  std::size_t insert_checked(const hash_span& keys, bool* is_new);

  layer first_;
  std::uint64_t blind_room_ = 0;
  std::uint64_t checked_room_ = 0;
  std::vector<layer> later_;
  std::uint64_t first_capacity_;
  double error_rate_;
  bool wide_;
};

}  // namespace maybeset::core
