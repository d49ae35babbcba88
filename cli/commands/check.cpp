#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "commands/filters.hpp"
#include "commands/passes.hpp"
#include "commands/printer.hpp"
#include "maybeset/open.hpp"
#include "maybeset/parquet_file.hpp"
#include "system/failure.hpp"
#include "system/terminal.hpp"

namespace maybeset::cli {
namespace {

/// A copy is verified whole and sits on huge pages, which repays a long input. A map is ready at
/// once, however large the filter, but shows whatever is later written over the file.
class filter_to_ask {
 public:
  filter_to_ask(const settings& given, std::uint64_t input_size)
      : path_(given.filter), file_(::open(path_.c_str(), O_PATH | O_CLOEXEC)) {
    constexpr std::uint64_t quick_to_copy = std::uint64_t{4} << 20;
    const shared_bytes file = read_filter_file(path_);
    const bool maps = file.bytes.size() > std::max(quick_to_copy, input_size);
    if (!maps && given.parquet_column.empty()) first_.reset();
    filter_ = open_filter(
        file, path_,
        {.key_type = given.key_type, .parquet_column = given.parquet_column, .map = maps});
  }

  const any_filter& operator*() const { return *filter_; }

  /// Before answers go out.
  void require_same() const {
    if (!first_) return;
    const auto now = file_.state();
    if (!now || now->size != first_->size || now->written != first_->written) {
      fail(
          "{}: it changed while it was being asked; run again, and replace a filter with mv "
          "instead of writing over it",
          in_quotes(path_));
    }
  }

 private:
  std::string path_;
  descriptor file_;
  std::optional<file_state> first_ = file_.state();  // None once the filter is a copy.
  std::unique_ptr<any_filter> filter_;
};

void note_row_groups_without_filter(const settings& given) {
  const parquet_file file(given.filter);
  const auto wanted = file.column(given.parquet_column, given.key_type)->info().details;
  const auto with_filter =
      std::ranges::find(wanted, "row_groups_with_filter", &decltype(wanted)::value_type::first);
  if (with_filter != wanted.end() && with_filter->second < file.row_groups()) {
    say(fmt::format(
        "note: {}: {} of {} row groups have no filter for this column, so any key may "
        "be in them",
        in_quotes(given.filter), file.row_groups() - with_filter->second, file.row_groups()));
  }
}

/// The keys of -k, as if they were lines. They may hold any byte, or none.
class typed_keys {
 public:
  typed_keys(const settings& given, key_kind kind) {
    batch.terminator = given.input.terminator == '\0' ? '\0' : '\n';
    for (const std::string& key : given.keys) text_ += key + batch.terminator;
    batch.reset(text_);
    batch.reserve(given.keys.size());
    std::size_t begin = 0;
    for (const std::string& key : given.keys) {
      if (kind == key_kind::integer && trim(key).empty())
        fail("-k: {} is not an integer", excerpt(key));
      batch.add(given.input.trim == true ? trim(key) : key, begin, begin + key.size() + 1);
      begin += key.size() + 1;
    }
  }

  record_batch batch;

 private:
  std::string text_;
};

/// A line such as "key<TAB>0,3" for each key that may be in the file.
std::string row_group_lines(const parquet_column_filter& column, record_batch& batch) {
  const auto groups = column.row_groups_of(batch.keys_as(column.kind()));
  std::string lines;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (groups[i].empty()) continue;
    lines += batch.keys()[i];
    char separator = '\t';
    for (const std::size_t group : groups[i]) {
      lines += std::exchange(separator, ',') + std::to_string(group);
    }
    lines += batch.terminator == '\0' ? '\0' : '\n';
  }
  return lines;
}

void for_typed_keys(const settings& given, key_kind kind,
                    const std::function<void(record_batch&)>& step) {
  if (given.keys.empty()) return;
  typed_keys keys(given, kind);
  try {
    step(keys.batch);
  } catch (const bad_input& fault) {
    fail("-k: {}", fault.what());
  }
}

}  // namespace

status check(const settings& given) {
  std::optional<input_files> input;
  if (given.keys.empty() || !given.files.empty()) input.emplace(input_of(given));
  const filter_to_ask filter(given, input ? input->size().value_or(0) : 0);
  const key_kind kind = kind_to_read(*filter, given);
  if (input) input->read_keys_as(kind);
  const auto* column = dynamic_cast<const parquet_column_filter*>(&*filter);
  if (column != nullptr) note_row_groups_without_filter(given);

  if (given.row_groups) {
    if (column == nullptr) fail("{} has no row groups", in_quotes(given.filter));
    bool found = false;
    const auto show = [&](record_batch& batch) {
      const std::string lines = row_group_lines(*column, batch);
      filter.require_same();
      print(lines);
      found |= !lines.empty();
    };
    for_typed_keys(given, kind, show);
    if (input) input->scan("checking", {.in_order = show});
    return found ? status::done : status::nothing_matched;
  }

  printer output(given);
  const auto ask = [&](record_batch& batch) {
    const key_batch keys = batch.keys_as(kind);
    (*filter).may_contain(keys, batch.answers(), {});
    if (column == nullptr && given.key_type != "hex") batch.mark_former_keys_in(*filter);
    filter.require_same();
  };
  for_typed_keys(given, kind, [&](record_batch& batch) {
    ask(batch);
    output.print(batch);
  });
  if (input) output.print_all(*input, "checking", {.in_parallel = ask});
  return output.finish();
}

}  // namespace maybeset::cli
