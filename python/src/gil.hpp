#pragma once

#include <Python.h>
#include <unistd.h>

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

}  // namespace maybeset::python
