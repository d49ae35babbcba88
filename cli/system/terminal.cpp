#include "system/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "system/descriptor.hpp"
#include "system/failure.hpp"
#include "system/numbers.hpp"
#include "system/signals.hpp"

namespace maybeset::cli {
namespace {

using namespace std::chrono_literals;

std::uint64_t printed = 0;
bool bar_is_showing = false;
/// Quick commands never show a bar.
auto next_drawing = std::chrono::steady_clock::now() + 500ms;

bool is_capable_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return ::isatty(descriptor) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
}

void wipe_bar() {
  if (bar_is_showing) write_fully(STDERR_FILENO, "\r\033[K");
  bar_is_showing = false;
}

std::size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

}  // namespace

void print(std::string_view text) {
  static const bool shares_terminal = ::isatty(STDOUT_FILENO) == 1;
  if (shares_terminal && !text.empty()) wipe_bar();
  const std::size_t written = write_fully(STDOUT_FILENO, text);
  printed += written;
  if (written == text.size()) return;
  if (errno == EPIPE) throw output_closed{};
  if (errno == EINTR) throw stopped{};
  fail(
      "cannot write to standard output: {}; the output is incomplete, so free some space or send "
      "it elsewhere and run again",
      os_message());
}

std::uint64_t bytes_printed() { return printed; }

void say(std::string_view message) {
  wipe_bar();
  write_fully(STDERR_FILENO, fmt::format("maybeset: {}\n", message));
}

bool wants_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  return is_capable_terminal(STDOUT_FILENO) && (refusal == nullptr || *refusal == '\0');
}

progress_bar::progress_bar(std::string_view label, std::optional<std::uint64_t> total_bytes)
    : label_(label), total_(total_bytes) {}

progress_bar::~progress_bar() { wipe_bar(); }

void progress_bar::update(std::uint64_t bytes, std::uint64_t keys) {
  static const bool is_wanted = is_capable_terminal(STDERR_FILENO);
  if (!is_wanted || label_.empty() || std::chrono::steady_clock::now() < next_drawing) return;
  next_drawing = std::chrono::steady_clock::now() + 100ms;

  std::string line = label_;
  if (total_ && *total_ != 0) {
    constexpr int width = 24;
    const double share = std::min(1.0, static_cast<double>(bytes) / static_cast<double>(*total_));
    line += fmt::format(" [{:<{}}] {:3.0f}%", std::string(static_cast<int>(share * width), '='),
                        width, 100 * share);
  }
  line += fmt::format("  {}", format_size(bytes));
  if (keys != 0) line += fmt::format("  {} keys", format_count(keys));
  write_fully(STDERR_FILENO, fmt::format("\r{:.{}}\033[K", line, terminal_width() - 1));
  bar_is_showing = true;
}

}  // namespace maybeset::cli
