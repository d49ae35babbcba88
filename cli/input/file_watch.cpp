#include "input/file_watch.hpp"

#include <algorithm>
#include <chrono>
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
    : file_(file), first_(file.state()), trusted_(if_trusted(first_)) {}

void file_watch::require_not_rewritten() const {
  const auto is_rewritten = [&] {
    const file_state now = file_.state().value_or(file_state{});
    return now.size < first_->size || (now.size == first_->size && now.written != first_->written);
  };
  if (!first_ || !is_rewritten()) return;
  // An append sets the time just before the size.
  if (file_.state().value_or(file_state{}).size >= first_->size) {
    std::this_thread::sleep_for(clock_tick);
    if (!is_rewritten()) return;
  }
  refuse_change();
}

void file_watch::require_unwritten() const {
  const auto now = file_.state();
  if (first_ && (!now || now->size != first_->size || now->written != first_->written)) {
    refuse_change();
  }
}

void file_watch::remember(std::string_view piece) {
  const std::uint64_t sum = checksum(piece);
  const std::lock_guard lock(mutex_);
  pieces_.emplace_back(piece, sum);
}

void file_watch::require_same_text() {
  const auto now = file_.state();
  if (now == trusted_) return;
  require_not_rewritten();
  const std::lock_guard lock(mutex_);
  trusted_ = if_trusted(now);
  const auto is_same = [](const auto& piece) { return checksum(piece.first) == piece.second; };
  if (!std::ranges::all_of(pieces_, is_same)) refuse_change();
}

}  // namespace maybeset::cli
