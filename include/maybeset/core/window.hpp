#pragma once

#include <cstdint>

#include "maybeset/core/layer_stack.hpp"
#include "maybeset/core/native_filter.hpp"

namespace maybeset::core {

/// `window_filter`, for any kind of key: two generations, each with half of the rate. Keys go into
/// the current one; when it ends, it becomes the previous one, whose own keys are forgotten.
class window final : public native_filter {
 public:
  /// A generation ends after `length` inserts.
  window(key_hasher hasher, key_count length, double error_rate);
  /// A generation ends at each advance(), and grows if it gets more keys than expected.
  static window by_clock(key_hasher hasher, key_count keys_per_period, double error_rate);
  explicit window(stored_filter stored);

  bool follows_clock() const { return header_.state == clock_state; }
  /// Throws unless follows_clock().
  void advance();

  MAYBESET_SINGLE_KEY void insert_one(key_hash key) override {
    current_.insert(key);
    count_inserts(1);
  }
  MAYBESET_SINGLE_KEY bool may_contain_one(key_hash key) const override {
    // Both are asked, since a branch on the first answer would often be mispredicted.
    const bool in_current = current_.may_contain(key);
    const bool in_previous = previous_.may_contain(key);
    return in_current || in_previous;
  }
  bool try_insert_one(key_hash key) override;
  std::uint64_t size_in_bytes() const override {
    return current_.size_in_bytes() + previous_.size_in_bytes();
  }
  std::uint64_t size_after(std::uint64_t keys) const override {
    return follows_clock() ? current_.size_after(keys) + previous_.size_in_bytes()
                           : size_in_bytes();
  }

  filter_info info() const override;
  void insert(const key_batch& keys, threads limit) override;
  void may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const override;
  void try_insert(const key_batch& keys, std::span<bool> answers) override;
  /// These two throw: the keys of two windows have no common order.
  void merge(const any_filter& other) override;
  void intersect(const any_filter& other) override;
  bool equals(const any_filter& other) const override;
  void clear() override;
  std::unique_ptr<any_filter> clone() const override { return std::make_unique<window>(*this); }
  void write(const byte_sink& sink) const override;

 private:
  /// The header's state is the number of inserts into the current generation, or this.
  static constexpr std::uint64_t clock_state = ~std::uint64_t{0};

  static const filter_header& checked_header(const stored_filter& stored);
  explicit window(const filter_header& header);
  std::uint64_t inserts_left() const;
  void count_inserts(std::uint64_t count) {
    if (follows_clock()) return;
    header_.state += count;
    if (header_.state == header_.capacity) start_generation();
  }
  void start_generation();

  layer_stack current_;
  layer_stack previous_;
};

}  // namespace maybeset::core
