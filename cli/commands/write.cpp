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
  explicit destination(const std::string& path) : path_(path) {
    if (path_ != "-") {
      require_replaceable(path_);
      const locked_file is_writable(path_);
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
  const std::string& path_;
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

std::string explanation(const error& refusal, const any_filter& opened) {
  const bool takes_rate = refusal.code() == error_code::full && opened.info().format != "maybeset";
  return std::string(refusal.what()) + (takes_rate ? "; -p allows a higher rate" : "");
}

/// The library's fixed and classic filters refuse no key. Only their maker may overfill them.
void require_rate_kept(const filter_info& before, const any_filter& filter,
                       const std::string& path) {
  if (before.format != "maybeset" || before.type == "filter") return;
  const filter_info now = filter.info();
  if (!breaks_promise(now) || now.estimated_count <= static_cast<double>(now.capacity)) return;
  if (!breaks_promise(before)) {
    fail(
        "{} was not written: it cannot grow, and its rate would be {} instead of {}; build a "
        "larger filter",
        in_quotes(path), format_rate(now.estimated_error_rate), format_rate(now.error_rate));
  }
  say(fmt::format("note: {} was already too full, and its false-positive rate is now {}",
                  in_quotes(path), format_rate(now.estimated_error_rate)));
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
  const key_kind kind = kind_to_read(*filter, given);
  input.read_keys_as(kind);
  if (!given.capacity) {
    input.keep();
    filter = make(count_keys(input, kind).capacity);
  }
  try {
    insert_all(input, *filter, kind, "building");
  } catch (const error& refusal) {
    fail("{} was not written: {}", in_quotes(given.filter), refusal.what());
  }
  output.save(*filter);
  return status::done;
}

status add(const settings& given) {
  input_files input = input_of(given);
  require_replaceable(given.filter);
  locked_file file(given.filter);
  const auto filter = open_filter(
      given.filter, {.key_type = given.key_type, .error_rate = given.error_rate.value_or(0)});
  const key_kind kind = kind_to_read(*filter, given);
  input.read_keys_as(kind);
  const filter_info before = filter->info();
  try {
    insert_all(input, *filter, kind, "adding");
  } catch (const error& refusal) {
    fail("{} was not written: {}", in_quotes(given.filter), explanation(refusal, *filter));
  }
  require_rate_kept(before, *filter, given.filter);
  filter->save(file);
  return status::done;
}

status merge(const settings& given) {
  destination output(given.filter);
  output.lock();  // It may be one of the parts.
  const open_options options{
      .key_type = given.key_type, .without_keys = true, .error_rate = given.error_rate.value_or(0)};
  const auto whole = open_filter(given.files.front(), options);
  for (const std::string& path : std::span(given.files).subspan(1)) {
    const auto part = open_filter(path, options);
    try {
      whole->merge(*part);
    } catch (const error& refusal) {
      fail("cannot merge {} with {}: {}", in_quotes(path), in_quotes(given.files.front()),
           explanation(refusal, *whole));
    }
  }
  output.save(*whole);
  return status::done;
}

}  // namespace maybeset::cli
