#include "maybeset/core/window.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "filters/hashed_chunks.hpp"
#include "layout/growth.hpp"
#include "layout/sizing.hpp"

namespace maybeset::core {
namespace {

/// The tag of each stored layer.
constexpr std::uint64_t current_tag = 0;
constexpr std::uint64_t previous_tag = 1;

filter_header window_header(key_hasher hasher, std::uint64_t length, double error_rate) {
  if (length == 0) throw error(error_code::invalid_argument, "a window must hold at least 1 key");
  // Both generations may be full, and may grow.
  filter_header header = new_header(filter_type::window, std::move(hasher), 2 * length, error_rate);
  header.capacity = length;
  return header;
}

layer_stack new_generation(const filter_header& header) {
  // Half the rate could take a further line a key, and so double the time of a lookup.
  const layer_shape plain =
      shape_of_layer(header.capacity, header.error_rate, header.hasher.wide(), 0);
  return {header.capacity, header.error_rate / 2, header.hasher.wide(), plain.sections};
}

layer_stack take_generation(stored_filter& stored, std::uint64_t tag) {
  std::vector<layer> layers;
  for (stored_array& array : stored.arrays) {
    if (array.header.tag == tag) layers.emplace_back(std::move(array));
  }
  const filter_header& header = stored.header;
  return {header.capacity, header.error_rate / 2, header.hasher.wide(), std::move(layers)};
}

[[noreturn]] void refuse_to_combine() {
  throw error(error_code::mismatch,
              "windows cannot be combined, since their keys have no common order; ask each of "
              "them, or insert all the keys into one");
}

}  // namespace

window::window(const filter_header& header)
    : native_filter(header), current_(new_generation(header)), previous_(new_generation(header)) {}

window::window(key_hasher hasher, key_count length, double error_rate)
    : window(window_header(std::move(hasher), length.value, error_rate)) {}

window window::by_clock(key_hasher hasher, key_count keys_per_period, double error_rate) {
  window result(std::move(hasher), keys_per_period, error_rate);
  result.header_.state = clock_state;
  return result;
}

const filter_header& window::checked_header(const stored_filter& stored) {
  require_type(stored, filter_type::window);
  const filter_header& header = stored.header;
  require_stored(header.capacity != 0 && header.error_rate != 0 &&
                     (header.state < header.capacity || header.state == clock_state),
                 "its header is not that of a window");
  const auto tag_of = [](const stored_array& array) { return array.header.tag; };
  require_stored(std::ranges::is_sorted(stored.arrays, {}, tag_of) &&
                     tag_of(stored.arrays.front()) == current_tag &&
                     tag_of(stored.arrays.back()) == previous_tag,
                 "it does not have the two generations of a window");
  return header;
}

window::window(stored_filter stored)
    : native_filter(checked_header(stored)),
      current_(take_generation(stored, current_tag)),
      previous_(take_generation(stored, previous_tag)) {}

void window::advance() {
  if (!follows_clock()) {
    throw error(error_code::invalid_argument,
                "this window advances by counting inserts, so a burst would make it forget early; "
                "make it with by_clock to advance it yourself");
  }
  start_generation();
}

void window::start_generation() {
  previous_.clear();
  std::swap(current_, previous_);
  if (!follows_clock()) header_.state = 0;
}

std::uint64_t window::inserts_left() const {
  return follows_clock() ? clock_state : header_.capacity - header_.state;
}

bool window::try_insert_one(key_hash key) {
  const bool in_previous = previous_.may_contain(key);
  const bool new_in_current = current_.try_insert(key);
  count_inserts(1);
  return new_in_current && !in_previous;
}

void window::insert(const key_batch& keys, threads limit) {
  hasher().adopt(keys.kind());
  for (std::size_t done = 0; done < keys.size();) {
    const std::size_t count = std::min<std::uint64_t>(keys.size() - done, inserts_left());
    current_.insert(keys.slice(done, count), hasher(), limit);
    count_inserts(count);
    done += count;
  }
}

void window::may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const {
  require_answer_for_each(keys, answers);
  hasher().require(keys.kind());
  const chunk_options options{.limit = limit, .accepts_unmixed = true};
  for_each_chunk(keys, hasher(), options, [&](const hash_span& hashes, std::size_t first) {
    bool* const found = &answers[first];
    std::array<bool, max_chunk> in_previous;
    current_.may_contain(hashes, found);
    previous_.may_contain(hashes, in_previous.data());
    for (std::size_t i = 0, count = hashes.size; i < count; ++i) found[i] |= in_previous[i];
  });
}

void window::try_insert(const key_batch& keys, std::span<bool> answers) {
  require_answer_for_each(keys, answers);
  hasher().adopt(keys.kind());
  for_each_chunk(keys, hasher(), {}, [&](const hash_span& hashes, std::size_t first) {
    std::array<bool, max_chunk> in_previous;
    for (std::size_t done = 0; done < hashes.size;) {
      const std::size_t count = std::min<std::uint64_t>(hashes.size - done, inserts_left());
      bool* const is_new = &answers[first + done];
      previous_.may_contain(hashes.slice(done, count), in_previous.data());
      current_.try_insert(hashes.slice(done, count), is_new);
      for (std::size_t i = 0; i < count; ++i) is_new[i] &= !in_previous[i];
      count_inserts(count);
      done += count;
    }
  });
}

filter_info window::info() const {
  const layer_usage current = current_.usage();
  const layer_usage previous = previous_.usage();
  filter_info result = info_with(
      {.set_bits = current.set_bits + previous.set_bits,
       .estimated_count = current.estimated_count + previous.estimated_count,
       .error_rate = current.error_rate + previous.error_rate * (1 - current.error_rate)});
  result.details = {{"layers", current_.size() + previous_.size()}, {"seed", hasher().seed()}};
  if (!follows_clock()) result.details.emplace_back("inserts_in_generation", header_.state);
  return result;
}

void window::merge(const any_filter& /*other*/) { refuse_to_combine(); }

void window::intersect(const any_filter& /*other*/) { refuse_to_combine(); }

bool window::equals(const any_filter& other) const {
  if (!has_same_header(other)) return false;
  const auto& that = static_cast<const window&>(other);
  return header_.state == that.header_.state && current_ == that.current_ &&
         previous_ == that.previous_;
}

void window::clear() {
  current_.clear();
  start_generation();
}

void window::write(const byte_sink& sink) const {
  std::vector<array_view> arrays;
  for (std::size_t i = 0; i < current_.size(); ++i) arrays.push_back(current_[i].view(current_tag));
  for (std::size_t i = 0; i < previous_.size(); ++i) {
    arrays.push_back(previous_[i].view(previous_tag));
  }
  write_stored(header_, arrays, sink);
}

}  // namespace maybeset::core
