#include "keys/slices.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "gil.hpp"
#include "maybeset/error.hpp"

namespace nb = nanobind;

namespace maybeset::python {
namespace {

/// These are iterable, but whoever passes one means a key, not its characters.
bool is_one_key(PyObject* keys) {
  return PyUnicode_Check(keys) || PyBytes_Check(keys) || PyByteArray_Check(keys) ||
         (PyMemoryView_Check(keys) && PyMemoryView_GET_BUFFER(keys)->itemsize == 1) ||
         PyLong_Check(keys);
}

}  // namespace

std::size_t for_each_slice(nb::handle keys, const slice_visitor& visit) {
  if (is_one_key(keys.ptr())) {
    throw error(error_code::wrong_key_kind,
                "expected many keys, not one " + printable(Py_TYPE(keys.ptr())->tp_name) +
                    ". Use add(key) or `key in f`, or put it in a list");
  }
  std::size_t rows = 0;
  interpreter_turns turns;
  const slice_visitor step = [&](key_slice&& slice) {
    rows += slice.rows();
    visit(std::move(slice));
    turns.offer();
  };
  if (!read_buffer(keys, step) && !read_arrow(keys, step)) read_iterable(keys, step);
  return rows;
}

void slice_batch(const key_batch& keys, const slice_visitor& visit) {
  for (std::size_t first = 0; first < keys.size(); first += max_slice_rows) {
    visit({keys.slice(first, std::min(max_slice_rows, keys.size() - first))});
  }
}

slice_visitor owned_by(std::shared_ptr<const void> owner, const slice_visitor& visit) {
  return [owner = std::move(owner), &visit](key_slice&& slice) {
    slice.owner = owner;
    visit(std::move(slice));
  };
}

}  // namespace maybeset::python
