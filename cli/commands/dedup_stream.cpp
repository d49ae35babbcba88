// dedup in one pass, by a filter alone: with a memory across runs, of a recent window, or both.

#include <algorithm>
#include <filesystem>

#include "commands/filters.hpp"
#include "commands/passes.hpp"
#include "commands/printer.hpp"
#include "maybeset/core/fixed.hpp"
#include "maybeset/core/window.hpp"
#include "maybeset/open.hpp"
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
  if (given.error_rate && saved.error_rate > *given.error_rate) {
    fail(
        "{} was made for a rate of {}, which cannot be lowered; leave out -p, or give --state a "
        "new file",
        name, format_rate(saved.error_rate));
  }
  if (!given.error_rate && saved.error_rate > default_stream_rate) {
    say(fmt::format("note: {} was made for a rate of {}, so that share of new lines may be dropped",
                    name, format_rate(saved.error_rate)));
  }
  return filter;
}

/// Marks repeats and leaves the memory as it is: a line counts as seen only once it is written.
class repeat_marker {
 public:
  repeat_marker(const any_filter& memory, key_kind kind) : memory_(memory), kind_(kind) {
    // What a window forgets depends on every insert, so a copy of it runs ahead.
    if (dynamic_cast<const core::window*>(&memory) != nullptr) ahead_ = memory.clone();
  }

  void mark(record_batch& batch) {
    if (ahead_) return insert_and_mark_repeats(*ahead_, batch, kind_);
    if (!in_batch_ || in_batch_->capacity() < batch.size()) {
      in_batch_.emplace(core::key_hasher(kind_), 2 * batch.size() + 1, min_error_rate);
    }
    in_batch_->clear();
    in_batch_->try_insert(batch.keys_as(kind_), batch.answers());
    is_first_.assign(batch.answers().begin(), batch.answers().end());
    memory_.may_contain(batch.keys_as(kind_), batch.answers(), {});
    for (std::size_t i = 0; i < batch.size(); ++i) batch.answers()[i] |= is_first_[i] == 0;
  }

 private:
  const any_filter& memory_;
  key_kind kind_;
  std::unique_ptr<any_filter> ahead_;
  std::optional<core::fixed> in_batch_;
  std::vector<char> is_first_;
};

/// Prints the new records, and adds to `memory` those that got out, however it ends.
void print_and_remember(input_files& input, any_filter& memory, key_kind kind) {
  printer output(/*invert=*/true, printer::style::records);
  repeat_marker marker(memory, kind);
  const auto remember_written = [&](record_batch& batch) {
    const auto extents = batch.extents();
    const auto unwritten =
        std::ranges::upper_bound(extents, output.reached(), {}, &record_batch::extent::end);
    memory.insert(batch.keys_as(kind).slice(0, unwritten - extents.begin()), {});
  };
  const auto pass_on = [&](record_batch& batch) {
    if (stop_is_requested()) throw stopped{};
    marker.mark(batch);
    try {
      output.print(batch);
    } catch (...) {
      remember_written(batch);
      throw;
    }
    remember_written(batch);
  };
  input.scan("", {preparing_for(memory, kind), pass_on},
             [&](std::string_view header, char end) { output.print_header(header, end); });
}

void dedup_with_state(const settings& given) {
  // One thread, so that a signal interrupts the very call that is waiting.
  input_files input(given.files, given.input, 1);
  require_replaceable(given.filter);
  locked_file file(given.filter, locked_file::hold::indefinitely);
  std::error_code absent;
  const bool is_new = std::filesystem::file_size(given.filter, absent) == 0 ||
                      absent == std::errc::no_such_file_or_directory;
  const auto memory = is_new ? new_memory(given) : saved_memory(given);
  const key_kind kind = kind_to_read(*memory, given);
  if (is_new) memory->save(file);  // If that cannot be done, better to know before any line passes.

  catch_stop_signals();
  try {
    print_and_remember(input, *memory, kind);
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
  const auto mark = [&](record_batch& batch) { insert_and_mark_repeats(*window, batch, kind); };
  printer(/*invert=*/true, printer::style::records)
      .print_all(input, "", {preparing_for(*window, kind), mark});
  return status::done;
}

}  // namespace maybeset::cli
