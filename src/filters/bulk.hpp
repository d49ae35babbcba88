#pragma once

// A whole batch on one layer, in whatever order is fastest. The caller checks the kind of key.

#include "maybeset/core/layer.hpp"
#include "maybeset/keys.hpp"
#include "maybeset/options.hpp"

namespace maybeset::core {

void bulk_insert(layer& bits, const key_batch& keys, const key_hasher& hasher, threads limit);

}  // namespace maybeset::core
