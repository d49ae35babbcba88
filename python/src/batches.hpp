#pragma once

// Calls for many keys. Each takes its lock a slice at a time.

#include <nanobind/nanobind.h>

#include <cstddef>
#include <functional>
#include <span>

#include "maybeset/distinct_counter.hpp"
#include "shared_filter.hpp"

namespace maybeset::python {

/// A limit of 0 is all cores.
threads threads_for(const key_batch& keys, unsigned limit);

/// These two return the number of rows, nulls included.
std::size_t insert_all(shared_filter& filter, nanobind::handle keys, unsigned thread_limit);
std::size_t count_all(distinct_counter& counter, nanobind::handle keys, unsigned thread_limit);

/// One byte a row: what `ask` answered, or 0 for a null.
nanobind::bytearray answer_all(
    shared_filter& filter, intent mode, nanobind::handle keys,
    const std::function<void(any_filter&, const key_batch&, std::span<bool>)>& ask);

}  // namespace maybeset::python
