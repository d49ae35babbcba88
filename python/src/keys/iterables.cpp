// Keys from any Python iterable.

#include "keys/gatherer.hpp"
#include "keys/slices.hpp"

namespace nb = nanobind;

namespace maybeset::python {

void read_iterable(nb::handle keys, const slice_visitor& visit) {
  gatherer::run(visit, [&](gatherer& gather) {
    PyObject* all = keys.ptr();
    if (!PyList_CheckExact(all) && !PyTuple_CheckExact(all)) {
      for (const nb::handle key : keys) visit_key(key.ptr(), gather);
      return;
    }
    // Another thread may change a list during a slice, so nothing about it is remembered.
    constexpr Py_ssize_t ahead = 16;
    for (Py_ssize_t i = 0; i < Py_SIZE(all); ++i) {
      PyObject** items = PySequence_Fast_ITEMS(all);
      if (i + ahead < Py_SIZE(all)) __builtin_prefetch(items[i + ahead]);
      visit_key(items[i], gather);
    }
  });
}

}  // namespace maybeset::python
