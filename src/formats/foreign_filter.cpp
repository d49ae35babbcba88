#include "formats/foreign_filter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>

#include "base/number_text.hpp"
#include "base/parallel.hpp"
#include "formats/sizing.hpp"

namespace maybeset::formats {
namespace {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

std::uint64_t saturating_sum(std::uint64_t a, std::uint64_t b) {
  return a + std::min(b, unlimited - a);
}

std::string text_of(const rate_promise& promise) {
  return std::to_string(promise.capacity) + " keys at a rate of " +
         core::rate_text(promise.error_rate);
}

}  // namespace

bit_usage bit_usage::of(std::uint64_t set_bits, std::uint64_t bits, std::uint64_t hashes) {
  const auto size = static_cast<double>(bits);
  const auto probes = static_cast<double>(hashes);
  const double set = std::min(static_cast<double>(set_bits), size);
  // A full array would give infinity: count it as if half a bit were left.
  const double keys = -std::log1p(-std::min(set, size - 0.5) / size) * size / probes;
  return {set / size, keys, std::pow(set / size, probes)};
}

foreign_filter::foreign_filter(const foreign_format& format, geometry size, key_encoding encoding,
                               rate_promise promise)
    : format_(&format),
      size_(size),
      encoding_(encoding),
      promise_(promise),
      rate_limit_(promise.error_rate),
      memory_(size.words * 8),
      safe_count_(promise.capacity) {}

void foreign_filter::use_in_place(shared_bytes words) {
  memory_ = core::bit_memory::mapped(words.bytes, nullptr);
  file_ = std::move(words.owner);
}

void foreign_filter::limit_rate(double error_rate) {
  if (error_rate != 0) rate_limit_ = error_rate;
  if (rate_limit_ == 0) rate_limit_ = implied_error_rate();
  if (promise_.error_rate == 0 || rate_limit_ < promise_.error_rate) distrust_capacity();
}

double foreign_filter::implied_error_rate() const {
  return rate_implied_by({size_.bits, size_.hashes});
}

std::string foreign_filter::purpose() const {
  return rate_limit_ == promise_.error_rate
             ? "was made for " + text_of(promise_)
             : "is held to a rate of " + core::rate_text(rate_limit_);
}

bit_usage foreign_filter::usage_of(std::span<const std::uint64_t> words) const {
  std::uint64_t set_bits = 0;
  for (const std::uint64_t word : words) set_bits += std::popcount(word);
  return bit_usage::of(set_bits, size_.bits, size_.hashes);
}

filter_info foreign_filter::info() const {
  const bit_usage usage = usage_of(words());
  return {.format = std::string(format_->name),
          .type = std::string(format_->type),
          .key_type = std::string(name_of(encoding_)),
          .capacity = promise_.capacity,
          .error_rate = promise_.error_rate,
          .size_in_bytes = memory_.size_in_bytes(),
          .fill = usage.fill,
          .estimated_count = usage.estimated_count,
          .estimated_error_rate = usage.error_rate,
          .details = shape()};
}

void foreign_filter::require_kind(const key_batch& keys) const {
  if (encoding_ == key_encoding::unknown) format_->throw_needs_key_type();
  if (keys.kind() == kind()) return;
  throw error(error_code::wrong_key_kind,
              "this " + std::string(format_->title) + " has the key type " +
                  in_quotes(name_of(encoding_)) + ", so it takes " + std::string(name_of(kind())) +
                  " keys, not " + std::string(name_of(keys.kind())) + " keys");
}

void foreign_filter::may_contain(const key_batch& keys, std::span<bool> answers,
                                 threads limit) const {
  require_kind(keys);
  require_answer_for_each(keys, answers);
  const auto find_run = [&](std::size_t first, std::size_t count) {
    for_each_encoded(keys, first, count, encoding_,
                     [&](const key_chunk& chunk, std::size_t at) { find(chunk, &answers[at]); });
  };
  core::split_in_parallel(core::useful_threads(limit, keys.size()), keys.size(),
                          std::cref(find_run));
}

void foreign_filter::insert(const key_batch& keys, threads /*limit*/) {
  require_kind(keys);
  for_each_encoded(keys, 0, keys.size(), encoding_, [&](const key_chunk& chunk, std::size_t) {
    const bool within_capacity = saturating_sum(count_, chunk.size) <= safe_count_;
    // Duplicates spend room here. Only new keys spend the reserve, so that there are enough of
    // those between two measurements to pay for one.
    const std::uint64_t reserve = size_.words / 8;
    if (!records_promise() && (within_capacity || room() >= chunk.size + reserve)) {
      add(chunk);
      count_ += chunk.size;
    } else {
      std::array<bool, max_chunk_keys> is_new;
      try_add_within_rate(chunk, is_new.data());
    }
  });
}

void foreign_filter::try_insert(const key_batch& keys, std::span<bool> answers) {
  require_kind(keys);
  require_answer_for_each(keys, answers);
  // A failure would lose the answers of the keys before it, so those must not stay.
  std::unique_ptr<any_filter> before;
  const bool encodes_all = encoding_ == key_encoding::text || encoding_ == key_encoding::integer;
  if (keys.size() > room() || !encodes_all) {
    may_contain(keys, answers, {});  // It throws at a key that has no encoding.
    if (static_cast<std::uint64_t>(std::ranges::count(answers, false)) > room()) before = clone();
  }
  try {
    for_each_encoded(keys, 0, keys.size(), encoding_, [&](const key_chunk& chunk, std::size_t at) {
      try_add_within_rate(chunk, &answers[at]);
    });
  } catch (const error&) {
    if (before) intersect(*before);
    throw;
  }
}

void foreign_filter::try_add_within_rate(key_chunk keys, bool* is_new) {
  while (keys.size != 0) {
    const std::size_t count = std::min<std::uint64_t>(keys.size, room());
    if (count == 0) break;
    try_add(keys.slice(0, count), is_new);
    count_ = saturating_sum(count_, std::count(is_new, is_new + count, true));
    keys = keys.slice(count, keys.size - count);
    is_new += count;
  }
  // A full filter still takes the keys that change nothing.
  find(keys, is_new);
  if (std::count(is_new, is_new + keys.size, false) != 0) {
    throw error(error_code::full,
                "this " + std::string(format_->title) + " " + purpose() +
                    " and cannot grow, so more keys would break that rate; build a larger one, or "
                    "use maybeset's own format, which grows");
  }
  std::fill_n(is_new, keys.size, false);
}

std::uint64_t foreign_filter::room() {
  if (rate_limit_ == 0) return unlimited;
  const std::uint64_t limit = std::max(safe_count_, measured_limit_);
  if (count_ < limit) return limit - count_;
  if (full_) return 0;
  const auto keys =
      static_cast<std::uint64_t>(std::max(0.0, keys_that_fit(usage_of(words()).error_rate)));
  measured_limit_ = saturating_sum(count_, keys);
  full_ = measured_limit_ == count_;
  return measured_limit_ - count_;
}

double foreign_filter::keys_that_fit(double rate) const {
  // The rate is the fill to the power of the hashes, and a key sets at most so many bits. It sets
  // about half as many, so each measurement halves what is left, and there are few of them.
  const auto hashes = static_cast<double>(size_.hashes);
  const double spare_fill = std::pow(rate_limit_, 1 / hashes) - std::pow(rate, 1 / hashes);
  return spare_fill * static_cast<double>(size_.bits) / hashes;
}

void foreign_filter::forget_room() {
  measured_limit_ = 0;
  full_ = false;
}

std::string foreign_filter::difference_from(const any_filter& other) const {
  const auto* const foreign = dynamic_cast<const foreign_filter*>(&other);
  if (foreign == nullptr || foreign->format_ != format_) {
    return "format (only one is a " + std::string(format_->title) + ")";
  }
  const named_numbers ours = shape();
  const named_numbers theirs = foreign->shape();
  if (const auto [a, b] = std::ranges::mismatch(ours, theirs); a != ours.end()) {
    return a->first + " (" + std::to_string(a->second) + " and " + std::to_string(b->second) + ")";
  }
  if (records_promise() && (promise_.capacity != foreign->promise_.capacity ||
                            promise_.error_rate != foreign->promise_.error_rate)) {
    return "what they promise (" + text_of(promise_) + ", and " + text_of(foreign->promise_) + ")";
  }
  if (kind() != key_kind::unset && foreign->kind() != key_kind::unset &&
      encoding_ != foreign->encoding_) {
    return "key type (" + std::string(name_of(encoding_)) + " and " +
           std::string(name_of(foreign->encoding_)) + ")";
  }
  return {};
}

const foreign_filter& foreign_filter::twin(const any_filter& other) const {
  const std::string difference = difference_from(other);
  if (difference.empty()) return static_cast<const foreign_filter&>(other);
  throw error(error_code::mismatch,
              "the filters differ in " + difference +
                  "; build each part in the same way, with the total as its capacity");
}

void foreign_filter::merge(const any_filter& other) {
  const foreign_filter& theirs = twin(other);
  core::bit_memory both(memory_.size_in_bytes());
  std::ranges::transform(writable_words(), theirs.words(), both.writable_words().begin(),
                         std::bit_or());

  // Of a filter that came without a promise, nobody knows how many keys it holds.
  const bool is_counted = records_promise() || theirs.promise_.error_rate != 0;
  const std::uint64_t count =
      saturating_sum(count_, is_counted ? theirs.count_ : saturating_sum(promise_.capacity, 1));
  if (rate_limit_ != 0 && count > safe_count_ && both != memory_) {
    const double rate = usage_of(both.words()).error_rate;
    if (rate > rate_limit_) {
      throw error(error_code::full, "the union would have a rate of " + core::rate_text(rate) +
                                        ", but the filter " + purpose() +
                                        "; build each part with the total as its capacity");
    }
  }
  memory_ = std::move(both);
  count_ = count;
  forget_room();
}

void foreign_filter::intersect(const any_filter& other) {
  const foreign_filter& theirs = twin(other);
  std::ranges::transform(words(), theirs.words(), writable_words().begin(), std::bit_and());
  if (records_promise()) count_ = std::min(count_, theirs.count_);
  forget_room();
}

bool foreign_filter::equals(const any_filter& other) const {
  return difference_from(other).empty() &&
         memory_ == static_cast<const foreign_filter&>(other).memory_;
}

void foreign_filter::clear() {
  std::ranges::fill(writable_words(), 0);
  count_ = 0;
  forget_room();
}

}  // namespace maybeset::formats
