#pragma once

#include "maybeset/core/layer.hpp"
#include "maybeset/keys.hpp"
#include "maybeset/options.hpp"

namespace maybeset::core {

/// Inserts the keys in whatever order is fastest. It does not check their kind.
void bulk_insert(layer& bits, const key_batch& keys, const key_hasher& hasher, threads limit);

}  // namespace maybeset::core
