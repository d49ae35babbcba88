#pragma once

// The error model of the classic layout. Like sizing.hpp, it gives the same result on every CPU.

#include <cstdint>

#include "maybeset/core/classic_layout.hpp"

namespace maybeset::core {

/// The chance that an absent key passes when `set_bits` of the bits are set.
double classic_error_rate(const classic_shape& shape, double set_bits);

/// The smallest shape that holds the rate with this many keys, with a margin for unlucky ones.
classic_shape classic_shape_for_keys(std::uint64_t keys, double error_rate);

}  // namespace maybeset::core
