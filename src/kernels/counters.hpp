#pragma once

// The counters of maybeset/core/counter_layout.hpp.

#include <cstddef>

#include "maybeset/core/counter_layout.hpp"
#include "maybeset/core/hash_span.hpp"
#include "maybeset/core/layout.hpp"

namespace maybeset::core {

enum class erasure {
  absent,  // A counter was 0, so nothing changed.
  stuck,   // Erased, but a counter stays at its maximum.
  gone,
};

/// True if one of the key's counters was 0.
bool increment_key(const counter_planes& planes, const layer_shape& shape, key_hash key);
erasure decrement_key(const counter_planes& planes, const layer_shape& shape, key_hash key);

/// In order. `is_new` may be null.
void increment_keys(const counter_planes& planes, const layer_shape& shape, const hash_span& keys,
                    bool* is_new);
/// In order. Returns how many keys are `gone`.
std::size_t decrement_keys(const counter_planes& planes, const layer_shape& shape,
                           const hash_span& keys, bool* erased);

}  // namespace maybeset::core
