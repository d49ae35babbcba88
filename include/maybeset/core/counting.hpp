#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "maybeset/core/counter_layout.hpp"
#include "maybeset/core/growing.hpp"
#include "maybeset/core/layer.hpp"
#include "maybeset/core/native_filter.hpp"
#include "maybeset/core/rate_gauge.hpp"

namespace maybeset::core {

/// `counting_filter`, for any kind of key: the first layer of a `filter`, with a counter behind
/// each bit.
///
/// While it holds no more than its capacity, inserts are blind. Some of what it holds may be
/// duplicates, so past that it measures its rate: with much room left inserts stay blind, and with
/// little a gauge follows every key, so that it refuses exactly the one that would break the rate.
class counting final : public native_filter {
 public:
  counting(key_hasher hasher, key_count capacity, double error_rate);
  explicit counting(stored_filter stored);

  /// False: the key was certainly absent, and nothing changed. The caller checks its kind.
  bool erase_one(key_hash key);
  /// In order. Returns how many were erased.
  std::size_t erase(const key_batch& keys);
  void erase(const key_batch& keys, std::span<bool> erased);
  /// A plain filter that gives the same answers.
  growing to_filter() const;

  void insert_one(key_hash key) override;
  MAYBESET_SINGLE_KEY bool may_contain_one(key_hash key) const override {
    return present_.may_contain(key);
  }
  bool try_insert_one(key_hash key) override;
  std::uint64_t size_in_bytes() const override {
    return (1 + counter_bits) * present_.shape().size_in_bytes();
  }

  filter_info info() const override;
  void insert(const key_batch& keys, threads limit) override;
  void may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const override;
  void try_insert(const key_batch& keys, std::span<bool> answers) override;
  /// These two take the sum and the smaller of each pair of counters.
  void merge(const any_filter& other) override;
  void intersect(const any_filter& other) override;
  bool equals(const any_filter& other) const override;
  void clear() override;
  std::unique_ptr<any_filter> clone() const override { return std::make_unique<counting>(*this); }
  void write(const byte_sink& sink) const override;

 private:
  using saved_words = std::vector<std::pair<std::uint64_t, counter_word>>;

  counter_planes writable_planes();
  const counting& twin(const any_filter& other) const;
  template <class Combine>
  void combine_counters(const counting& other, Combine combine);
  double allowed_rate() const;
  std::uint64_t unused_capacity() const;
  void find_room();
  void forget_room();
  void leave_gauge_if_roomy();
  bool gauge_admits(key_hash key);
  std::size_t admit(key_hash first, std::size_t wanted);
  std::size_t add(const hash_span& keys, bool* is_new);
  saved_words save_words(const key_batch& keys);
  void add_or_take_back(const key_batch& keys, bool* is_new);
  void remove(const hash_span& keys, bool* erased);
  [[noreturn]] void refuse() const;

  layer present_;
  std::array<bit_memory, counter_bits> extra_;
  std::uint64_t blind_room_ = 0;  // 0 while there is a gauge.
  std::optional<rate_gauge> gauge_;
};

}  // namespace maybeset::core
