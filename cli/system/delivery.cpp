#include "system/delivery.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <thread>
#include <tuple>

#include "system/descriptor.hpp"
#include "system/signals.hpp"
#include "system/terminal.hpp"

namespace maybeset::cli {
namespace {

using namespace std::chrono_literals;

bool reader_has_gone() { return await(STDOUT_FILENO, 0, 0); }

}  // namespace

delivery::delivery() {
  struct stat status {};
  if (::fstat(STDOUT_FILENO, &status) != 0) return;
  is_pipe_ = S_ISFIFO(status.st_mode);
  is_socket_ = S_ISSOCK(status.st_mode);
}

void delivery::print_to_file(std::string_view text, std::span<const std::size_t> ends) {
  const std::uint64_t before = bytes_printed();
  try {
    cli::print(text);
  } catch (const std::exception&) {
    // The next run's first line would be joined to half a record.
    const std::size_t written = bytes_printed() - before;
    const auto cut = std::ranges::upper_bound(ends, written);
    const auto half = static_cast<off_t>(written - (cut != ends.begin() ? cut[-1] : 0));
    const off_t end = ::lseek(STDOUT_FILENO, 0, SEEK_CUR);
    if (half != 0 && end == ::lseek(STDOUT_FILENO, 0, SEEK_END))
      std::ignore = ::ftruncate(STDOUT_FILENO, end - half);
    throw;
  }
}

void delivery::print(std::string_view text, std::span<const std::size_t> ends) {
  if (!is_pipe_ && !is_socket_) return print_to_file(text, ends);
  // A write of up to PIPE_BUF bytes is all or nothing.
  for (std::size_t begin = 0; begin < text.size();) {
    auto last = std::ranges::upper_bound(ends, begin + PIPE_BUF);
    if (last != ends.begin() && last[-1] > begin) --last;
    const std::size_t end = *last;
    if (end - begin > PIPE_BUF) make_room_for(end - begin);
    cli::print(text.substr(begin, end - begin));
    begin = end;
  }
}

/// A longer write cannot be cut either if it need not wait.
void delivery::make_room_for(std::size_t size) {
  constexpr int largest_pipe = 1 << 20;
  int capacity = ::fcntl(STDOUT_FILENO, F_GETPIPE_SZ);
  if (capacity < largest_pipe) {
    capacity = std::max({0, capacity, ::fcntl(STDOUT_FILENO, F_SETPIPE_SZ, largest_pipe)});
  }
  // Its pages may be only half full.
  const std::size_t half = static_cast<std::size_t>(capacity) / 2;
  if (!wait_for_reader(half - std::min(half, 2 * size)) && stop_is_overdue()) throw stopped{};
}

std::uint64_t delivery::taken() {
  int unread = 0;
  if (is_pipe_ || is_socket_) ::ioctl(STDOUT_FILENO, is_pipe_ ? FIONREAD : TIOCOUTQ, &unread);
  // A socket counts its own overhead too, and forgets what was unread when its reader goes.
  if (is_socket_ && reader_has_gone()) return taken_;
  is_shared_ |= is_pipe_ && static_cast<std::uint64_t>(unread) > bytes_printed() - taken_;
  taken_ = std::max(taken_, bytes_printed() - std::min<std::uint64_t>(bytes_printed(), unread));
  return taken_;
}

bool delivery::wait_for_reader(std::uint64_t may_be_left) {
  // No event tells that a pipe has emptied, and one that others write to may never do so.
  const auto patience_ends = std::chrono::steady_clock::now() + 1s;
  for (auto pause = 50us;; pause = std::min(2 * pause, 20'000us)) {
    const bool gives_up = reader_has_gone() || stop_is_overdue() ||
                          (is_shared_ && std::chrono::steady_clock::now() > patience_ends);
    if (bytes_printed() - taken() <= may_be_left) return true;
    if (gives_up) return false;
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace maybeset::cli
