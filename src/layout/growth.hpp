#pragma once

// How a growing filter shares out its keys and its rate among layers.

#include <cstddef>
#include <cstdint>

#include "maybeset/core/layout.hpp"

namespace maybeset::core {

inline constexpr std::size_t max_layers = 48;

struct layer_plan {
  std::uint64_t capacity = 0;
  double error_rate = 0;
};

/// Layer `index` of a filter made for `capacity` keys. The rates sum to less than `error_rate`.
layer_plan plan_layer(std::uint64_t capacity, double error_rate, std::size_t index);

/// The keys that its first `layers` layers are planned for, together.
std::uint64_t planned_capacity(std::uint64_t capacity, double error_rate, std::size_t layers);

/// The rate that a layer is sized for: a little less than it is allowed.
double sizing_rate(double allowed_rate);

/// The shape of that layer. Throws `full` if the filter must not grow that far.
layer_shape shape_of_layer(std::uint64_t capacity, double error_rate, bool wide, std::size_t index,
                           unsigned most_sections = max_sections);

/// How many more new keys a layer surely takes before it must be measured again; 0 if it is full.
std::uint64_t room_left(const layer_shape& shape, double measured_rate, double allowed_rate);

}  // namespace maybeset::core
