#pragma once

// Slices that outlast their visit, for calls that must change all the keys or none.

#include <nanobind/nanobind.h>

#include <span>
#include <vector>

#include "keys/slices.hpp"

namespace maybeset::python {

/// All the rows, held. Throws unless each is a null or a key of the same kind as the others.
std::vector<key_slice> read_whole(nanobind::handle keys);

/// Whether this is a list or an object array in which no row can fail. That is quicker to find out
/// than to hold its keys.
bool has_only_sound_objects(nanobind::handle keys);

/// Held slices of one kind as a single one, which is valid for as long as they are.
key_slice joined(std::span<const key_slice> slices);

}  // namespace maybeset::python
