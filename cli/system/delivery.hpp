#pragma once

// Standard output, for a command that must know which records its reader really got.

#include <cstdint>
#include <span>
#include <string_view>

namespace maybeset::cli {

class delivery {
 public:
  delivery();

  /// `ends` are the offsets in `text` at which records end, up to its own. If a signal stops it, no
  /// record of up to 1 MiB is left cut in a pipe.
  void print(std::string_view text, std::span<const std::size_t> ends);

  /// Of bytes_printed(), those that are in a file, or that the reader has taken from a pipe.
  std::uint64_t taken();
  /// Until at most this many bytes are not taken. False if the reader goes, a stop is overdue, or
  /// others keep the pipe from emptying.
  bool wait_for_reader(std::uint64_t may_be_left = 0);

 private:
  static void print_to_file(std::string_view text, std::span<const std::size_t> ends);
  void make_room_for(std::size_t size);

  bool is_pipe_ = false;
  bool is_socket_ = false;
  bool is_shared_ = false;  // The pipe has held bytes that are not ours.
  std::uint64_t taken_ = 0;
};

}  // namespace maybeset::cli
