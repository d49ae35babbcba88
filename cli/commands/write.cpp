// The commands that write a filter: build, add and merge.

#include <unistd.h>

#include "commands/commands.hpp"
#include "commands/filters.hpp"
#include "commands/passes.hpp"
#include "maybeset/open.hpp"
#include "system/failure.hpp"
#include "system/numbers.hpp"
#include "system/terminal.hpp"

namespace maybeset::cli {
namespace {

/// Where build and merge put their result: a file, or standard output for "-".
class destination {
 public:
  /// Refuses a wrong path before the work is done.
  explicit destination(std::string path) : path_(std::move(path)) {
    if (path_ != "-") {
      require_replaceable(path_);
    } else if (::isatty(STDOUT_FILENO) == 1) {
      fail("a filter is not text; give -o a file, or redirect the output");
    }
  }

  /// Other writers wait from now on.
  void lock() {
    if (path_ == "-" || file_) return;
    file_.emplace(path_);
    require_replaceable(path_);
  }

  void save(const any_filter& filter) {
    lock();
    if (file_) return filter.save(*file_);
    filter.write([](std::span<const std::byte> bytes) {
      print({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    });
  }

 private:
  std::string path_;
  std::optional<locked_file> file_;
};

std::string key_type_to_build(const settings& given) {
  if (!given.key_type.empty()) return given.key_type;
  if (given.format != "maybeset" && given.format != "dcso") {
    fail(
        "--format {} needs --key-type, such as text or integer: the file does not record it, and "
        "a reader that hashes another type would miss every key",
        given.format);
  }
  return "text";
}

void fill(any_filter& filter, input_files& input, const settings& given, std::string_view label) {
  try {
    insert_all(input, filter, kind_to_read(filter, given), label);
  } catch (const error& refusal) {
    fail("{} was not written: {}", in_quotes(given.filter), refusal.what());
  }
}

/// For filters that can neither grow nor refuse. Where a file records no rate, its fill tells:
/// half of the bits is best.
void note_if_overfull(const any_filter& filter, const settings& given) {
  constexpr double high_fill = 0.6;
  const filter_info now = filter.info();
  if (breaks_promise(now) || (now.error_rate == 0 && now.fill > high_fill)) {
    say(
        fmt::format("note: {} cannot grow, and its false-positive rate is now {}; for a lower one, "
                    "build a larger filter",
                    in_quotes(given.filter), format_rate(now.estimated_error_rate)));
  }
}

}  // namespace

status build(const settings& given) {
  destination output(given.filter);
  input_files input = input_of(given);
  const auto make = [&, key_type = key_type_to_build(given)](std::uint64_t capacity) {
    return make_filter(given.format, capacity, given.error_rate.value_or(default_error_rate),
                       key_type);
  };

  auto filter = make(given.capacity.value_or(1));
  if (!given.capacity) {
    input.keep();
    filter = make(count_keys(input, filter->kind()).capacity);
  }
  fill(*filter, input, given, "building");
  output.save(*filter);
  return status::done;
}

status add(const settings& given) {
  input_files input = input_of(given);
  require_replaceable(given.filter);
  locked_file file(given.filter);
  const auto filter = open_filter(given.filter, {.key_type = given.key_type});
  fill(*filter, input, given, "adding");
  filter->save(file);
  note_if_overfull(*filter, given);
  return status::done;
}

status merge(const settings& given) {
  destination output(given.filter);
  output.lock();  // It may be one of the parts.
  const open_options options{.key_type = given.key_type, .without_keys = true};
  const auto whole = open_filter(given.files.front(), options);
  for (const std::string& path : std::span(given.files).subspan(1)) {
    const auto part = open_filter(path, options);
    try {
      whole->merge(*part);
    } catch (const error& refusal) {
      fail("cannot merge {} with {}: {}", in_quotes(path), in_quotes(given.files.front()),
           refusal.what());
    }
  }
  output.save(*whole);
  note_if_overfull(*whole, given);
  return status::done;
}

}  // namespace maybeset::cli
