#pragma once

#include <cstddef>
#include <functional>

#include "maybeset/options.hpp"

namespace maybeset::core {

/// How many threads are worth starting for this many keys, within `limit`.
unsigned useful_threads(threads limit, std::size_t keys);

/// Calls `work(i)` for each i below `count`, each on a thread of its own, and rethrows the first
/// failure. No thread outlives the call, so it is safe after fork.
void run_in_parallel(unsigned count, const std::function<void(unsigned)>& work);

/// Splits [0, size) into `count` runs and calls `work(first, length)` for each, as above.
void split_in_parallel(unsigned count, std::size_t size,
                       const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace maybeset::core
