#include "kernels/foreign_hashes.hpp"

#include <xxhash.h>

#include "kernels/targets.hpp"
#include "layout/foreign_hash.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/foreign_hashes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace {

template <class Key>
void spark_hashes_of(std::span<const Key> keys, std::uint32_t seed, spark_hashes out) {
  for (std::size_t i = 0; i < keys.size(); ++i) out.first[i] = spark_hash::of(keys[i], seed);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    out.second[i] = spark_hash::of(keys[i], out.first[i]);
  }
}

}  // namespace
}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace maybeset::core {

void hash_for_spark(std::span<const std::uint64_t> keys, std::uint32_t seed, spark_hashes out) {
  MAYBESET_KERNEL(spark_hashes_of<std::uint64_t>)(keys, seed, out);
}

void hash_for_spark(std::span<const std::string_view> keys, std::uint32_t seed, spark_hashes out) {
  MAYBESET_KERNEL(spark_hashes_of<std::string_view>)(keys, seed, out);
}

void hash_with_xxh64(std::span<const std::string_view> keys, std::uint64_t* hashes) {
  for (const std::string_view key : keys) *hashes++ = XXH64(key.data(), key.size(), 0);
}

void hash_with_fnv1(std::span<const std::string_view> keys, std::uint64_t* hashes) {
  for (const std::string_view key : keys) *hashes++ = fnv1(key);
}

}  // namespace maybeset::core
#endif
