#include "input/record_batch.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "input/text.hpp"
#include "system/failure.hpp"

namespace maybeset::cli {
namespace {

template <class Integer>
std::optional<integer_key> parse_as(std::string_view text) {
  Integer value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, fault] = std::from_chars(text.data(), end, value);
  if (fault != std::errc{} || stop != end) return {};
  return value;
}

std::optional<integer_key> parse_integer(std::string_view text) {
  text = trim(text);
  if (text.starts_with('-')) return parse_as<std::int64_t>(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  return parse_as<std::uint64_t>(text);
}

}  // namespace

void record_batch::reset(std::string_view new_text) {
  text = new_text;
  lines = blank = empty_keys = size_ = decoded_size_ = 0;
  integers_.clear();
  hashed_.reset();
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
  for (std::size_t i = integers_.size(); i < size_; ++i) {
    if (const auto value = parse_integer(keys_[i])) {
      keys_[integers_.size()] = keys_[i];
      extents_[integers_.size()] = extents_[i];
      integers_.push_back(*value);
    } else if (trim(keys_[i]).empty()) {
      ++blank;
    } else {
      throw bad_record(record(i).data(),
                       fmt::format("{} is not an integer from -2^63 to 2^64 - 1, and the filter "
                                   "holds integers; correct it, or use a filter of text keys",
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

}  // namespace maybeset::cli
