#pragma once

#include <cstdint>
#include <string>
#include <string_view>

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
  /// `input`, if it is being scanned, vouches for the text before that goes out.
  void print(record_batch& batch, const input_files* input = nullptr);
  /// A header is printed unless it repeats the last one.
  void print_header(std::string_view header, char terminator);
  /// Prints the count, if that was asked for.
  status finish() const;

 private:
  bool invert_;
  style style_;
  std::uint64_t selected_ = 0;
  std::string header_;
  std::string gathered_;
};

}  // namespace maybeset::cli
