#include "keys/key.hpp"

#include <string>

#include "keys/exported_buffer.hpp"
#include "maybeset/error.hpp"

namespace nb = nanobind;

namespace maybeset::python {
namespace {

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

bool is_pandas_null(PyObject* object) {
  const std::string_view name = Py_TYPE(object)->tp_name;
  return name == "NAType" || name == "NaTType";
}

/// An item of a V array. The items of a structured array have the same class.
bool is_numpy_raw_bytes(PyObject* object) {
  return std::string_view(Py_TYPE(object)->tp_name) == "numpy.void" &&
         exported_buffer(object).item_letter() == 'x';
}

[[noreturn]] void refuse(PyObject* object) {
  const std::string name = Py_TYPE(object)->tp_name;
  std::string way_out = "Convert it to one of those, the same way wherever the filter is used";
  if (PyFloat_Check(object) || name.starts_with("numpy.float")) {
    way_out =
        "Equal-looking floats can differ in their bits: round them to integers or format them as "
        "text. If NaN marks missing values, use None, or a nullable column: astype('Int64')";
  } else if (PyList_Check(object) || PyAnySet_Check(object) || name == "numpy.ndarray") {
    way_out = "For many keys, call update, contains_many or try_add_many";
  }
  throw error(error_code::wrong_key_kind,
              "a key is str, bytes or int, not " + printable(name) + ". " + way_out);
}

}  // namespace

nb::object plain_key(nb::handle object) {
  // __index__ may run any code, which could drop the last reference to the object.
  nb::object key = nb::borrow(object);
  if (PyUnicode_Check(key.ptr()) || PyLong_Check(key.ptr()) || PyBytes_Check(key.ptr()) ||
      key.is_none())
    return key;
  if (PyByteArray_Check(key.ptr()) || PyMemoryView_Check(key.ptr())) {
    return checked(PyBytes_FromObject(key.ptr()));
  }
  if (PyIndex_Check(key.ptr())) {
    PyObject* number = PyNumber_Index(key.ptr());
    if (number != nullptr || !PyErr_ExceptionMatches(PyExc_TypeError)) return checked(number);
    PyErr_Clear();
  }
  if (is_pandas_null(key.ptr())) return nb::none();
  if (is_numpy_raw_bytes(key.ptr())) return checked(PyBytes_FromObject(key.ptr()));
  refuse(key.ptr());
}

std::string_view encoded_text(PyObject* text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text, &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<std::size_t>(size)};
}

integer_key large_integer(PyObject* number) {
  const long long value = PyLong_AsLongLong(number);
  if (PyErr_Occurred() == nullptr) return value;
  PyErr_SetString(PyExc_OverflowError,
                  "an integer key is from -2**63 to 2**64 - 1. For larger ones, make every key "
                  "text: str(key) or key.to_bytes(16, 'big')");
  throw nb::python_error();
}

}  // namespace maybeset::python
