#pragma once

// Batch calls on the array of a classic filter, which maybeset/core/classic_layout.hpp defines.
// The hashes must be mixed.

#include <cstdint>

#include "maybeset/core/classic_layout.hpp"
#include "maybeset/core/hash_span.hpp"

namespace maybeset::core {

void insert_in_classic(std::uint64_t* words, const classic_shape& shape, const hash_span& keys);
void find_in_classic(const std::uint64_t* words, const classic_shape& shape, const hash_span& keys,
                     bool* found);

}  // namespace maybeset::core
