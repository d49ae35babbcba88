#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>

#include <optional>
#include <tuple>

#include "batches.hpp"
#include "bindings.hpp"
#include "single_keys.hpp"

namespace nb = nanobind;

namespace maybeset::python {
namespace {

nb::dict info(shared_filter& self) {
  filter_info info;
  self.without_gil(intent::read, [&](any_filter& filter) { info = filter.info(); });
  nb::dict fields;
  fields["format"] = info.format;
  fields["type"] = info.type;
  fields["key_type"] = info.key_type;
  fields["capacity"] = info.capacity;
  fields["error_rate"] = info.error_rate;
  fields["size_in_bytes"] = info.size_in_bytes;
  fields["fill"] = info.fill;
  fields["estimated_count"] = info.estimated_count;
  fields["estimated_error_rate"] = info.estimated_error_rate;
  for (const auto& [name, value] : info.details) fields[name.c_str()] = value;
  return fields;
}

/// As much of info() as our own format knows without reading the bits.
nb::dict header(shared_filter& self) {
  const core::native_filter* native = self.native();
  if (native == nullptr) return info(self);
  const auto [kind, capacity, size] = self.briefly(intent::read, [&](any_filter&) {
    return std::tuple(native->kind(), native->capacity(), native->size_in_bytes());
  });
  nb::dict fields;
  fields["key_type"] = name_of(kind);
  fields["capacity"] = capacity;
  fields["error_rate"] = native->header().error_rate;
  fields["size_in_bytes"] = size;
  return fields;
}

bool equals(shared_filter& self, shared_filter& other) {
  bool equal = false;
  self.without_gil(intent::read, other,
                   [&](any_filter& a, const any_filter& b) { equal = a.equals(b); });
  return equal;
}

std::unique_ptr<any_filter> clone(shared_filter& self) {
  std::unique_ptr<any_filter> copy;
  self.without_gil(intent::read, [&](any_filter& filter) { copy = filter.clone(); });
  return copy;
}

/// The name of a type of ours, or nothing for another system's.
std::optional<std::string_view> native_type(const any_filter& filter) {
  const auto* native = dynamic_cast<const core::native_filter*>(&filter);
  return native != nullptr ? std::optional(name_of(native->header().type)) : std::nullopt;
}

}  // namespace

filter_class bind_filter(nb::module_& module) {
  nb::class_<any_filter>(module, "Contents").def_prop_ro("type", native_type);
  module.def("adopt_single_key_methods", adopt_single_key_methods);

  const auto any_keys = nb::arg("keys").none();
  return filter_class(module, "Filter", nb::type_slots(single_key_slots()))
      .def(nb::init<std::unique_ptr<any_filter>>())
      .def("_info", info)
      .def("_header", header)
      .def("_update", insert_all, any_keys, nb::arg("threads"))
      .def("_contains_many", find_all, any_keys, nb::arg("threads"), nb::arg("answers"))
      .def("_try_add_many", try_insert_all, any_keys, nb::arg("answers"))
      .def("_merge",
           [](shared_filter& self, shared_filter& other) {
             self.without_gil(intent::write, other, &any_filter::merge);
           })
      .def("_intersect",
           [](shared_filter& self, shared_filter& other) {
             self.without_gil(intent::write, other, &any_filter::intersect);
           })
      .def("_equals", equals)
      .def("_clear",
           [](shared_filter& self) { self.without_gil(intent::write, &any_filter::clear); })
      .def("_clone", clone);
}

}  // namespace maybeset::python
