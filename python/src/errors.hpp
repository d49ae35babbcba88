#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "maybeset/error.hpp"
#include "shared_filter.hpp"

namespace maybeset::python {

/// The message of a `full` error, with the way out that Python has for this filter.
std::string refusal_by(const shared_filter& filter, const error& full);

/// Adds our exception classes to the module, and has nanobind raise them.
void register_errors(nanobind::module_& module);

/// In a `catch` block that nanobind does not surround: sets Python's error from the exception.
void set_python_error() noexcept;

}  // namespace maybeset::python
