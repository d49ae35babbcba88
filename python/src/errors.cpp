#include "errors.hpp"

#include <cerrno>
#include <exception>
#include <new>

namespace nb = nanobind;

namespace maybeset::python {
namespace {

PyObject* damaged_error = nullptr;
PyObject* full_error = nullptr;

PyObject* class_of(error_code code) {
  switch (code) {
    case error_code::wrong_key_kind:
      return PyExc_TypeError;
    case error_code::full:
      return full_error;
    case error_code::damaged:
      return damaged_error;
    case error_code::io:
    case error_code::locked:
      return PyExc_OSError;
    case error_code::out_of_memory:
      return PyExc_MemoryError;
    default:
      return PyExc_ValueError;
  }
}

void set_error(const error& failure) {
  const int number = failure.code() == error_code::locked ? EAGAIN : failure.os_error();
  if (class_of(failure.code()) != PyExc_OSError || number == 0) {
    PyErr_Format(class_of(failure.code()), "%s", failure.what());
    return;
  }
  // Given the number, OSError picks its subclass: FileNotFoundError, PermissionError, ...
  const auto arguments =
      nb::steal(Py_BuildValue("(iN)", number, PyUnicode_FromFormat("%s", failure.what())));
  if (arguments) PyErr_SetObject(PyExc_OSError, arguments.ptr());
}

PyObject* add_class(nb::module_& module, const char* name, const char* doc) {
  const std::string full_name = std::string("maybeset.") + name;
  PyObject* type = PyErr_NewExceptionWithDoc(full_name.c_str(), doc, PyExc_ValueError, nullptr);
  if (type == nullptr) throw nb::python_error();
  module.attr(name) = nb::handle(type);
  return type;
}

}  // namespace

std::string refusal_by(const shared_filter& filter, const error& full) {
  return full.what() + std::string(filter.is_foreign()
                                       ? "; to allow a higher rate, give error_rate= to load"
                                       : "");
}

void register_errors(nb::module_& module) {
  damaged_error = add_class(module, "DamagedFilterError",
                            "The bytes are not a whole filter that this release can read.");
  full_error = add_class(module, "FilterFullError", "Going on would break the promised rate.");
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const error& failure) {
      set_error(failure);
    }
  });
}

void set_python_error() noexcept {
  try {
    throw;
  } catch (nb::python_error& failure) {
    failure.restore();
  } catch (const error& failure) {
    set_error(failure);
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& failure) {
    PyErr_SetString(PyExc_RuntimeError, failure.what());
  }
}

}  // namespace maybeset::python
