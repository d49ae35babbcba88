#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "input/byte_stream.hpp"
#include "input/file_watch.hpp"
#include "input/options.hpp"
#include "system/descriptor.hpp"

namespace maybeset::cli {

/// How messages name the file at `path`.
std::string name_of_input(const std::string& path);

/// Its size, unless it is a pipe or a device. Throws if it is missing, or is the standard output.
std::optional<std::uint64_t> inspect_input(const std::string& path);

/// The text of one file, or of standard input for "-".
struct input_file {
  /// If it `is_exact`, `watch` remembers all that is read; mapped text is for the caller to give
  /// it.
  input_file(const std::string& path, const input_options& options, bool may_map, bool is_exact);

  descriptor file;
  file_watch watch{file};
  /// Of the file itself, not of what it decompresses to. It stays 0 for mapped text.
  std::atomic<std::uint64_t> bytes_read = 0;
  /// Set if the file is plain text that can be mapped; `text` is then in memory.
  std::shared_ptr<const char> mapping;
  byte_stream text{std::string_view()};
};

}  // namespace maybeset::cli
