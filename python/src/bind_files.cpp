#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>

#include <optional>
#include <vector>

#include "bindings.hpp"
#include "gil.hpp"
#include "maybeset/open.hpp"
#include "maybeset/parquet_file.hpp"

namespace nb = nanobind;

namespace maybeset::python {
namespace {

using byte_array = nb::ndarray<nb::numpy, const std::uint8_t, nb::ndim<1>>;
using byte_buffer = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Python cannot say when an object dies, so the lock can be released before then.
struct file_lock {
  explicit file_lock(const std::filesystem::path& path) {
    std::optional<gil_release> released(std::in_place);
    file.emplace(path, locked_file::hold::briefly, [&released] {
      released.reset();
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      released.emplace();
    });
  }

  std::optional<locked_file> file;
};

std::unique_ptr<any_filter> open_path(const std::filesystem::path& path,
                                      const std::string& key_type, const std::string& column,
                                      double rate, bool map) {
  const gil_release released;
  return open_filter(
      path, {.key_type = key_type, .parquet_column = column, .map = map, .error_rate = rate});
}

std::unique_ptr<any_filter> open_bytes(const byte_buffer& bytes, const std::string& key_type,
                                       const std::string& column, double rate) {
  const gil_release released;
  return filter_from_bytes(std::as_bytes(std::span(bytes.data(), bytes.size())),
                           {.key_type = key_type, .parquet_column = column, .error_rate = rate});
}

byte_array file_bytes(shared_filter& self) {
  using bytes = std::vector<std::byte>;
  auto file = std::make_unique<bytes>();
  self.without_gil(intent::read, [&](any_filter& filter) { *file = filter.to_bytes(); });
  const nb::capsule owner(file.get(), [](void* p) noexcept { delete static_cast<bytes*>(p); });
  const bytes& owned = *file.release();
  return {reinterpret_cast<const std::uint8_t*>(owned.data()), {owned.size()}, owner};
}

nb::bytes without_data(shared_filter& self) {
  std::string file;
  self.without_gil(intent::read, [&](any_filter& filter) {
    file = dynamic_cast<parquet_column_filter&>(filter).without_data();
  });
  return nb::bytes(file.data(), file.size());
}

void save(shared_filter& self, file_lock& lock) {
  self.without_gil(intent::read, [&](any_filter& filter) {
    locked_file& file = lock.file.value();
    // A Parquet column's filter has no file to save, which is the more useful thing to say.
    if (dynamic_cast<parquet_column_filter*>(&filter) == nullptr) require_replaceable(file.path());
    filter.save(file);
  });
}

}  // namespace

void bind_files(nb::module_& module, filter_class& filter) {
  module.def("open_path", open_path);
  module.def("open_bytes", open_bytes);
  nb::class_<file_lock>(module, "FileLock")
      .def(nb::init<std::filesystem::path>())
      .def("close", [](file_lock& lock) { lock.file.reset(); });
  filter.def("_without_data", without_data);
  filter.def("_file_bytes", file_bytes).def("_save", save);
}

}  // namespace maybeset::python
