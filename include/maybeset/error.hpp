#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace maybeset {

enum class error_code {
  invalid_argument,
  wrong_key_kind,  // The filter holds another kind of key.
  mismatch,        // Two filters cannot be combined.
  full,            // Going on would break the rate.
  read_only,       // The filter is mapped from a file.
  damaged,         // The bytes are not a whole filter that this release can read.
  io,              // See error::os_error().
  locked,          // Another writer holds the file for as long as it runs.
  out_of_memory,
};

/// Every failure of the library. The message names the cause and the way out.
class error : public std::runtime_error {
 public:
  error(error_code code, const std::string& message, int os_error = 0)
      : std::runtime_error(message), code_(code), os_error_(os_error) {}

  error_code code() const noexcept { return code_; }
  /// The errno behind an `io` error, or 0.
  int os_error() const noexcept { return os_error_; }

 private:
  error_code code_;
  int os_error_;
};

/// `text` with control characters and invalid UTF-8 escaped, so that a terminal only shows it.
std::string printable(std::string_view text);

/// printable(text) between single quotes, for names and paths in messages.
std::string in_quotes(std::string_view text);

}  // namespace maybeset
