#pragma once

#include <cstddef>
#include <cstdint>

#include "maybeset/core/bit_memory.hpp"
#include "maybeset/core/hash_span.hpp"
#include "maybeset/core/layout.hpp"
#include "maybeset/core/single_key.hpp"
#include "maybeset/core/stored_filter.hpp"

namespace maybeset::core {

struct layer_usage {
  std::uint64_t set_bits = 0;
  double estimated_count = 0;
  double error_rate = 0;  // Exactly the chance that a random hash passes; the same on every CPU.
};

/// One bit array in the cache-line layout. It sees only hashes.
class layer {
 public:
  explicit layer(const layer_shape& shape) : layer(shape, bit_memory(shape.size_in_bytes())) {}
  layer(const layer_shape& shape, bit_memory memory);
  explicit layer(stored_array stored);

  const layer_shape& shape() const { return shape_; }
  const bit_memory& memory() const { return memory_; }
  bit_memory& memory() { return memory_; }
  array_view view(std::uint64_t tag = 0) const;

  MAYBESET_SINGLE_KEY void insert(key_hash key) {
    if (writes_inline_) [[likely]] {
      insert_in_lines(memory_.unchecked_words(), shape_, key);
    } else {
      insert_indirectly(key);
    }
  }
  MAYBESET_SINGLE_KEY bool may_contain(key_hash key) const {
    if (reads_inline_) [[likely]] {
      return find_in_lines(memory_.unchecked_words(), shape_, key);
    }
    return may_contain_indirectly(key);
  }
  /// True if it set a bit.
  MAYBESET_SINGLE_KEY bool try_insert(key_hash key) {
    const bool is_new = !may_contain(key);
    insert(key);
    return is_new;
  }

  void insert(const hash_span& keys);
  void may_contain(const hash_span& keys, bool* answers) const;
  /// In order.
  void try_insert(const hash_span& keys, bool* answers);

  layer_usage usage() const;
  /// The rate that merge(other) would leave.
  double error_rate_with(const layer& other) const;
  /// These two take a layer of the same shape.
  void merge(const layer& other);
  void intersect(const layer& other);
  void clear();
  bool operator==(const layer& other) const {
    return shape_ == other.shape_ && memory_ == other.memory_;
  }

  layer(const layer& other) : layer(other.shape_, other.memory_) {}
  layer(layer&&) noexcept = default;
  layer& operator=(const layer& other) { return *this = layer(other); }
  layer& operator=(layer&&) noexcept = default;
  ~layer() = default;

 private:
  void insert_indirectly(key_hash key);
  bool may_contain_indirectly(key_hash key) const;

  layer_shape shape_;
  bit_memory memory_;
  // Whole lines that need no verifying: the common case.
  bool reads_inline_;
  bool writes_inline_;
};

}  // namespace maybeset::core
