#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "input/byte_stream.hpp"
#include "input/options.hpp"
#include "input/record_format.hpp"

namespace maybeset::cli {

/// Decompresses and decodes, and refuses what is then not text. Bytes in memory that need neither
/// stay where they are.
byte_stream open_text(byte_stream raw, const input_options& options);

/// What stands above a file's records, and what it says of them.
struct preamble {
  std::shared_ptr<const record_format> format = {};
  std::string header = {};  // With its line ending, if it has one.
  bool has_title = false;   // Text above the header was passed over.
  std::uint64_t lines = 0;  // The header's too.
};

/// Consumes all that is above the first record.
preamble read_preamble(byte_stream& text, const input_options& options);

/// Cuts text into blocks of whole records.
class record_reader {
 public:
  record_reader(byte_stream records, const preamble& above)
      : text_(std::move(records)), format_(above.format), lines_before_(above.lines) {}

  const record_format& format() const { return *format_; }
  std::uint64_t lines_before() const { return lines_before_; }

  /// The next block, which may lie in `buffer`; empty at the end. What has arrived from a slow
  /// source is not held back, and `before_waiting` is called before it waits for more.
  std::string_view next(std::vector<char>& buffer, const std::function<void()>& before_waiting);

 private:
  byte_stream text_;
  std::shared_ptr<const record_format> format_;
  std::uint64_t lines_before_;
};

/// A bad_record in `text`, which follows `lines_before` lines, as a fault of the whole input.
bad_input at_its_line(const bad_record& fault, std::string_view text, char terminator,
                      std::uint64_t lines_before);

}  // namespace maybeset::cli
