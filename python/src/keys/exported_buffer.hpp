#pragma once

#include <Python.h>

#include <algorithm>
#include <string_view>

namespace maybeset::python {

/// An object's memory, through the buffer protocol. If it has none, the view has no dimensions and
/// no letter.
class exported_buffer {
 public:
  explicit exported_buffer(PyObject* object) {
    if (PyObject_GetBuffer(object, &view_, PyBUF_RECORDS_RO) == 0) return;
    PyErr_Clear();
    view_ = {};
  }
  exported_buffer(const exported_buffer&) = delete;
  exported_buffer& operator=(const exported_buffer&) = delete;
  ~exported_buffer() { PyBuffer_Release(&view_); }

  const Py_buffer& view() const { return view_; }

  /// The items' type, as in the struct module; NumPy's raw bytes are 'x'. For records, pointers and
  /// other compound items it is 0.
  char item_letter() const {
    std::string_view format = view_.format != nullptr ? view_.format : "";
    format.remove_prefix(std::min(format.find_first_not_of("@=<>!^0123456789"), format.size()));
    return format.size() == 1 ? format[0] : '\0';
  }

 private:
  Py_buffer view_{};
};

}  // namespace maybeset::python
