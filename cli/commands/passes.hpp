#pragma once

// Passes over the input, and steps of such passes, that several commands have.

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "input/input_files.hpp"
#include "maybeset/any_filter.hpp"
#include "settings.hpp"

namespace maybeset::cli {

inline input_files input_of(const settings& given,
                            input_files::use purpose = input_files::use::once_through) {
  return {given.files, given.input, given.threads, purpose};
}

struct key_census {
  std::uint64_t all = 0;
  double distinct = 0;
  std::uint64_t capacity = 0;  // The distinct keys fit in this.
};

/// Counts the input's keys; with `among`, only those that it may contain.
key_census count_keys(input_files& input, key_kind kind, std::string_view label = "counting",
                      const any_filter* among = nullptr);

void insert_all(input_files& input, any_filter& filter, key_kind kind, std::string_view label);

/// A step for many threads. It parses or hashes the keys, so that little is left for the step that
/// inserts them, which runs on one thread at a time.
std::function<void(record_batch&)> preparing_for(const any_filter& filter, key_kind kind);

/// Sets each answer to whether the key was there, and inserts it.
void insert_and_mark_repeats(any_filter& filter, record_batch& batch, key_kind kind);

/// Answers for each key whether `filter` may contain it. With no filter, every answer is true.
void mark_candidates(record_batch& batch, const any_filter* filter);

/// The keys whose answer is true.
std::vector<std::string_view> marked_keys(record_batch& batch);

}  // namespace maybeset::cli
