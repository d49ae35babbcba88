#include "keys/slices.hpp"

#include <algorithm>
#include <chrono>
#include <string>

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

/// Whoever removes keys from a counting filter must know which ones went in.
void visit_or_say_how_far(const slice_visitor& visit, const key_slice& slice,
                          std::size_t keys_done) {
  try {
    visit(slice);
  } catch (const error& failure) {
    if (failure.code() != error_code::full) throw;
    throw error(error_code::full, failure.what() + ("; the first " + std::to_string(keys_done)) +
                                      " keys of this batch stay added");
  }
}

void let_others_run() { const gil_release released; }

/// Does what the interpreter does between instructions: runs signal handlers, and now and then
/// other threads. Small slices keep the GIL, and there may be no end of them.
class interpreter_turns {
 public:
  void offer() {
    if (clock::now() >= next_) {
      let_others_run();
      next_ = clock::now() + interval;
    }
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }

 private:
  using clock = std::chrono::steady_clock;
  /// A waiting thread asks for the GIL only once it has waited 5 ms without a release.
  static constexpr std::chrono::milliseconds interval{10};

  clock::time_point next_ = clock::now() + interval;
};

}  // namespace

std::size_t for_each_slice(nb::handle keys, const slice_visitor& visit) {
  if (is_one_key(keys.ptr())) {
    throw error(error_code::wrong_key_kind,
                "expected many keys, not one " + printable(Py_TYPE(keys.ptr())->tp_name) +
                    ". Use add(key) or `key in f`, or put it in a list");
  }
  std::size_t rows = 0;
  std::size_t keys_done = 0;
  interpreter_turns turns;
  const slice_visitor step = [&](const key_slice& slice) {
    visit_or_say_how_far(visit, slice, keys_done);
    keys_done += slice.keys.size();
    rows += slice.rows();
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

}  // namespace maybeset::python
