#include "input/file_watch.hpp"

#include <unistd.h>

#include <algorithm>
#include <string>
#include <thread>

#include "input/byte_stream.hpp"
#include "maybeset/core/hash.hpp"

namespace maybeset::cli {
namespace {

using namespace std::chrono_literals;

/// Two writes this close together may leave a file with the same times.
constexpr auto clock_tick = 20ms;
/// Reading this much again costs nothing, and catches a writer that leaves the times alone.
constexpr std::uint64_t small_file = std::uint64_t{256} << 10;

std::optional<file_state> if_trusted(const std::optional<file_state>& state) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const bool is_settled = state && std::chrono::abs(now - state->changed) > clock_tick;
  return is_settled && state->size > small_file ? state : std::nullopt;
}

std::uint64_t checksum(std::string_view text) {
  static const core::key_hasher hasher(key_kind::text);
  return hasher.of_text(text).low;
}

[[noreturn]] void refuse_change() {
  throw bad_input(
      "it changed while it was being read; run again, and replace such a file with mv instead of "
      "writing over it");
}

}  // namespace

file_watch::file_watch(const descriptor& file)
    : file_(file), first_(file.state()), trusted_(if_trusted(first_)) {
  if (!first_) return;
  const std::size_t size = std::min<std::uint64_t>(first_->size, 4096);
  ends_ = {read_piece(0, size), read_piece(first_->size - size, size)};
}

file_watch::piece file_watch::read_piece(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  bytes.resize(std::max<ssize_t>(
      0, ::pread(file_.number(), bytes.data(), size, static_cast<off_t>(offset))));
  return {offset, size, checksum(bytes)};
}

void file_watch::require_pieces(const std::vector<piece>& pieces) const {
  for (const piece& each : pieces) {
    if (read_piece(each.offset, each.size).checksum != each.checksum) refuse_change();
  }
}

void file_watch::remember(std::uint64_t offset, std::string_view bytes) {
  if (!first_) return;
  const std::uint64_t sum = checksum(bytes);
  const std::lock_guard lock(mutex_);
  pieces_.push_back({offset, bytes.size(), sum});
}

void file_watch::require_same(effort how) {
  if (!first_) return;
  auto now = file_.state();
  const auto is_rewritten = [&] {
    return now && now->size == first_->size && now->written != first_->written;
  };
  if (is_rewritten()) {
    // An append sets the time just before the size.
    std::this_thread::sleep_for(clock_tick);
    now = file_.state();
  }
  if (!now || now->size < first_->size || is_rewritten()) refuse_change();
  const bool has_grown = now->size > first_->size;
  if (has_grown) require_pieces(ends_);
  if (how == effort::ends) return;

  const std::lock_guard lock(mutex_);
  const auto start = std::chrono::steady_clock::now();
  if (now == trusted_ || (how == effort::bounded && has_grown && start < rests_until_)) return;
  trusted_ = if_trusted(now);
  require_pieces(pieces_);
  if (has_grown) rests_until_ = start + 10 * (std::chrono::steady_clock::now() - start);
}

}  // namespace maybeset::cli
