#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "commands/commands.hpp"
#include "input/input_files.hpp"

namespace maybeset::cli {

/// Prints records just as they came in: those whose answer is true or, inverted, all the others.
class printer {
 public:
  enum class style { records, count, quiet };

  printer(bool invert, style how) : invert_(invert), style_(how) {}
  /// As -v, -c and -q say.
  explicit printer(const settings& given);

  /// Scans the input, and prints each batch after `steps` have answered for it. If quiet, it stops
  /// at the first record that it would print.
  void print_all(input_files& input, std::string_view label, const scan_steps& steps);
  void print(record_batch& batch);
  /// A header is printed unless it repeats the last one.
  void print_header(std::string_view header, char terminator);
  /// Prints the count, if that was asked for.
  status finish() const;

  /// How far into the last batch's text the printing got, even if it threw.
  std::size_t reached() const;

 private:
  void choose_runs(record_batch& batch);

  bool invert_;
  style style_;
  std::uint64_t selected_ = 0;
  std::string header_;
  std::vector<record_batch::extent> runs_;
  std::string gathered_;
  std::size_t written_ = 0;
};

}  // namespace maybeset::cli
