#pragma once

// From a Python collection to batches of keys for the core, a slice at a time.

#include <nanobind/nanobind.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "maybeset/keys.hpp"

namespace maybeset::python {

/// The core partitions an insert this large, and still ends it before Ctrl-C feels slow.
inline constexpr std::size_t max_slice_rows = std::size_t{1} << 24;

/// Some consecutive rows. `keys` can be read without the GIL.
struct key_slice {
  key_batch keys;
  /// The rows of this slice that are null, in order. They are left out of `keys`.
  std::span<const std::size_t> nulls = {};
  /// Keeps `keys` readable after the visit. Null if they lie in scratch space.
  std::shared_ptr<const void> owner = {};

  std::size_t rows() const { return keys.size() + nulls.size(); }
};

using slice_visitor = std::function<void(key_slice&&)>;

/// Visits all the rows in order, and returns how many there were. Signal handlers and other
/// threads run between slices. If a row is no key or an iterator raises, the rows before it are
/// still visited.
std::size_t for_each_slice(nanobind::handle keys, const slice_visitor& visit);

/// Visits keys that have no nulls among them.
void slice_batch(const key_batch& keys, const slice_visitor& visit);

/// A visitor that gives each slice this owner, and passes it on.
slice_visitor owned_by(std::shared_ptr<const void> owner, const slice_visitor& visit);

// The readers behind for_each_slice. The first two return false if `keys` is not theirs to read.
bool read_arrow(nanobind::handle keys, const slice_visitor& visit);
bool read_buffer(nanobind::handle keys, const slice_visitor& visit);
void read_iterable(nanobind::handle keys, const slice_visitor& visit);

}  // namespace maybeset::python
