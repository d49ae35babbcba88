#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/scan.hpp"
#include "system/descriptor.hpp"

namespace maybeset::cli {

/// The files that a command reads keys from. No paths, or "-", means standard input.
class input_files {
 public:
  /// Throws at once if a file is missing.
  input_files(std::vector<std::string> paths, input_options options, unsigned threads);

  unsigned threads() const { return threads_; }
  /// The bytes to read, unless some come from a pipe.
  std::optional<std::uint64_t> size() const { return size_; }

  /// Lets scan() run more than once, and keeps every batch's text valid. Text that is not already
  /// a plain file goes through a temporary one.
  void keep();
  /// Lets the system keep the text mapped, for a command that will come back to parts of it.
  void expect_random_reads() { drops_pages_ = false; }

  /// `label` names the work on the progress bar; without one there is no bar. `on_header` gets the
  /// header of each table before its rows.
  void scan(std::string_view label, const scan_steps& steps,
            const std::function<void(std::string_view, char terminator)>& on_header = {});

 private:
  std::vector<std::string> paths_;
  input_options options_;
  unsigned threads_;
  std::optional<std::uint64_t> size_ = 0;
  std::vector<shared_text> kept_;
  bool is_typed_ = false;  // A progress bar would be in the way.
  bool drops_pages_ = true;
  bool has_scanned_ = false;
};

}  // namespace maybeset::cli
