#include "commands/printer.hpp"

#include <fmt/format.h>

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
    print(batch, &input);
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

void printer::print(record_batch& batch, const input_files* input) {
  const bool gathers = style_ == style::records;
  gathered_.clear();
  std::size_t found = 0;
  std::size_t passed = 0;  // The end of the last record that was found.
  batch.for_each_marked([&](std::size_t i) {
    ++found;
    if (!gathers) return;
    const auto [begin, end] = batch.extents()[i];
    if (!invert_) {
      gathered_.append(batch.text.data() + begin, end - begin);
    } else if (begin != passed) {
      gathered_.append(batch.text.data() + passed, begin - passed);
    }
    passed = end;
  });
  selected_ += invert_ ? batch.size() + batch.blank + batch.empty_keys - found : found;
  if (gathers && invert_) gathered_ += batch.text.substr(passed);
  if (gathered_.empty()) return;
  if (gathered_.back() != batch.terminator) gathered_ += batch.terminator;
  if (input != nullptr) input->require_not_rewritten();
  cli::print(gathered_);
}

status printer::finish() const {
  if (style_ == style::count) cli::print(fmt::format("{}\n", selected_));
  return selected_ != 0 ? status::done : status::nothing_matched;
}

}  // namespace maybeset::cli
