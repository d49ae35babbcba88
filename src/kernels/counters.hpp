#pragma once

// The counters of counter_layout.hpp, a batch at a time and in order.

#include <cstddef>

#include "maybeset/core/counter_layout.hpp"
#include "maybeset/core/layer.hpp"

namespace maybeset::core {

/// `is_new`, unless null, says for each key whether one of its counters was 0.
void increment_keys(const counter_planes& planes, const layer_shape& shape, const hash_span& keys,
                    bool* is_new);

/// Skips each key that has a counter at 0, as `erased` says. Returns how many keys are wholly
/// gone: erased, and with no counter stuck.
std::size_t decrement_keys(const counter_planes& planes, const layer_shape& shape,
                           const hash_span& keys, bool* erased);

}  // namespace maybeset::core
