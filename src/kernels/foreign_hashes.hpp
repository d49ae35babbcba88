#pragma once

// Other systems' hashes of at most max_chunk keys. layout/foreign_hash.hpp defines them.

#include <cstdint>
#include <span>
#include <string_view>

namespace maybeset::core {

/// Room for a hash of each key, in each array. The first hash is the seed of the second.
struct spark_hashes {
  std::uint32_t* first;
  std::uint32_t* second;
};

void hash_for_spark(std::span<const std::uint64_t> keys, std::uint32_t seed, spark_hashes out);
void hash_for_spark(std::span<const std::string_view> keys, std::uint32_t seed, spark_hashes out);
void hash_for_parquet(std::span<const std::string_view> keys, std::uint64_t* hashes);
void hash_for_dcso(std::span<const std::string_view> keys, std::uint64_t* hashes);

}  // namespace maybeset::core
