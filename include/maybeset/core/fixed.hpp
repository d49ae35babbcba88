#pragma once

#include "maybeset/core/layer.hpp"
#include "maybeset/core/native_filter.hpp"

namespace maybeset::core {

/// `fixed_filter`, for any kind of key.
class fixed final : public native_filter {
 public:
  fixed(key_hasher hasher, key_count capacity, double error_rate);
  /// As many keys as fit in this size at this rate.
  static fixed of_size(key_hasher hasher, std::uint64_t size_in_bytes, double error_rate);
  /// The same in the caller's buffer, whose bits it keeps.
  static fixed over(key_hasher hasher, std::span<std::byte> buffer, double error_rate);
  /// The same over bytes that it must not write.
  static fixed over(key_hasher hasher, std::span<const std::byte> buffer, double error_rate);
  explicit fixed(stored_filter stored);

  /// The size of fixed(hasher, capacity, error_rate), and of a buffer for as many keys.
  static std::uint64_t size_for(key_count capacity, double error_rate);

  const layer& bits() const { return layer_; }

  MAYBESET_SINGLE_KEY void insert_one(key_hash key) override { layer_.insert(key); }
  MAYBESET_SINGLE_KEY bool may_contain_one(key_hash key) const override {
    return layer_.may_contain(key);
  }
  MAYBESET_SINGLE_KEY bool try_insert_one(key_hash key) override { return layer_.try_insert(key); }
  std::uint64_t size_in_bytes() const override { return layer_.shape().size_in_bytes(); }

  filter_info info() const override;
  void insert(const key_batch& keys, threads limit) override;
  void may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const override;
  void try_insert(const key_batch& keys, std::span<bool> answers) override;
  void merge(const any_filter& other) override;
  void intersect(const any_filter& other) override;
  bool equals(const any_filter& other) const override;
  void clear() override { layer_.clear(); }
  std::unique_ptr<any_filter> clone() const override { return std::make_unique<fixed>(*this); }
  void write(const byte_sink& sink) const override;

 private:
  fixed(key_hasher hasher, double error_rate, layer bits);
  const fixed& twin(const any_filter& other) const;

  layer layer_;
};

}  // namespace maybeset::core
