// Exact first occurrences. One pass finds the keys that may repeat; in the next, only those go
// into a table, which confirms them against the real bytes.

#include <algorithm>

#include "commands/filters.hpp"
#include "commands/passes.hpp"
#include "commands/printer.hpp"
#include "exact/key_shelf.hpp"
#include "exact/key_table.hpp"

namespace maybeset::cli {
namespace {

/// A filter of every key that occurs twice, and a few that do not.
std::unique_ptr<any_filter> find_repeats(input_files& input, const key_census& census,
                                         key_kind kind) {
  const auto capacity = static_cast<double>(census.capacity);
  const double extra = static_cast<double>(census.all) - census.distinct;
  const double margin = 0.03 * capacity;  // For false positives, and the error of the estimate.
  const auto seen = text_filter(kind, capacity, default_error_rate);
  auto repeats = text_filter(kind, std::min(capacity, extra + margin), default_error_rate);

  const auto note_repeats = [&](record_batch& batch) {
    insert_and_mark_repeats(*seen, batch, kind);
    const auto again = marked_keys(batch);
    repeats->insert(std::span(again), {});
  };
  input.scan("finding repeats", {preparing_for(*seen, kind), note_repeats});
  return repeats;
}

}  // namespace

status dedup_exactly(const settings& given) {
  const key_kind kind = text_kind(given);
  input_files input = input_of(given, input_files::use::exact);
  input.keep();
  input.expect_random_reads();

  const key_census census = count_keys(input, kind);
  double candidates = census.distinct;
  std::unique_ptr<any_filter> repeats;
  if (census.distinct > few_keys) {
    repeats = find_repeats(input, census, kind);
    const filter_info found = repeats->info();
    candidates =
        std::min(candidates, found.estimated_count + found.estimated_error_rate * candidates);
  }

  key_shelf shelf;
  key_table seen(candidates, kind);
  printer output(/*invert=*/true, printer::style::records);
  output.print_all(input, "writing",
                   {[&](record_batch& batch) { mark_candidates(batch, repeats.get()); },
                    [&](record_batch& batch) { seen.insert(batch, std::ref(shelf)); }});
  return status::done;
}

}  // namespace maybeset::cli
