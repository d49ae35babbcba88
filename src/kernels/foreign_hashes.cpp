// These hashes loop over the bytes of a key, and with mixed lengths the CPU guesses wrong where
// each loop ends. So keys of one length are hashed together.
//
// It is plain code: what each target brings is the instructions that the compiler may use.

#include "kernels/foreign_hashes.hpp"

#include <xxhash.h>

#include <array>
#include <cstring>

#include "kernels/targets.hpp"
#include "layout/foreign_hash.hpp"
#include "maybeset/core/hash_span.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/foreign_hashes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace {

using text_keys = std::span<const std::string_view>;

/// A list of the keys of each length. Linking them is quicker than sorting them.
class keys_by_length {
 public:
  static constexpr std::size_t lengths = 256;
  static constexpr std::uint32_t none = max_chunk;

  /// Long keys, and all those of a small batch, go to `hash_one(index)` instead.
  template <class HashOne>
  HWY_INLINE keys_by_length(text_keys keys, HashOne hash_one) {
    if (keys.size() < 64) {
      for (std::size_t i = 0; i < keys.size(); ++i) hash_one(i);
      return;
    }
    lists_ = lengths;
    first_.fill(none);
    for (std::uint32_t i = 0; i < keys.size(); ++i) {
      const std::size_t length = keys[i].size();
      if (length >= lengths) {
        hash_one(i);
        continue;
      }
      __builtin_prefetch(keys[i].data(), 0, 2);
      next_[i] = static_cast<std::uint16_t>(first_[length]);
      first_[length] = i;
    }
  }

  /// Calls `visit(indexes, length)` for `size` keys at a time. It repeats a key to fill the last.
  template <std::size_t size, class Visit>
  HWY_INLINE void in_bunches(Visit visit) const {
    for (std::size_t length = 0; length < lists_; ++length) {
      for (std::uint32_t key = first_[length]; key != none;) {
        std::array<std::uint32_t, size> bunch;
        std::uint32_t last = key;
        for (std::uint32_t& index : bunch) {
          index = last = key != none ? key : last;
          key = next_[index];
        }
        visit(bunch, length);
      }
    }
  }

 private:
  std::size_t lists_ = 0;
  std::array<std::uint32_t, lengths> first_;
  std::array<std::uint16_t, max_chunk> next_;
};

void spark_of_integers(std::span<const std::uint64_t> keys, std::uint32_t seed, spark_hashes out) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    out.first[i] = spark_hash::of(keys[i], seed);
    out.second[i] = spark_hash::of(keys[i], out.first[i]);
  }
}

void spark_of_texts(text_keys keys, std::uint32_t seed, spark_hashes out) {
  constexpr std::size_t ways = 16;
  using lanes = std::array<std::uint32_t, ways>;
  const keys_by_length lists(keys, [=](std::size_t i) HWY_ATTR {
    out.first[i] = spark_hash::of(keys[i], seed);
    out.second[i] = spark_hash::of(keys[i], out.first[i]);
  });
  lists.in_bunches<ways>([=](const lanes& bunch, std::size_t length) HWY_ATTR {
    alignas(64) std::array<lanes, keys_by_length::lengths / 4 + 3> rows;
    const std::size_t whole = length / 4;
    for (std::size_t lane = 0; lane < ways; ++lane) {
      const char* const key = keys[bunch[lane]].data();
      for (std::size_t row = 0; row < whole; ++row) std::memcpy(&rows[row][lane], key + 4 * row, 4);
      for (std::size_t byte = 0; byte < length % 4; ++byte) {
        rows[whole + byte][lane] = spark_hash::word_of(key[4 * whole + byte]);
      }
    }
    lanes hashes;
    hashes.fill(seed);
    for (std::uint32_t* const target : {out.first, out.second}) {
      for (const lanes& row : std::span(rows).first(whole + length % 4)) {
#pragma GCC unroll 1  // Unrolled, g++ no longer sees the vectors in it.
        for (std::size_t lane = 0; lane < ways; ++lane)
          hashes[lane] = spark_hash::absorb(hashes[lane], row[lane]);
      }
      for (std::uint32_t& hash : hashes) hash = spark_hash::finish(hash, length);
      for (std::size_t lane = 0; lane < ways; ++lane) target[bunch[lane]] = hashes[lane];
    }
  });
}

[[gnu::flatten]] void xxh64_of_texts(text_keys keys, std::uint64_t* hashes) {
  const auto hash = [=](std::size_t i, std::size_t length)
                        HWY_ATTR { hashes[i] = XXH64(keys[i].data(), length, 0); };
  const keys_by_length lists(keys, [=](std::size_t i) HWY_ATTR { hash(i, keys[i].size()); });
  lists.in_bunches<1>([=](const auto& bunch, std::size_t length)
                          HWY_ATTR { hash(bunch[0], length); });
}

void fnv1_of_texts(text_keys keys, std::uint64_t* hashes) {
  // One key's multiplications wait for each other; those of several keep the multiplier busy.
  constexpr std::size_t ways = 5;
  const keys_by_length lists(keys, [=](std::size_t i) HWY_ATTR { hashes[i] = fnv1(keys[i]); });
  lists.in_bunches<ways>([=](const auto& bunch, std::size_t length) HWY_ATTR {
    std::array<std::uint64_t, ways> states;
    states.fill(fnv_basis);
    for (std::size_t at = 0; at < length; ++at) {
      for (std::size_t i = 0; i < ways; ++i) states[i] = fnv1_step(states[i], keys[bunch[i]][at]);
    }
    for (std::size_t i = 0; i < ways; ++i) hashes[bunch[i]] = states[i];
  });
}

}  // namespace
}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace maybeset::core {

void hash_for_spark(std::span<const std::uint64_t> keys, std::uint32_t seed, spark_hashes out) {
  MAYBESET_KERNEL(spark_of_integers)(keys, seed, out);
}

void hash_for_spark(std::span<const std::string_view> keys, std::uint32_t seed, spark_hashes out) {
  MAYBESET_KERNEL(spark_of_texts)(keys, seed, out);
}

void hash_for_parquet(std::span<const std::string_view> keys, std::uint64_t* hashes) {
  MAYBESET_KERNEL(xxh64_of_texts)(keys, hashes);
}

void hash_for_dcso(std::span<const std::string_view> keys, std::uint64_t* hashes) {
  MAYBESET_KERNEL(fnv1_of_texts)(keys, hashes);
}

}  // namespace maybeset::core
#endif
