#include "layout/growth.hpp"

#include <algorithm>
#include <cmath>

#include "layout/sizing.hpp"
#include "maybeset/options.hpp"

namespace maybeset::core {
namespace {

// With the collision share these add up to 1: later layers halve theirs, and so take 4% in all.
constexpr double first_layer_share = 0.95;
constexpr double second_layer_share = 0.02;
// Layers are sized for less than their rate, so that one measured near its capacity has room.
constexpr double sizing_share = 0.97;

constexpr std::uint64_t smallest_later_layer = 256;
// Few layers keep lookups fast; past this many keys, memory matters more.
constexpr std::uint64_t doubling_from = 1 << 24;

}  // namespace

layer_plan plan_layer(std::uint64_t capacity, double error_rate, std::size_t index) {
  if (index == 0) return {capacity, error_rate * first_layer_share};
  // One key too many should not multiply the size.
  layer_plan plan{std::max(capacity / 4, smallest_later_layer), error_rate * second_layer_share};
  for (std::size_t i = 1; i < index; ++i) {
    plan.capacity =
        std::min(plan.capacity * (plan.capacity < doubling_from ? 4 : 2), key_count::max);
    plan.error_rate /= 2;
  }
  return plan;
}

std::uint64_t planned_capacity(std::uint64_t capacity, double error_rate, std::size_t layers) {
  std::uint64_t keys = 0;
  for (std::size_t i = 0; i < layers; ++i) keys += plan_layer(capacity, error_rate, i).capacity;
  return keys;
}

double sizing_rate(double allowed_rate) { return allowed_rate * sizing_share; }

layer_shape shape_of_layer(std::uint64_t capacity, double error_rate, bool wide, std::size_t index,
                           unsigned most_sections) {
  const auto keys = static_cast<double>(planned_capacity(capacity, error_rate, index + 1));
  if (index >= max_layers || (index != 0 && !wide && keys > narrow_hash_limit(error_rate))) {
    throw error(
        error_code::full,
        "this filter cannot grow further and keep its rate; build one with a larger capacity");
  }
  const layer_plan plan = plan_layer(capacity, error_rate, index);
  return shape_for_keys(plan.capacity, sizing_rate(plan.error_rate), most_sections);
}

std::uint64_t room_left(const layer_shape& shape, double measured_rate, double allowed_rate) {
  if (measured_rate >= allowed_rate) return 0;
  const double gap = static_cast<double>(keys_at_error_rate(shape, allowed_rate)) -
                     static_cast<double>(keys_at_error_rate(shape, measured_rate));
  if (gap <= 0) return 0;
  // The gap is an estimate, so stop short and measure again. Keys that look present are not
  // counted, though the model counts them.
  const double room = (gap * 7 / 8 - 1.5 * std::sqrt(gap)) * (1 - allowed_rate);
  return static_cast<std::uint64_t>(std::max(room, 0.0));
}

}  // namespace maybeset::core
