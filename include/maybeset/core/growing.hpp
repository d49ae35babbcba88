#pragma once

#include "maybeset/core/layer_stack.hpp"
#include "maybeset/core/native_filter.hpp"

namespace maybeset::core {

/// `filter`, for any kind of key.
class growing final : public native_filter {
 public:
  growing(key_hasher hasher, key_count capacity, double error_rate);
  explicit growing(stored_filter stored);

  const layer_stack& layers() const { return layers_; }

  MAYBESET_SINGLE_KEY void insert_one(key_hash key) override { layers_.insert(key); }
  MAYBESET_SINGLE_KEY bool may_contain_one(key_hash key) const override {
    return layers_.may_contain(key);
  }
  bool try_insert_one(key_hash key) override { return layers_.try_insert(key); }
  std::uint64_t capacity() const override { return layers_.capacity(); }
  std::uint64_t size_in_bytes() const override { return layers_.size_in_bytes(); }
  std::uint64_t size_after(std::uint64_t keys) const override { return layers_.size_after(keys); }

  filter_info info() const override;
  void insert(const key_batch& keys, threads limit) override;
  void may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const override;
  void try_insert(const key_batch& keys, std::span<bool> answers) override;
  void merge(const any_filter& other) override;
  void intersect(const any_filter& other) override;
  bool equals(const any_filter& other) const override;
  void clear() override { layers_.clear(); }
  std::unique_ptr<any_filter> clone() const override { return std::make_unique<growing>(*this); }
  void write(const byte_sink& sink) const override;

 private:
  const growing& ungrown_twin(const any_filter& other) const;

  layer_stack layers_;
};

}  // namespace maybeset::core
