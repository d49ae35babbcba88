#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <chrono>

namespace maybeset::python {

/// Lets other Python threads run for as long as it lives.
class gil_release {
 public:
  gil_release() : state_(PyEval_SaveThread()) {}
  gil_release(const gil_release&) = delete;
  gil_release& operator=(const gil_release&) = delete;

  ~gil_release() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // At exit, Python before 3.14 ends a daemon thread here with pthread_exit. Unwinding through
      // a destructor would abort the process, so the thread sleeps instead, as it does from 3.14.
      for (;;) pause();
    }
  }

 private:
  PyThreadState* state_;
};

/// Does what the interpreter does between instructions: runs signal handlers, and now and then
/// other threads. Small slices of a batch keep the GIL, and there may be no end of them.
class interpreter_turns {
 public:
  void offer() {
    if (clock::now() >= next_) {
      let_others_run();
      next_ = clock::now() + interval;
    }
    if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
  }

 private:
  using clock = std::chrono::steady_clock;
  /// A waiting thread asks for the GIL only once it has waited 5 ms without a release.
  static constexpr std::chrono::milliseconds interval{10};

  static void let_others_run() { const gil_release released; }

  clock::time_point next_ = clock::now() + interval;
};

}  // namespace maybeset::python
