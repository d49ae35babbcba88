#pragma once

#include <functional>
#include <string_view>

#include "input/record_reader.hpp"

namespace maybeset::cli {

/// What a command does with each batch. Any step may be empty.
struct scan_steps {
  /// Runs on several threads at once, each with a batch of its own.
  std::function<void(record_batch&)> in_parallel = {};
  /// Runs next, for one batch at a time, in the order of the input.
  std::function<void(record_batch&)> in_order = {};
  /// Runs first, on several threads at once, when the batch has only its text.
  std::function<void(record_batch&)> before_parsing = {};
};

/// Takes all the reader's records through the steps. The first exception in the order of the input
/// ends the scan: no later batch reaches `in_order`.
void scan(record_reader& reader, unsigned threads, const scan_steps& steps);

}  // namespace maybeset::cli
