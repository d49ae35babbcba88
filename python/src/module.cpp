#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>

#include "bindings.hpp"
#include "errors.hpp"
#include "maybeset/kernel.hpp"

NB_MODULE(_core, module) {
  using namespace maybeset::python;

  // Daemon threads, and frames kept by tracebacks, hold filters until the process ends.
  nanobind::set_leak_warnings(false);
  guard_forks();
  register_errors(module);
  filter_class filter = bind_filter(module);
  bind_types(module, filter);
  bind_files(module, filter);
  bind_counter(module);

  module.attr("__version__") = MAYBESET_VERSION;
  module.def("kernel_name", maybeset::kernel_name,
             "The vector kernel in use, such as 'avx2'. MAYBESET_KERNEL chooses another.");
}
