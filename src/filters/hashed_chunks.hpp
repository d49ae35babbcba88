#pragma once

// Turns a batch of keys into hashes, a cache-sized chunk at a time.

#include <cstddef>
#include <functional>

#include "maybeset/core/layer.hpp"
#include "maybeset/keys.hpp"
#include "maybeset/options.hpp"

namespace maybeset::core {

struct chunk_options {
  /// With more than one thread, chunks are visited at the same time and in any order.
  threads limit = {};
  /// Whether the visitor takes spans whose `unmixed` is set, as layers and operator[] do.
  bool accepts_unmixed = false;
};

/// Calls `visit(hashes, index of their first key)` for all the keys. It does not check their kind.
void for_each_chunk(const key_batch& keys, const key_hasher& hasher, const chunk_options& options,
                    const std::function<void(const hash_span&, std::size_t)>& visit);

/// The same for a visitor that takes unmixed spans of any length: an array of integers is not cut
/// up, so that a layer can keep one section at a time in the cache.
void for_each_span(const key_batch& keys, const key_hasher& hasher, threads limit,
                   const std::function<void(const hash_span&, std::size_t)>& visit);

/// How many threads are worth starting for this batch, within `limit`.
unsigned useful_threads(threads limit, const key_batch& keys);

}  // namespace maybeset::core
