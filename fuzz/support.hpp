#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "maybeset/any_filter.hpp"
#include "maybeset/error.hpp"

namespace maybeset::fuzz {

/// Each target defines this. It may refuse the input, but must not crash, hang or break a promise.
void try_input(std::span<const std::byte> input);

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", promise);
  std::abort();
}

/// False if `step` ends in an error, which must be our own and safe to print.
template <class Failure = error, class Step>
bool accepts(Step step) {
  try {
    step();
    return true;
  } catch (const Failure& failure) {
    require(printable(failure.what()) == failure.what(), "messages are plain text");
    return false;
  }
}

/// Asks a filter that opened, and describes it.
void read_from(const any_filter& filter);
/// Also changes a copy, and checks that it survives saving. `key_type` is the one that opened it.
void exercise(const any_filter& filter, std::string_view key_type);

}  // namespace maybeset::fuzz
