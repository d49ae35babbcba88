#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <concepts>
#include <vector>

#include "batches.hpp"
#include "bindings.hpp"
#include "keys/key.hpp"
#include "maybeset/core/classic.hpp"
#include "maybeset/core/counting.hpp"
#include "maybeset/core/growing.hpp"
#include "maybeset/core/window.hpp"
#include "maybeset/open.hpp"
#include "single_keys.hpp"

namespace nb = nanobind;

namespace maybeset::python {
namespace {

using contents = std::unique_ptr<any_filter>;
using core::key_hasher;
using positions = std::vector<std::uint64_t>;

template <class Filter>
contents boxed(Filter filter) {
  return std::make_unique<Filter>(std::move(filter));
}

template <class Filter>
contents make(key_kind kind, std::uint64_t seed, double capacity, double error_rate) {
  return std::make_unique<Filter>(key_hasher(kind, seed), capacity, error_rate);
}

template <class Filter>
Filter& as(any_filter& filter) {
  return dynamic_cast<Filter&>(filter);
}

/// `work(filter, the key's hash)`, or an empty result for a null.
template <class Filter, class Work>
auto with_hash(shared_filter& self, intent mode, nb::handle object, Work work) {
  using result = std::invoke_result_t<Work, Filter&, core::key_hash>;
  return visit_key(object, [&]<class Key>(Key key, PyObject*) -> result {
    if constexpr (std::same_as<Key, null_key>) {
      return {};
    } else {
      return self.briefly(mode, [&](any_filter& any) {
        auto& filter = as<Filter>(any);
        return std::invoke(work, filter, hash_of(filter.hasher(), key));
      });
    }
  });
}

void bind_counting(nb::module_& module, filter_class& filter) {
  using core::counting;
  module.def("counting", make<counting>);
  filter.def(
      "_erase",
      [](shared_filter& self, nb::handle key) {
        return with_hash<counting>(self, intent::write, key, &counting::erase_one);
      },
      nb::arg("key").none());
  filter.def("_erase_many", erase_all, nb::arg("keys").none(), nb::arg("answers"));
  filter.def("_to_filter", [](shared_filter& self) {
    contents plain;
    self.without_gil(intent::read,
                     [&](any_filter& any) { plain = boxed(as<counting>(any).to_filter()); });
    return plain;
  });
}

void bind_window(nb::module_& module, filter_class& filter) {
  using core::window;
  module.def("window", make<window>);
  module.def("window_by_clock", [](key_kind kind, std::uint64_t seed, double keys, double rate) {
    return boxed(window::by_clock(key_hasher(kind, seed), keys, rate));
  });
  filter.def("_advance", [](shared_filter& self) {
    self.without_gil(intent::write, [](any_filter& any) { as<window>(any).advance(); });
  });
}

void bind_classic(nb::module_& module, filter_class& filter) {
  using core::classic;
  module.def("classic", make<classic>);
  module.def("classic_of_shape",
             [](key_kind kind, std::uint64_t seed, std::uint64_t bits, std::uint64_t hashes) {
               return boxed(classic::of_shape(key_hasher(kind, seed), bits, hashes));
             });
  module.def("classic_for_own_hashes", [](std::uint64_t bits, std::uint64_t hashes) {
    return boxed(classic::for_own_hashes(bits, hashes));
  });
  filter.def("_bit_count", [](shared_filter& self) {
    return self.briefly(intent::read, [](any_filter& any) { return as<classic>(any).bit_count(); });
  });
  filter.def("_hash_count", [](shared_filter& self) {
    return self.briefly(intent::read,
                        [](any_filter& any) { return as<classic>(any).hash_count(); });
  });
  filter.def("_bit", [](shared_filter& self, std::uint64_t at) {
    return self.briefly(intent::read, [&](any_filter& any) { return as<classic>(any).bit(at); });
  });
  filter.def("_set_bits", [](shared_filter& self, const positions& bits) {
    return self.briefly(intent::write,
                        [&](any_filter& any) { return as<classic>(any).set_bits(bits); });
  });
  filter.def(
      "_positions",
      [](shared_filter& self, nb::handle key) {
        return with_hash<classic>(self, intent::read, key, &classic::positions);
      },
      nb::arg("key").none());
}

}  // namespace

void bind_types(nb::module_& module, filter_class& filter) {
  nb::enum_<key_kind>(module, "KeyKind")
      .value("UNSET", key_kind::unset)
      .value("TEXT", key_kind::text)
      .value("TEXT_IGNORING_CASE", key_kind::text_ignoring_case)
      .value("INTEGER", key_kind::integer);
  module.def("growing", make<core::growing>);
  module.def("foreign",
             [](std::string_view format, double capacity, double rate, std::string_view key_type) {
               return make_filter(format, capacity, rate, key_type);
             });
  bind_counting(module, filter);
  bind_window(module, filter);
  bind_classic(module, filter);
}

}  // namespace maybeset::python
