#include "commands/shared.hpp"

#include <algorithm>
#include <filesystem>

#include "maybeset/distinct_counter.hpp"
#include "maybeset/open.hpp"
#include "system/failure.hpp"

namespace maybeset::cli {

key_kind text_kind(const settings& given) {
  return given.key_type == ignoring_case_type ? key_kind::text_ignoring_case : key_kind::text;
}

std::unique_ptr<any_filter> text_filter(key_kind kind, double keys, double error_rate) {
  return make_filter("maybeset", std::max(keys, 1.0), error_rate,
                     kind == key_kind::text ? "text" : ignoring_case_type);
}

key_kind kind_to_read(const any_filter& filter, const settings& given) {
  if (filter.kind() == key_kind::custom) {
    fail("{} holds keys of a custom hash, which only C++ with that hash can ask or add",
         in_quotes(given.filter));
  }
  if (filter.kind() != key_kind::unset) return filter.kind();
  return given.key_type == "integer" ? key_kind::integer : key_kind::text;
}

key_census count_keys(input_files& input, key_kind kind, const any_filter* among) {
  std::vector<distinct_counter> counters(input.threads(), distinct_counter(kind));
  key_census census;
  const auto count = [&](record_batch& batch) {
    if (among == nullptr) return counters[batch.worker].add(batch.keys_as(kind));
    mark_candidates(batch, among);
    const auto keys = marked_keys(batch);
    counters[batch.worker].add(std::span(keys));
  };
  input.scan("counting", {count, [&](record_batch& batch) { census.all += batch.size(); }});

  for (std::size_t i = 1; i < counters.size(); ++i) counters.front().merge(counters[i]);
  census.distinct = counters.front().estimate();
  census.capacity = std::max<std::uint64_t>(1, std::min(census.all, counters.front().capacity()));
  return census;
}

void insert_all(input_files& input, any_filter& filter, key_kind kind, std::string_view label) {
  input.scan(label, {[&](record_batch& batch) { batch.keys_as(kind); },
                     [&](record_batch& batch) { filter.insert(batch.keys_as(kind), {}); }});
}

void mark_candidates(record_batch& batch, const any_filter* filter) {
  if (filter != nullptr) {
    filter->may_contain(batch.keys(), batch.answers(), {});
  } else {
    std::ranges::fill(batch.answers(), true);
  }
}

std::vector<std::string_view> marked_keys(record_batch& batch) {
  const auto all = batch.keys();
  const auto answers = batch.answers();
  std::vector<std::string_view> keys(std::ranges::count(answers, true) + 1);
  std::size_t count = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    keys[count] = all[i];
    count += answers[i] ? 1 : 0;
  }
  keys.pop_back();
  return keys;
}

void require_replaceable(const std::string& path) {
  std::error_code ignored;  // Saving reports these.
  if (!std::filesystem::is_regular_file(path, ignored)) return;
  const shared_bytes file = read_file(path);
  if (!file.bytes.empty() && !is_filter_file(file.bytes)) {
    fail(
        "{} exists and is not a filter, so it was left alone; check the order of the arguments, "
        "or choose another name",
        in_quotes(path));
  }
}

}  // namespace maybeset::cli
