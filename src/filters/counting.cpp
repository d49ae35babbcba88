#include "maybeset/core/counting.hpp"

#include <algorithm>
#include <limits>

#include "filters/hashed_chunks.hpp"
#include "kernels/counters.hpp"
#include "layout/growth.hpp"
#include "layout/sizing.hpp"

// The header's state is how many keys are held: inserts, less the erases that left nothing behind.
// It is never below the number of distinct keys.

namespace maybeset::core {
namespace {

/// More than centuries of inserts, and low enough that adding two cannot overflow.
constexpr std::uint64_t max_held = std::numeric_limits<std::int64_t>::max();

const filter_header& checked_header(const stored_filter& stored) {
  require_type(stored, filter_type::counting);
  require_stored(stored.header.error_rate != 0 && stored.header.state <= max_held &&
                     stored.arrays.size() == 1 + counter_bits,
                 "its header is not that of a counting filter");
  const array_header& first = stored.arrays.front().header;
  for (std::size_t i = 0; i < stored.arrays.size(); ++i) {
    const array_header& array = stored.arrays[i].header;
    require_stored(array.tag == i && array.blocks == first.blocks &&
                       array.sections == first.sections && array.block_bits == first.block_bits,
                   "the arrays of its counters do not match");
  }
  return stored.header;
}

}  // namespace

counting::counting(key_hasher hasher, key_count capacity, double error_rate)
    : native_filter(
          new_header(filter_type::counting, std::move(hasher), capacity.value, error_rate)),
      present_(shape_of_layer(header_.capacity, error_rate, header_.hasher.wide(), 0)) {
  for (bit_memory& plane : extra_) plane = bit_memory(present_.shape().size_in_bytes());
}

counting::counting(stored_filter stored)
    : native_filter(checked_header(stored)), present_(std::move(stored.arrays.front())) {
  require_stored(header_.capacity <= 8 * present_.shape().size_in_bytes(),
                 "its counters are too few for its capacity");
  for (unsigned i = 0; i < counter_bits; ++i) extra_[i] = std::move(stored.arrays[1 + i].memory);
}

counter_planes counting::writable_planes() {
  counter_planes planes{present_.memory().writable_words().data(), {}};
  std::ranges::transform(extra_, planes.extra.begin(), &bit_memory::unchecked_words);
  return planes;
}

double counting::allowed_rate() const {
  return plan_layer(header_.capacity, header_.error_rate, 0).error_rate;
}

std::uint64_t counting::unused_capacity() const {
  return header_.capacity - std::min(header_.capacity, header_.state);
}

void counting::find_room() {
  blind_room_ = unused_capacity();
  if (blind_room_ != 0) return;
  gauge_.emplace(present_);
  leave_gauge_if_roomy();
}

void counting::leave_gauge_if_roomy() {
  const layer_shape& shape = present_.shape();
  const std::uint64_t room =
      std::max(unused_capacity(), room_left(shape, gauge_->rate(shape), allowed_rate()));
  // A new gauge reads every block, so there must be inserts enough to pay for that.
  if (room <= shape.blocks * shape.sections / 2) return;
  gauge_.reset();
  blind_room_ = room;
}

bool counting::gauge_admits(key_hash key) {
  if (present_.may_contain(key)) return true;
  const rate_gauge next = gauge_->with(present_, key);
  if (unused_capacity() == 0 && next.rate(present_.shape()) > allowed_rate()) return false;
  gauge_ = next;
  return true;
}

void counting::refuse() const {
  throw error(error_code::full, "this counting filter was made for " +
                                    std::to_string(header_.capacity) +
                                    " keys, and more would break its rate; erase some, or make one "
                                    "with a larger capacity");
}

/// Finds room for some of the `wanted` keys that start with `first`, and returns for how many.
std::size_t counting::admit(key_hash first, std::size_t wanted) {
  if (blind_room_ == 0 && !gauge_) find_room();
  std::size_t count = 1;
  if (!gauge_) {
    count = std::min<std::uint64_t>(wanted, blind_room_);
    blind_room_ -= count;
  } else if (!gauge_admits(first)) {
    return 0;
  }
  header_.state = std::min(header_.state + count, max_held);
  return count;
}

/// Returns how many of the keys there was room for.
std::size_t counting::add(const hash_span& keys, bool* is_new) {
  const counter_planes planes = writable_planes();
  std::size_t done = 0;
  while (done < keys.size) {
    const std::size_t count = admit(keys[done], keys.size - done);
    if (count == 0) break;
    increment_keys(planes, present_.shape(), keys.slice(done, count),
                   is_new != nullptr ? is_new + done : nullptr);
    done += count;
  }
  return done;
}

void counting::remove(const hash_span& keys, bool* erased) {
  std::size_t done = 0;
  for (; gauge_ && done < keys.size; ++done) erased[done] = erase_one(keys[done]);
  const std::uint64_t gone = decrement_keys(writable_planes(), present_.shape(),
                                            keys.slice(done, keys.size - done), erased + done);
  header_.state -= std::min(header_.state, gone);
}

/// The words that these keys touch, or all of them if those are fewer.
counting::saved_words counting::save_words(const key_batch& keys) {
  const counter_planes planes = writable_planes();
  const layer_shape& shape = present_.shape();
  saved_words saved;
  const auto save = [&](std::uint64_t word, std::uint64_t /*bit*/) {
    saved.emplace_back(word, planes.load(word));
    return true;
  };
  saved.reserve(std::min<std::uint64_t>(keys.size(), shape.blocks) * shape.sections *
                shape.block_words);
  if (keys.size() >= shape.blocks) {
    for (std::uint64_t word = 0; word < shape.size_in_bytes() / 8; ++word) save(word, 0);
    return saved;
  }
  for_each_chunk(keys, hasher(), {}, [&](const hash_span& hashes, std::size_t) {
    for (std::size_t i = 0; i < hashes.size; ++i) for_each_bit(shape, hashes[i], save);
  });
  return saved;
}

void counting::add_or_take_back(const key_batch& keys, bool* is_new) {
  hasher().adopt(keys.kind());
  if (blind_room_ == 0 && !gauge_) find_room();
  // Erasing the keys again would not free a counter that they made stick.
  const bool surely_fits = keys.size() <= std::max(blind_room_, unused_capacity());
  const saved_words before = surely_fits ? saved_words() : save_words(keys);
  const std::uint64_t held_before = header_.state;
  for_each_chunk(keys, hasher(), {.accepts_unmixed = true},
                 [&](const hash_span& hashes, std::size_t first) {
                   if (add(hashes, is_new != nullptr ? is_new + first : nullptr) == hashes.size)
                     return;
                   const counter_planes planes = writable_planes();
                   for (const auto& [word, counters] : before) planes.store(word, counters);
                   header_.state = held_before;
                   forget_room();
                   refuse();
                 });
}

void counting::insert_one(key_hash key) { try_insert_one(key); }

bool counting::try_insert_one(key_hash key) {
  const counter_planes planes = writable_planes();
  if (admit(key, 1) == 0) refuse();
  return increment_key(planes, present_.shape(), key);
}

bool counting::erase_one(key_hash key) {
  const counter_planes planes = writable_planes();
  if (gauge_) gauge_->leave_out(present_, key);
  const erasure result = decrement_key(planes, present_.shape(), key);
  if (result == erasure::gone && header_.state != 0) --header_.state;
  if (gauge_) {
    gauge_->take_in(present_, key);
    leave_gauge_if_roomy();
  }
  return result != erasure::absent;
}

void counting::insert(const key_batch& keys, threads /*limit*/) { add_or_take_back(keys, nullptr); }

void counting::try_insert(const key_batch& keys, std::span<bool> answers) {
  require_answer_for_each(keys, answers);
  add_or_take_back(keys, answers.data());
}

void counting::may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const {
  require_answer_for_each(keys, answers);
  hasher().require(keys.kind());
  const chunk_options options{.limit = limit, .accepts_unmixed = true};
  for_each_chunk(keys, hasher(), options, [&](const hash_span& hashes, std::size_t first) {
    present_.may_contain(hashes, &answers[first]);
  });
}

std::size_t counting::erase(const key_batch& keys) {
  hasher().require(keys.kind());
  std::ptrdiff_t count = 0;
  for_each_chunk(keys, hasher(), {.accepts_unmixed = true},
                 [&](const hash_span& hashes, std::size_t) {
                   std::array<bool, max_chunk> erased;
                   remove(hashes, erased.data());
                   count += std::count(erased.begin(), erased.begin() + hashes.size, true);
                 });
  return static_cast<std::size_t>(count);
}

void counting::erase(const key_batch& keys, std::span<bool> erased) {
  require_answer_for_each(keys, erased);
  hasher().require(keys.kind());
  for_each_chunk(
      keys, hasher(), {.accepts_unmixed = true},
      [&](const hash_span& hashes, std::size_t first) { remove(hashes, &erased[first]); });
}

growing counting::to_filter() const {
  stored_filter stored{header_, {}};
  stored.header.type = filter_type::growing;
  stored.header.state = 0;
  stored.arrays.push_back({present_.view().header, present_.memory()});
  return growing(std::move(stored));
}

filter_info counting::info() const {
  filter_info result = info_with(present_.usage());
  result.fill *= 1 + counter_bits;  // The share of counters above 0.
  result.details = {{"inserts_held", header_.state}, {"seed", hasher().seed()}};
  return result;
}

const counting& counting::twin(const any_filter& other) const {
  require_same_header(other);
  const auto& result = static_cast<const counting&>(other);
  require_same_shape(present_.shape(), result.present_.shape());
  return result;
}

/// Replaces each word of counters with `combine(ours, theirs)`.
template <class Combine>
void counting::combine_counters(const counting& other, Combine combine) {
  const counter_planes ours = writable_planes();
  const std::span<const std::uint64_t> present = other.present_.memory().words();
  std::array<std::span<const std::uint64_t>, counter_bits> extra;
  std::ranges::transform(other.extra_, extra.begin(), &bit_memory::words);
  for (std::size_t word = 0; word < present.size(); ++word) {
    counter_word theirs{present[word], {}};
    for (unsigned i = 0; i < counter_bits; ++i) theirs.extra[i] = extra[i][word];
    ours.store(word, combine(ours.load(word), theirs));
  }
  forget_room();
}

void counting::forget_room() {
  blind_room_ = 0;
  gauge_.reset();
}

void counting::merge(const any_filter& other) {
  const counting& addend = twin(other);
  const std::uint64_t held = std::min(header_.state + addend.header_.state, max_held);
  if (held > header_.capacity) {
    require_room_for(present_, addend.present_, allowed_rate());
  }
  combine_counters(addend, sum_of);
  adopt_kind_of(addend);
  header_.state = held;
}

void counting::intersect(const any_filter& other) {
  const counting& limit = twin(other);
  combine_counters(limit, smaller_of);
  adopt_kind_of(limit);
  header_.state = std::min(header_.state, limit.header_.state);
}

bool counting::equals(const any_filter& other) const {
  if (!has_same_header(other)) return false;
  const auto& that = static_cast<const counting&>(other);
  return present_ == that.present_ && extra_ == that.extra_;
}

void counting::clear() {
  present_.clear();
  for (bit_memory& plane : extra_) std::ranges::fill(plane.writable_words(), 0);
  header_.state = 0;
  forget_room();
}

void counting::write(const byte_sink& sink) const {
  std::vector<array_view> arrays;
  for (unsigned tag = 0; tag <= counter_bits; ++tag) {
    arrays.push_back(present_.view(tag));
    if (tag != 0) arrays.back().words = extra_[tag - 1].words();
  }
  write_stored(header_, arrays, sink);
}

}  // namespace maybeset::core
