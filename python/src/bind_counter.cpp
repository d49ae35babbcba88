#include "batches.hpp"
#include "bindings.hpp"

namespace nb = nanobind;

namespace maybeset::python {

void bind_counter(nb::module_& module) {
  nb::class_<distinct_counter>(module, "DistinctCounter")
      .def(nb::init<key_kind>())
      .def("update", count_all, nb::arg("keys").none(), nb::arg("threads"))
      .def("capacity", &distinct_counter::capacity)
      .def("to_bytes",
           [](const distinct_counter& self) {
             const std::vector<std::byte> bytes = self.to_bytes();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("merge", [](distinct_counter& self, const nb::bytes& other) {
        const std::span bytes(static_cast<const std::byte*>(other.data()), other.size());
        self.merge(distinct_counter::from_bytes(bytes));
      });
}

}  // namespace maybeset::python
