#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "maybeset/core/bit_memory.hpp"
#include "maybeset/core/classic_layout.hpp"
#include "maybeset/core/native_filter.hpp"

namespace maybeset::core {

/// `classic_filter`, for any kind of key.
class classic final : public native_filter {
 public:
  classic(key_hasher hasher, key_count capacity, double error_rate);
  /// Exactly this many bits and hashes. It promises no rate.
  static classic of_shape(key_hasher hasher, std::uint64_t bit_count, std::uint64_t hash_count);
  /// The same for a caller with hash functions of its own, who uses the calls that take positions.
  /// The calls that take keys throw, and so does saving: a file cannot hold the functions.
  static classic for_own_hashes(std::uint64_t bit_count, std::uint64_t hash_count);
  explicit classic(stored_filter stored);

  std::uint64_t bit_count() const { return shape_.bits; }
  unsigned hash_count() const { return shape_.hashes; }

  /// Positions are below bit_count(); others throw.
  bool bit(std::uint64_t position) const;
  /// Sets all of them or, if it throws, none. True if one was clear.
  bool set_bits(std::span<const std::uint64_t> positions);
  std::vector<std::uint64_t> positions(key_hash key) const;

  void insert_one(key_hash key) override;
  bool may_contain_one(key_hash key) const override;
  bool try_insert_one(key_hash key) override;
  std::uint64_t size_in_bytes() const override { return (shape_.bits + 7) / 8; }

  filter_info info() const override;
  void insert(const key_batch& keys, threads limit) override;
  void may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const override;
  void try_insert(const key_batch& keys, std::span<bool> answers) override;
  void merge(const any_filter& other) override;
  void intersect(const any_filter& other) override;
  bool equals(const any_filter& other) const override;
  void clear() override;
  std::unique_ptr<any_filter> clone() const override { return std::make_unique<classic>(*this); }
  void write(const byte_sink& sink) const override;

 private:
  classic(filter_header header, classic_shape shape);
  void require_derived_positions() const;
  void require_position(std::uint64_t position) const;
  bool read_bit(std::uint64_t position) const;
  const classic& twin(const any_filter& other) const;

  classic_shape shape_;
  bit_memory memory_;
  bool own_hashes_ = false;
};

}  // namespace maybeset::core
