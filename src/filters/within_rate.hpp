#pragma once

#include <memory>

#include "maybeset/core/native_filter.hpp"

namespace maybeset::core {

/// A fixed or classic filter that throws `full` at the first new key or union that would take it
/// past `error_rate`; the keys before that one stay in. With a rate of 0 it refuses nothing.
template <class Filter>
std::unique_ptr<native_filter> open_within_rate(stored_filter stored, double error_rate);

}  // namespace maybeset::core
