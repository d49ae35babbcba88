#pragma once

#include <functional>
#include <memory>

#include "maybeset/core/growing.hpp"
#include "maybeset/core/native_filter.hpp"

namespace maybeset::core {

class shared_layers;

/// `concurrent_filter`, for any kind of key but `unset`, which threads could not agree on.
class concurrent final : public native_filter {
 public:
  concurrent(key_hasher hasher, key_count capacity, double error_rate);
  explicit concurrent(stored_filter stored);

  concurrent(const concurrent& other);
  concurrent(concurrent&& other) noexcept;
  concurrent& operator=(const concurrent& other);
  concurrent& operator=(concurrent&& other) noexcept;
  ~concurrent() override;

  /// A plain filter with the keys of this moment.
  growing snapshot() const;

  void insert_one(key_hash key) override;
  bool may_contain_one(key_hash key) const override;
  bool try_insert_one(key_hash key) override;
  std::uint64_t capacity() const override;
  std::uint64_t size_in_bytes() const override;

  filter_info info() const override;
  void insert(const key_batch& keys, threads limit) override;
  void may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const override;
  void try_insert(const key_batch& keys, std::span<bool> answers) override;
  void merge(const any_filter& other) override;
  void intersect(const any_filter& other) override;
  bool equals(const any_filter& other) const override;
  void clear() override;
  std::unique_ptr<any_filter> clone() const override { return std::make_unique<concurrent>(*this); }
  void write(const byte_sink& sink) const override;

 private:
  /// Pauses the writers, and lends `work` a plain filter over the same bits.
  void as_plain(const std::function<void(growing&)>& work) const;

  std::unique_ptr<shared_layers> layers_;
};

}  // namespace maybeset::core
