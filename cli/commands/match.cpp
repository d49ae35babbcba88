// Exact matches. Filters reject most keys, and a table confirms the rest against the real bytes.

#include "commands/filters.hpp"
#include "commands/keys_like_input.hpp"
#include "commands/passes.hpp"
#include "commands/printer.hpp"
#include "exact/key_shelf.hpp"
#include "exact/key_table.hpp"
#include "system/failure.hpp"

namespace maybeset::cli {
namespace {

/// A table takes ten times the memory of a filter for as many keys.
constexpr double table_to_filter = 10;

/// A filter of the input's keys, if that takes less memory than it can save: only the wanted keys
/// that it may contain need a place in the table.
std::unique_ptr<any_filter> filter_of_input(input_files& input, double wanted, key_kind kind) {
  if (wanted <= few_keys) return nullptr;
  input.keep();
  const key_census census = count_keys(input, kind, "counting FILE");
  if (census.distinct > wanted * table_to_filter) return nullptr;
  auto filter = text_filter(kind, static_cast<double>(census.capacity), default_error_rate);
  insert_all(input, *filter, kind, "indexing FILE");
  return filter;
}

}  // namespace

status match(const settings& given) {
  if (given.keys_file == "-" &&
      (given.files.empty() || std::ranges::count(given.files, "-") != 0)) {
    fail("standard input cannot be both KEYS and FILE; name a file for one of them");
  }
  const key_kind kind = text_kind(given);
  input_files keys({given.keys_file}, given.keys_input, given.threads,
                   input_files::use::exact_keys);
  input_files input = input_of(given, input_files::use::exact);
  keys.keep();
  keys.expect_random_reads();

  key_census census = count_keys(keys, kind, "counting KEYS");
  refuse_keys_like_input(keys.first_records(), given);
  auto in_input = filter_of_input(input, census.distinct, kind);
  if (in_input) census = count_keys(keys, kind, "sifting KEYS", in_input.get());

  key_shelf shelf;
  key_table table(census.distinct, kind);
  const auto in_table = text_filter(kind, static_cast<double>(census.capacity), default_error_rate);
  const auto hold = [&](record_batch& batch) {
    const auto candidates = marked_keys(batch);
    in_table->insert(std::span(candidates), {});
    table.insert(batch, std::ref(shelf));
  };
  keys.scan("indexing KEYS",
            {[&](record_batch& batch) { mark_candidates(batch, in_input.get()); }, hold});
  in_input.reset();

  printer output(given);
  const auto find = [&](record_batch& batch) {
    mark_candidates(batch, in_table.get());
    table.find(batch);
  };
  output.print_all(input, "matching", {find, [&](record_batch&) {
                                         keys.require_same_text(file_watch::effort::bounded);
                                       }});
  keys.require_same_text(file_watch::effort::full);
  return output.finish();
}

}  // namespace maybeset::cli
