// dedup in one pass, by a filter alone: with a memory across runs, of a recent window, or both.

#include <algorithm>
#include <filesystem>

#include "commands/filters.hpp"
#include "commands/passes.hpp"
#include "commands/printer.hpp"
#include "commands/stream_memory.hpp"
#include "maybeset/core/window.hpp"
#include "maybeset/open.hpp"
#include "system/delivery.hpp"
#include "system/failure.hpp"
#include "system/numbers.hpp"
#include "system/signals.hpp"
#include "system/terminal.hpp"

namespace maybeset::cli {
namespace {

/// Here a false positive drops a new line for good.
constexpr double default_stream_rate = 1e-9;
constexpr std::uint64_t default_state_capacity = 100'000;

std::unique_ptr<any_filter> new_memory(const settings& given) {
  const double rate = given.error_rate.value_or(default_stream_rate);
  const std::string key_type = given.key_type.empty() ? "text" : given.key_type;
  auto growing =
      make_filter("maybeset", given.window ? 1 : given.capacity.value_or(default_state_capacity),
                  rate, key_type);
  if (!given.window) return growing;
  return std::make_unique<core::window>(core::key_hasher(growing->kind()), *given.window, rate);
}

std::unique_ptr<any_filter> saved_memory(const settings& given) {
  auto filter = open_filter(given.filter, {.key_type = given.key_type, .without_keys = true});
  const filter_info saved = filter->info();
  const std::string name = in_quotes(given.filter);
  const auto* window = dynamic_cast<const core::window*>(filter.get());
  if (saved.format != "maybeset" || (saved.type != "filter" && window == nullptr)) {
    fail("{} is a {} filter that cannot grow; give --state a new file", name,
         saved.format == "maybeset" ? saved.type : saved.format);
  }
  if (given.window && (window == nullptr || window->header().capacity != *given.window)) {
    fail("{} was not made with --window {}; leave that out, or give --state a new file", name,
         *given.window);
  }
  if (saved.error_rate > given.error_rate.value_or(default_stream_rate)) {
    fail(
        "{0} was made for a rate of {1}, so that share of new lines may be dropped; add -p {2} to "
        "accept that, or give --state a new file",
        name, format_rate(saved.error_rate), saved.error_rate);
  }
  return filter;
}

/// Holds the disk space that saving will take, so that no line goes out that cannot be remembered.
void reserve_room(locked_file& file, std::uint64_t size) {
  try {
    file.reserve(size);
  } catch (const error& fault) {
    if (fault.os_error() != ENOSPC && fault.os_error() != EDQUOT && fault.os_error() != EFBIG)
      throw;
    fail(
        "there is no room to save {}: {}; free some space and run again to get the lines that are "
        "left",
        in_quotes(file.path().native()), os_message(fault.os_error()));
  }
}

/// Copies the batch's text but for its repeats, notes where each record of the copy ends, and has
/// the memory hold the keys until then.
void gather_new(record_batch& batch, stream_memory& memory, std::string& text,
                std::vector<std::size_t>& ends) {
  text.clear();
  ends.clear();
  std::size_t copied = 0;
  const auto copy_up_to = [&](std::size_t end) {
    if (end == copied) return;
    text += batch.text.substr(copied, end - copied);
    if (text.back() != batch.terminator) text += batch.terminator;
    ends.push_back(text.size());
  };
  const std::uint64_t printed = bytes_printed();
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const auto [begin, end] = batch.extents()[i];
    copy_up_to(batch.answers()[i] ? begin : end);
    copied = end;
    memory.hold(batch.keys()[i], batch.answers()[i], printed + text.size());
  }
  copy_up_to(batch.text.size());
}

/// Prints the new records, and adds to `filter` those that the reader took, however it ends.
void print_and_remember(input_files& input, any_filter& filter, key_kind kind, locked_file& file) {
  constexpr std::size_t most_held_bytes = std::size_t{16} << 20;
  stream_memory memory(filter, kind);
  reserve_room(file, memory.room_to_save());
  delivery output;
  std::string text;
  std::vector<std::size_t> ends;
  const auto pass_on = [&](record_batch& batch) {
    if (stop_is_requested()) throw stopped{};
    input.require_not_rewritten();
    memory.mark(batch);
    gather_new(batch, memory, text, ends);
    reserve_room(file, memory.room_to_save());
    output.print(text, ends);
    if (memory.held_bytes() > most_held_bytes) output.wait_for_reader();
    memory.release(output.taken());
  };
  const auto settle = [&] {
    output.wait_for_reader();
    memory.release(output.taken());
  };
  printer headers(/*invert=*/true, printer::style::records);
  try {
    input.scan("", {preparing_for(filter, kind), pass_on},
               [&](std::string_view header, char end) { headers.print_header(header, end); });
  } catch (...) {
    settle();
    throw;
  }
  settle();
  if (stop_is_requested()) throw stopped{};
}

void dedup_with_state(const settings& given) {
  // One thread, so that a signal interrupts the very call that is waiting.
  input_files input(given.files, given.input, 1, input_files::use::before_saving);
  require_replaceable(given.filter);
  locked_file file(given.filter, locked_file::hold::indefinitely);
  std::error_code absent;
  const bool is_new = std::filesystem::file_size(given.filter, absent) == 0 ||
                      absent == std::errc::no_such_file_or_directory;
  const auto memory = is_new ? new_memory(given) : saved_memory(given);
  const key_kind kind = kind_to_read(*memory, given);
  input.read_keys_as(kind);
  if (is_new) memory->save(file);

  catch_stop_signals();
  try {
    print_and_remember(input, *memory, kind, file);
  } catch (...) {
    memory->save(file);
    throw;
  }
  memory->save(file);
}

}  // namespace

status dedup_stream(const settings& given) {
  if (!given.filter.empty()) {
    dedup_with_state(given);
    return status::done;
  }
  const auto window = new_memory(given);
  input_files input = input_of(given);
  const key_kind kind = window->kind();
  input.read_keys_as(kind);
  const auto mark = [&](record_batch& batch) { insert_and_mark_repeats(*window, batch, kind); };
  printer(/*invert=*/true, printer::style::records)
      .print_all(input, "", {preparing_for(*window, kind), mark});
  return status::done;
}

}  // namespace maybeset::cli
