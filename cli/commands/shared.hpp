#pragma once

// Steps that several commands take.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "input/input_files.hpp"
#include "maybeset/any_filter.hpp"
#include "settings.hpp"

namespace maybeset::cli {

/// Up to this many keys, an exact table is small enough to take them all with no filter before it.
inline constexpr double few_keys = 1e6;

inline input_files input_of(const settings& given) {
  return {given.files, given.input, given.threads};
}

/// Text, or text ignoring case if -i was given.
key_kind text_kind(const settings& given);
/// An empty filter in our own format.
std::unique_ptr<any_filter> text_filter(key_kind kind, double keys, double error_rate);

/// What to read keys as, for this filter.
key_kind kind_to_read(const any_filter& filter, const settings& given);

struct key_census {
  std::uint64_t all = 0;
  double distinct = 0;
  std::uint64_t capacity = 0;  // The distinct keys fit in this.
};

/// Counts the input's keys; with `among`, only those that it may contain.
key_census count_keys(input_files& input, key_kind kind, const any_filter* among = nullptr);

void insert_all(input_files& input, any_filter& filter, key_kind kind, std::string_view label);

/// Answers for each key whether `filter` may contain it. With no filter, every answer is true.
void mark_candidates(record_batch& batch, const any_filter* filter);

/// The keys whose answer is true.
std::vector<std::string_view> marked_keys(record_batch& batch);

/// Throws if there is something at `path` other than a filter or an empty file.
void require_replaceable(const std::string& path);

}  // namespace maybeset::cli
