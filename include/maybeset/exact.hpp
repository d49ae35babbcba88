#pragma once

// Exact answers: the filter rejects most absent keys, and your own source confirms the rest.
// The filter must hold every key of that source.

#include <concepts>
#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include "maybeset/core/key_traits.hpp"

namespace maybeset {

/// The indexes of the keys that may be present, in order, for a source that is asked in bulk.
template <class Filter, core::indexed_range Batch>
std::vector<std::size_t> candidates(const Filter& filter, const Batch& keys) {
  const std::size_t count = std::ranges::size(keys);
  const auto maybe = std::make_unique<bool[]>(count);
  filter.may_contain(keys, std::span(maybe.get(), count));
  std::vector<std::size_t> indexes;
  for (std::size_t i = 0; i < count; ++i) {
    if (maybe[i]) indexes.push_back(i);
  }
  return indexes;
}

/// Fills `answers` with the truth, calling `is_present(key)` for the candidates only, in order.
/// Returns how many calls that took.
template <class Filter, core::indexed_range Batch,
          std::invocable<std::ranges::range_reference_t<const Batch>> Lookup>
std::size_t contains_exactly(const Filter& filter, const Batch& keys, std::span<bool> answers,
                             Lookup is_present) {
  filter.may_contain(keys, answers);
  const auto key_at = core::element_of(keys);
  std::size_t lookups = 0;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    if (!answers[i]) continue;
    answers[i] = static_cast<bool>(is_present(key_at(i)));
    ++lookups;
  }
  return lookups;
}

}  // namespace maybeset
