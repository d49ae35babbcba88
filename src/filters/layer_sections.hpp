#pragma once

#include "layout/section.hpp"
#include "maybeset/core/layer.hpp"

namespace maybeset::core {

/// The caller sees to it that the layer is verified, or writable.
inline section section_of(const layer& bits, unsigned number) {
  return section::of(bits.memory().unchecked_words(), bits.shape(), number);
}

}  // namespace maybeset::core
