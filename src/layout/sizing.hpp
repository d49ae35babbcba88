#pragma once

// The error model of the cache-line layout, and the sizes that follow from it.
//
// Filters merge only if their sizes agree, so this uses nothing but IEEE arithmetic and square
// roots, which give the same result on every CPU; log and exp do not.

#include <cstdint>

#include "maybeset/core/layout.hpp"
#include "maybeset/core/stored_filter.hpp"

namespace maybeset::core {

/// 1 - (1 - chance)^trials, which stays exact for tiny chances.
double chance_of_any(double chance, std::uint64_t trials);

/// Throws unless the rate is one that filters accept.
void require_error_rate(double error_rate);

/// The chance that an absent key passes once `keys` distinct keys are in.
double expected_error_rate(const layer_shape& shape, std::uint64_t keys);
/// The most keys for which that stays within `error_rate`.
std::uint64_t keys_at_error_rate(const layer_shape& shape, double error_rate);

/// The best shape that holds the rate with this many keys, with a margin for unlucky ones.
layer_shape shape_for_keys(std::uint64_t keys, double error_rate,
                           unsigned most_sections = max_sections);
/// The shape of at most this size that holds most keys, and how many that is, with that margin.
layer_shape shape_for_size(std::uint64_t size_in_bytes, double error_rate);
std::uint64_t capacity_of(const layer_shape& shape, double error_rate);

/// The share of a promised rate that is kept for keys whose whole hashes collide.
inline constexpr double collision_share = 0.01;
/// The most keys whose 64-bit hashes stay within that share.
double narrow_hash_limit(double error_rate);

/// The header of a new filter: checks the rate, and picks the width of the hash.
filter_header new_header(filter_type type, key_hasher hasher, std::uint64_t capacity,
                         double error_rate);

}  // namespace maybeset::core
