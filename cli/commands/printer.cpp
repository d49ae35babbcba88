#include "commands/printer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "system/terminal.hpp"

namespace maybeset::cli {
namespace {

struct answer_is_known {};

printer::style style_of(const settings& given) {
  if (given.quiet) return printer::style::quiet;
  return given.count ? printer::style::count : printer::style::records;
}

std::string_view without_ending(std::string_view line) {
  return line.substr(0, line.find_last_not_of("\r\n") + 1);
}

}  // namespace

printer::printer(const settings& given) : printer(given.invert, style_of(given)) {}

void printer::print_all(input_files& input, std::string_view label, const scan_steps& steps) {
  const auto finish_batch = [&](record_batch& batch) {
    if (steps.in_order) steps.in_order(batch);
    print(batch);
    if (style_ == style::quiet && selected_ != 0) throw answer_is_known{};
  };
  try {
    input.scan(label, {steps.in_parallel, finish_batch},
               [&](std::string_view header, char end) { print_header(header, end); });
  } catch (const answer_is_known&) {
    return;
  }
}

void printer::print_header(std::string_view header, char terminator) {
  if (style_ != style::records || without_ending(header) == without_ending(header_)) return;
  header_ = header;
  if (!header_.ends_with(terminator)) header_ += terminator;
  cli::print(header_);
}

void printer::choose_runs(record_batch& batch) {
  // No branch depends on an answer: a filter's answers are as good as random.
  const auto answers = batch.answers();
  const auto extents = batch.extents();
  runs_.resize(answers.size() + 1);
  std::size_t count = 0;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    runs_[count] = extents[i];
    count += answers[i] ? 1 : 0;
  }
  runs_.resize(count);
  if (!invert_) return;

  const auto end = static_cast<std::uint32_t>(batch.text.size());
  runs_.push_back({end, end});
  std::uint32_t gap_begin = 0;
  for (auto& run : runs_) run = {std::exchange(gap_begin, run.end), run.begin};
}

void printer::print(record_batch& batch) {
  const auto found = static_cast<std::size_t>(std::ranges::count(batch.answers(), true));
  selected_ += invert_ ? batch.size() + batch.blank + batch.empty_keys - found : found;
  if (style_ != style::records) return;

  written_ = 0;
  choose_runs(batch);
  gathered_.clear();
  for (const auto [begin, end] : runs_) {
    if (end != begin) gathered_.append(batch.text.data() + begin, end - begin);
  }
  if (!gathered_.empty() && gathered_.back() != batch.terminator) gathered_ += batch.terminator;
  cli::print(gathered_, written_);
}

std::size_t printer::reached() const {
  std::size_t left = written_;
  for (const auto [begin, end] : runs_) {
    if (left < end - begin) return begin + left;
    left -= end - begin;
  }
  return npos;
}

status printer::finish() const {
  if (style_ == style::count) cli::print(fmt::format("{}\n", selected_));
  return selected_ != 0 ? status::done : status::nothing_matched;
}

}  // namespace maybeset::cli
