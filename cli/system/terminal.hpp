#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace maybeset::cli {

/// Nobody reads standard output any more. The command ends quietly.
struct output_closed {};

/// Writes to standard output, at once.
void print(std::string_view text);
/// All that print() has written, also before it threw.
std::uint64_t bytes_printed();

/// One line on standard error.
void say(std::string_view message);

/// Whether standard output is a terminal that wants colour.
bool wants_colour();

/// Shows long work on standard error, if that is a terminal. print() and say() wipe it first.
class progress_bar {
 public:
  progress_bar(std::string_view label, std::optional<std::uint64_t> total_bytes);
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar();

  void update(std::uint64_t bytes, std::uint64_t keys);

 private:
  std::string label_;
  std::optional<std::uint64_t> total_;
};

}  // namespace maybeset::cli
