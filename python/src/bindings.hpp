#pragma once

// The parts of maybeset._core. Its stub, _core.pyi, lists them all.

#include <nanobind/nanobind.h>

#include "shared_filter.hpp"

namespace maybeset::python {

using filter_class = nanobind::class_<shared_filter>;

/// The calls that every filter has.
filter_class bind_filter(nanobind::module_& module);
/// Making each type of filter, and the calls that only one type has.
void bind_types(nanobind::module_& module, filter_class& filter);
void bind_files(nanobind::module_& module, filter_class& filter);
void bind_counter(nanobind::module_& module);

}  // namespace maybeset::python
