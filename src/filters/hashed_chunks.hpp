#pragma once

// Turns a batch of keys into hashes, a cache-sized chunk at a time.

#include <cstddef>
#include <functional>

#include "maybeset/core/layer.hpp"
#include "maybeset/keys.hpp"
#include "maybeset/options.hpp"

namespace maybeset::core {

/// No chunk is longer, so visitors can keep their scratch space on the stack.
inline constexpr std::size_t max_chunk = 2048;

struct chunk_options {
  /// With more than one thread, chunks are visited at the same time and in any order.
  threads limit;
  /// Whether the visitor takes spans whose `unmixed` is set, as layers and operator[] do.
  bool accepts_unmixed = false;
  /// The layer that the visitor will touch, and how many of its sections: those lines are fetched
  /// while text is being hashed.
  const layer* upcoming = nullptr;
  unsigned upcoming_sections = 1;
};

/// Calls `visit(hashes, index of their first key)` for all the keys. It does not check their kind.
void for_each_chunk(const key_batch& keys, const key_hasher& hasher, const chunk_options& options,
                    const std::function<void(const hash_span&, std::size_t)>& visit);

}  // namespace maybeset::core
