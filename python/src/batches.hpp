#pragma once

// Calls for many keys. Each takes its lock a slice at a time.

#include <nanobind/nanobind.h>

#include <cstddef>

#include "maybeset/distinct_counter.hpp"
#include "shared_filter.hpp"

namespace maybeset::python {

// A thread limit of 0 is all cores.

/// These two return the number of rows, nulls included. After a failure a counting filter is as it
/// was; other filters, where a second insert does no harm, keep the keys that went in.
std::size_t insert_all(shared_filter& filter, nanobind::handle keys, unsigned thread_limit);
std::size_t count_all(distinct_counter& counter, nanobind::handle keys, unsigned thread_limit);

// These append one byte a row to `answers`. The two that change the filter first read every row.
// If they fail even so, as by a signal, `answers` covers exactly the rows that took effect.

void find_all(shared_filter& filter, nanobind::handle keys, unsigned thread_limit,
              nanobind::bytearray answers);
void try_insert_all(shared_filter& filter, nanobind::handle keys, nanobind::bytearray answers);
void erase_all(shared_filter& filter, nanobind::handle keys, nanobind::bytearray answers);

}  // namespace maybeset::python
