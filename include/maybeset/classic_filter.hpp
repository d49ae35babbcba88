#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include "maybeset/core/classic.hpp"
#include "maybeset/core/typed_filter.hpp"

namespace maybeset {
namespace core {

/// Stands in for the hash of a key that only the user's functions can hash.
struct no_hash {
  static constexpr std::string_view name = "none";
  std::uint64_t operator()(const auto& /*key*/) const { return 0; }
};

template <class Key>
using hash_if_any = std::conditional_t<std::integral<Key> || text_key<Key>, by_value, no_hash>;

}  // namespace core

/// The textbook Bloom filter: each key sets k bits anywhere in one array of exactly m bits. It is
/// the smallest type and the slowest. Past its capacity the rate rises, as estimated_error_rate()
/// reports.
template <class Key, class Hash = core::hash_if_any<Key>>
class classic_filter
    : public core::typed_filter<classic_filter<Key, Hash>, core::classic, Key, Hash> {
  using base = core::typed_filter<classic_filter, core::classic, Key, Hash>;
  using traits = typename base::traits;
  using key_argument = typename base::key_argument;
  using base::core_;
  static constexpr bool has_hash = !std::same_as<Hash, core::no_hash>;
  using function_argument =
      std::conditional_t<std::is_pointer_v<Key> && core::text_key<Key>, std::string_view, Key>;

 public:
  /// Its value is taken modulo m.
  using hash_function = std::function<std::uint64_t(const function_argument&)>;

  explicit classic_filter(key_count capacity, double error_rate = default_error_rate,
                          seed hash_seed = {}) requires has_hash
      : base({traits::hasher(hash_seed.value), capacity, error_rate}) {}

  /// m bits, and k positions derived from one hash of the key.
  classic_filter(std::uint64_t bit_count, std::integral auto hash_count,
                 seed hash_seed = {}) requires has_hash
      : base(core::classic::of_shape(traits::hasher(hash_seed.value), bit_count,
                                     static_cast<std::uint64_t>(hash_count))) {}

  /// m bits, and your own k functions, for any type of key. Such a filter cannot be saved, and
  /// combines only with its copies, since functions cannot be compared.
  classic_filter(std::uint64_t bit_count,
                 std::vector<hash_function> functions) requires(!std::same_as<Hash, ignoring_case>)
      : base(core::classic::for_own_hashes(bit_count, functions.size())),
        functions_(std::make_shared<const std::vector<hash_function>>(std::move(functions))) {}

  std::uint64_t bit_count() const { return core_.bit_count(); }
  unsigned hash_count() const { return core_.hash_count(); }
  bool bit(std::uint64_t position) const { return core_.bit(position); }
  /// The k bits of a key, in the order in which they are probed.
  MAYBESET_SINGLE_KEY std::vector<std::uint64_t> positions(key_argument key) const {
    if (!functions_) return core_.positions(base::hash(key));
    const auto& value = as_function_argument(key);
    std::vector<std::uint64_t> result;
    result.reserve(functions_->size());
    for (const hash_function& hash : *functions_) result.push_back(hash(value) % bit_count());
    return result;
  }

  MAYBESET_SINGLE_KEY void insert(key_argument key) {
    if (!functions_) return base::insert(key);
    core_.set_bits(positions(key));
  }
  /// Stops at the first zero.
  MAYBESET_SINGLE_KEY bool may_contain(key_argument key) const {
    if (!functions_) return base::may_contain(key);
    const auto& value = as_function_argument(key);
    return std::ranges::all_of(
        *functions_, [&](const hash_function& hash) { return bit(hash(value) % bit_count()); });
  }
  MAYBESET_SINGLE_KEY bool try_insert(key_argument key) {
    return functions_ ? core_.set_bits(positions(key)) : base::try_insert(key);
  }

  template <core::batch_for<traits> Batch = typename traits::list>
  void insert(const Batch& keys, threads limit = {}) {
    if (!functions_) return base::insert(keys, limit);
    for (const auto& key : keys) insert(key);
  }
  template <core::batch_for<traits> Batch = typename traits::list>
  void may_contain(const Batch& keys, std::span<bool> answers, threads limit = {}) const {
    if (!functions_) return base::may_contain(keys, answers, limit);
    answer_each(keys, answers, [this](key_argument key) { return may_contain(key); });
  }
  template <core::batch_for<traits> Batch = typename traits::list>
  void try_insert(const Batch& keys, std::span<bool> answers) {
    if (!functions_) return base::try_insert(keys, answers);
    answer_each(keys, answers, [this](key_argument key) { return try_insert(key); });
  }

  classic_filter& operator|=(const classic_filter& other) {
    return base::operator|=(with_same_functions(other));
  }
  classic_filter& operator&=(const classic_filter& other) {
    return base::operator&=(with_same_functions(other));
  }

 private:
  friend base;
  explicit classic_filter(core::classic core) : base(std::move(core)) {}

  const classic_filter& with_same_functions(const classic_filter& other) const {
    if (functions_ == other.functions_) return other;
    throw error(
        error_code::mismatch,
        "the filters may have different hash functions; make one, and copy it for each part");
  }

  static decltype(auto) as_function_argument(key_argument key) {
    if constexpr (std::same_as<key_argument, integer_key>) {
      return static_cast<Key>(key.bits);
    } else if constexpr (std::same_as<key_argument, text_view>) {
      return function_argument(std::string_view(key));
    } else {
      return key;
    }
  }

  template <class Batch, class Answer>
  static void answer_each(const Batch& keys, std::span<bool> answers, Answer answer) {
    require_answer_for_each(traits::batch(keys), answers);
    auto out = answers.begin();
    for (const auto& key : keys) *out++ = answer(key);
  }

  std::shared_ptr<const std::vector<hash_function>> functions_;  // Null if positions are derived.
};

}  // namespace maybeset
