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

/// Decompresses and decodes. Bytes in memory that need neither stay where they are.
byte_stream open_text(byte_stream raw, const input_options& options);

/// Cuts text into blocks of whole records.
class record_reader {
 public:
  /// Reads the start of the text, to find its line ending and a table's header.
  record_reader(byte_stream text, const input_options& options);

  const record_format& format() const { return *format_; }
  /// With its line ending, if it has one; empty if there is no header.
  const std::string& header() const { return header_; }
  /// Whether text above the header was passed over.
  bool has_title() const { return has_title_; }
  /// The lines before the first block, the header's too.
  std::uint64_t lines_before() const { return lines_before_; }

  /// The next block, which may lie in `buffer`; empty at the end. What has arrived from a slow
  /// source is not held back, and `before_waiting` is called before it waits for more.
  std::string_view next(std::vector<char>& buffer, const std::function<void()>& before_waiting);

 private:
  std::string_view sample(char terminator, int patience, std::size_t size);
  char find_terminator(const input_options& options);
  void open_table(char terminator, const input_options& options);

  byte_stream text_;
  std::unique_ptr<record_format> format_;
  std::string header_;
  bool has_title_ = false;
  std::uint64_t lines_before_ = 0;
};

/// A bad_record in `text`, which follows `lines_before` lines, as a fault of the whole input.
bad_input at_its_line(const bad_record& fault, std::string_view text, char terminator,
                      std::uint64_t lines_before);

}  // namespace maybeset::cli
