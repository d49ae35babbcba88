#include "commands/passes.hpp"

#include <algorithm>

#include "maybeset/core/native_filter.hpp"
#include "maybeset/distinct_counter.hpp"

namespace maybeset::cli {

key_census count_keys(input_files& input, key_kind kind, std::string_view label,
                      const any_filter* among) {
  std::vector<distinct_counter> counters(input.threads(), distinct_counter(kind));
  key_census census;
  const auto count = [&](record_batch& batch) {
    if (among == nullptr) return counters[batch.worker].add(batch.keys_as(kind));
    mark_candidates(batch, among);
    const auto keys = marked_keys(batch);
    counters[batch.worker].add(std::span(keys));
  };
  input.scan(label, {count, [&](record_batch& batch) { census.all += batch.size(); }});

  for (std::size_t i = 1; i < counters.size(); ++i) counters.front().merge(counters[i]);
  census.distinct = counters.front().estimate();
  census.capacity = std::max<std::uint64_t>(1, std::min(census.all, counters.front().capacity()));
  return census;
}

void insert_all(input_files& input, any_filter& filter, key_kind kind, std::string_view label) {
  input.scan(label, {preparing_for(filter, kind),
                     [&](record_batch& batch) { filter.insert(batch.keys_as(kind), {}); }});
}

std::function<void(record_batch&)> preparing_for(const any_filter& filter, key_kind kind) {
  const auto* native = dynamic_cast<const core::native_filter*>(&filter);
  if (native == nullptr || kind == key_kind::integer) {
    return [kind](record_batch& batch) { batch.keys_as(kind); };
  }
  return [hasher = native->hasher()](record_batch& batch) { batch.hash_ahead(hasher); };
}

void insert_and_mark_repeats(any_filter& filter, record_batch& batch, key_kind kind) {
  const key_batch keys = batch.keys_as(kind);
  filter.try_insert(keys, batch.answers());
  for (bool& answer : batch.answers()) answer = !answer;
}

void mark_candidates(record_batch& batch, const any_filter* filter) {
  if (filter != nullptr) {
    filter->may_contain(batch.keys(), batch.answers(), {});
  } else {
    std::ranges::fill(batch.answers(), true);
  }
}

std::vector<std::string_view> marked_keys(record_batch& batch) {
  std::vector<std::string_view> keys;
  keys.reserve(batch.size());
  batch.for_each_marked([&](std::size_t i) { keys.push_back(batch.keys()[i]); });
  return keys;
}

}  // namespace maybeset::cli
