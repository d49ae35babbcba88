#include "input/record_batch.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "input/record_format.hpp"
#include "input/text.hpp"
#include "system/failure.hpp"

namespace maybeset::cli {
namespace {

template <class Integer>
std::optional<integer_key> parse_as(std::string_view text) {
  Integer value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, fault] = std::from_chars(text.data(), end, value);
  if (fault != std::errc{}) return {};
  if (stop == end) return value;
  // It was a float, and a larger one's digits may have been rounded.
  const std::string_view fraction(stop, end);
  const bool is_whole = fraction.starts_with(".0") && fraction.find_first_not_of('0', 1) == npos;
  if (!is_whole || std::abs(static_cast<double>(value)) >= 0x1p53) return {};
  return value;
}

}  // namespace

std::optional<integer_key> parse_integer(std::string_view text) {
  text = trim(text);
  if (text.starts_with('-')) return parse_as<std::int64_t>(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  return parse_as<std::uint64_t>(text);
}

void record_batch::reset(std::string_view new_text) {
  text = new_text;
  lines = blank = empty_keys = spaced_keys = size_ = decoded_size_ = 0;
  former_keys_.clear();
  integers_.clear();
  hashed_.reset();
}

bool record_batch::is_after_backslash(std::size_t offset) const {
  const std::string_view before = text.substr(0, offset);
  const std::string_view last = before.substr(0, before.find_last_not_of("\r\n") + 1);
  return last.empty() ? follows_backslash : last.ends_with('\\') || last.ends_with("\\\"");
}

bool record_batch::split_lines() {
  // Copies, which stay in registers where members would not.
  const std::string_view all = text;
  const char ending = terminator;
  if (ending == '\r' && has(all, '\n')) refuse_mixed_endings(all.substr(all.find('\n')));
  std::size_t begin = 0;
  bool are_plain = true;
  const auto line_before = [&](std::size_t stop) {
    if (stop != begin && all[stop - 1] == '\r' && ending == '\n') --stop;
    const std::string_view line(all.data() + begin, stop - begin);
    are_plain &= has_plain_ends(line);
    return line;
  };
  for_each_stretch(all, {ending, ending, ending}, [&](std::size_t start, auto stops) {
    reserve(stops.size() + 1);
    std::string_view* key = keys_.data() + size_;
    extent* place = extents_.data() + size_;
    for (const std::size_t offset : stops) {
      const auto end = static_cast<std::uint32_t>(start + offset + 1);
      *key++ = line_before(end - 1);
      *place++ = {static_cast<std::uint32_t>(std::exchange(begin, end)), end};
    }
    lines = size_ += stops.size();
  });
  if (begin != all.size()) add(line_before(all.size()), begin, all.size());
  return are_plain;
}

void record_batch::grow(std::size_t more) {
  const std::size_t capacity = std::max(size_ + more, keys_.size() * 3 / 2);
  keys_.resize(capacity);
  extents_.resize(capacity);
  answers_ = std::make_unique<bool[]>(capacity);  // NOLINT(modernize-avoid-c-arrays)
}

char* record_batch::allocate(std::size_t size) {
  // Decoding never lengthens a key, so this happens before a batch's first key or not at all.
  if (decoded_.size() < text.size()) decoded_.resize(text.size());
  decoded_size_ += size;
  return decoded_.data() + decoded_size_ - size;
}

void record_batch::parse_integers() {
  former_keys_.clear();
  for (std::size_t i = integers_.size(); i < size_; ++i) {
    if (const auto value = parse_integer(keys_[i])) {
      keys_[integers_.size()] = keys_[i];
      extents_[integers_.size()] = extents_[i];
      integers_.push_back(*value);
    } else if (trim(keys_[i]).empty()) {
      ++blank;
    } else {
      throw bad_record(
          record(i).data(),
          fmt::format("{} is not an integer from -2^63 to 2^64 - 1 (below 2^53 if it ends in .0), "
                      "and the filter holds integers; correct it, or use a filter of text keys",
                      excerpt(keys_[i])));
    }
  }
  size_ = integers_.size();
}

key_batch record_batch::keys_as(key_kind kind) {
  if (kind != key_kind::integer) return hashed_.value_or(keys());
  parse_integers();
  return key_batch::of_integers(size_, [this](std::size_t i) { return integers_[i]; });
}

void record_batch::mark_former_keys_in(const any_filter& filter) {
  if (former_keys_.empty()) return;
  const std::size_t count = former_keys_.size();
  const auto found = std::make_unique<bool[]>(count);  // NOLINT(modernize-avoid-c-arrays)
  filter.may_contain(
      key_batch::of_text(count, [&](std::size_t i) { return former_keys_[i].second; }),
      {found.get(), count}, {});
  for (std::size_t i = 0; i < count; ++i) answers_[former_keys_[i].first] |= found[i];
}

}  // namespace maybeset::cli
