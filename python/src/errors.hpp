#pragma once

#include <nanobind/nanobind.h>

namespace maybeset::python {

/// Adds our exception classes to the module, and has nanobind raise them.
void register_errors(nanobind::module_& module);

/// In a `catch` block that nanobind does not surround: sets Python's error from the exception.
void set_python_error() noexcept;

}  // namespace maybeset::python
