#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "formats/foreign_format.hpp"
#include "formats/key_encoding.hpp"
#include "maybeset/any_filter.hpp"
#include "maybeset/core/bit_memory.hpp"

namespace maybeset::formats {

struct bit_usage {
  double fill = 0;
  double estimated_count = 0;
  double error_rate = 0;

  /// For keys that each set `hashes` of `bits` bits, anywhere.
  static bit_usage of(std::uint64_t set_bits, std::uint64_t bits, std::uint64_t hashes);
};

/// One bit array in another system's format. A subclass says where a key's bits are and writes the
/// file; the kinds of key, merging and keeping the rate are the same for all.
///
/// It cannot grow. It takes keys up to a promised capacity, and then only while the rate measured
/// from the bits is within its limit. The key that would break that throws; those before it stay.
class foreign_filter : public any_filter {
 public:
  key_kind kind() const final { return kind_of(encoding_); }
  filter_info info() const override;
  void insert(const key_batch& keys, threads limit) final;
  void may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const final;
  void try_insert(const key_batch& keys, std::span<bool> answers) final;
  void merge(const any_filter& other) final;
  void intersect(const any_filter& other) final;
  bool equals(const any_filter& other) const final;
  void clear() final;

  std::span<const std::uint64_t> words() const { return memory_.words(); }
  std::span<std::uint64_t> writable_words() { return memory_.writable_words(); }
  /// Takes these bytes, aligned to 8, as its words, and becomes read-only.
  void use_in_place(shared_bytes words);
  /// For a shape that cannot hold its capacity: the measured rate then decides on every key.
  void distrust_capacity() { safe_count_ = 0; }
  /// For a filter from a file; see open_options::error_rate.
  void limit_rate(double error_rate);

 protected:
  using named_numbers = std::vector<std::pair<std::string, std::uint64_t>>;

  /// `bits` are those that keys can reach, and each key sets `hashes` of them.
  struct geometry {
    std::uint64_t words = 0;
    std::uint64_t bits = 0;
    std::uint64_t hashes = 0;
  };

  foreign_filter(const foreign_format& format, geometry size, key_encoding encoding,
                 rate_promise promise);

  /// All that must be equal in two filters that set the same bits for a key.
  virtual named_numbers shape() const = 0;
  virtual void add(const key_chunk& keys) = 0;
  /// In order; `is_new` says which keys set a bit.
  virtual void try_add(const key_chunk& keys, bool* is_new) = 0;
  virtual void find(const key_chunk& keys, bool* answers) const = 0;
  virtual bit_usage usage_of(std::span<const std::uint64_t> words) const;
  /// How many more keys certainly keep a filter whose rate is now `rate` within its limit.
  virtual double keys_that_fit(double rate) const;
  /// The highest rate that a filter of this shape may have been made for.
  virtual double implied_error_rate() const;
  /// Whether the file records the promise and count_, which must then be exact.
  virtual bool records_promise() const { return false; }

  double rate_limit() const { return rate_limit_; }

  /// The inserts that set a bit, or more than that.
  std::uint64_t count_ = 0;

 private:
  void require_kind(const key_batch& keys) const;
  void try_add_within_rate(key_chunk keys, bool* is_new);
  std::uint64_t room();
  std::string purpose() const;
  /// Empty if the two can be combined.
  std::string difference_from(const any_filter& other) const;
  const foreign_filter& twin(const any_filter& other) const;
  void forget_room();

  const foreign_format* format_;
  geometry size_;
  key_encoding encoding_;
  rate_promise promise_;
  double rate_limit_;  // 0: there is none.
  core::bit_memory memory_;
  std::shared_ptr<const void> file_;  // Keeps words that are used in place alive.
  std::uint64_t safe_count_;          // The count_ up to which the size vouches for the rate.
  std::uint64_t measured_limit_ = 0;  // The count_ up to which the last measurement vouches.
  bool full_ = false;
};

}  // namespace maybeset::formats
