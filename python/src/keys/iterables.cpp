// Keys from any Python iterable.

#include "keys/gatherer.hpp"
#include "keys/slices.hpp"

namespace nb = nanobind;

namespace maybeset::python {

void read_iterable(nb::handle keys, const slice_visitor& visit) {
  gatherer::run(visit, [keys](gatherer& gather) {
    PyObject* all = keys.ptr();
    const auto size = [all] { return static_cast<std::size_t>(Py_SIZE(all)); };
    if (PyList_CheckExact(all)) {
      gather.take_all(size, [all](std::size_t i) { return PyList_GET_ITEM(all, i); });
    } else {
      for (const nb::handle key : keys) gather.take(key.ptr());
    }
  });
}

}  // namespace maybeset::python
