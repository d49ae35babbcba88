#include "maybeset/core/classic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include "filters/hashed_chunks.hpp"
#include "kernels/probes.hpp"
#include "layout/classic_probing.hpp"
#include "layout/classic_sizing.hpp"
#include "layout/sizing.hpp"

namespace maybeset::core {
namespace {

bool is_valid_shape(std::uint64_t bits, std::uint64_t hashes) {
  return bits >= 1 && bits <= max_classic_bits && hashes >= 1 && hashes <= max_classic_hashes;
}

classic_shape stored_shape(const stored_filter& stored) {
  require_type(stored, filter_type::classic);
  const array_header& array = stored.arrays.front().header;
  require_stored(stored.arrays.size() == 1 && array.sections == 1 && array.block_bits == 1 &&
                     is_valid_shape(array.blocks, array.tag) && stored.header.state == 0,
                 "its array is not that of a classic filter");
  return {array.blocks, static_cast<unsigned>(array.tag)};
}

std::string describe(const classic_shape& shape) {
  return std::to_string(shape.bits) + " bits and " + std::to_string(shape.hashes) + " hashes";
}

/// The bits that are set in either array.
double count_union(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b) {
  return static_cast<double>(
      std::transform_reduce(a.begin(), a.end(), b.begin(), std::int64_t{0}, std::plus{},
                            [](std::uint64_t x, std::uint64_t y) { return std::popcount(x | y); }));
}

}  // namespace

classic::classic(filter_header header, classic_shape shape)
    : native_filter(std::move(header)), shape_(shape), memory_(shape.words() * 8) {}

classic::classic(key_hasher hasher, key_count capacity, double error_rate)
    : native_filter(
          new_header(filter_type::classic, std::move(hasher), capacity.value, error_rate)),
      shape_(classic_shape_for_keys(capacity.value, error_rate * (1 - collision_share))),
      memory_(shape_.words() * 8) {}

classic classic::of_shape(key_hasher hasher, std::uint64_t bit_count, std::uint64_t hash_count) {
  if (!is_valid_shape(bit_count, hash_count)) {
    throw error(error_code::invalid_argument,
                "a classic filter takes 1 to 2^56 bits and 1 to 255 hashes");
  }
  const classic_shape shape{bit_count, static_cast<unsigned>(hash_count)};
  // Half full, it holds fewer than m keys at a rate of 2^-k.
  const double usual_rate = std::ldexp(1.0, -static_cast<int>(hash_count));
  hasher.set_wide(static_cast<double>(bit_count) > narrow_hash_limit(usual_rate));
  return {filter_header{.type = filter_type::classic, .hasher = std::move(hasher)}, shape};
}

classic classic::for_own_hashes(std::uint64_t bit_count, std::uint64_t hash_count) {
  classic filter =
      of_shape(key_hasher(key_kind::custom, 0, "own functions"), bit_count, hash_count);
  filter.own_hashes_ = true;
  return filter;
}

classic::classic(stored_filter stored)
    : native_filter(stored.header),
      shape_(stored_shape(stored)),
      memory_(std::move(stored.arrays.front().memory)) {
  const std::uint64_t last = shape_.words() - 1;
  memory_.verify_word(last);
  require_stored((memory_.unchecked_words()[last] >> ((shape_.bits - 1) % 64)) <= 1,
                 "it has bits past the end of its array");
}

void classic::require_position(std::uint64_t position) const {
  if (position >= shape_.bits) {
    throw error(error_code::invalid_argument, "there is no bit " + std::to_string(position) +
                                                  "; the last is " +
                                                  std::to_string(shape_.bits - 1));
  }
}

void classic::require_derived_positions() const {
  if (own_hashes_) {
    throw error(error_code::invalid_argument,
                "a classic filter with hash functions of your own cannot be saved or used without "
                "them; give it a number of hashes instead, and it derives the positions itself");
  }
}

bool classic::read_bit(std::uint64_t position) const {
  memory_.verify_word(position / 64);
  return test_bit(memory_.unchecked_words(), position);
}

bool classic::bit(std::uint64_t position) const {
  require_position(position);
  return read_bit(position);
}

bool classic::set_bits(std::span<const std::uint64_t> positions) {
  bool any_clear = false;
  for (const std::uint64_t position : positions) any_clear |= !bit(position);
  std::uint64_t* const words = memory_.writable_words().data();
  for (const std::uint64_t position : positions) set_bit(words, position);
  return any_clear;
}

std::vector<std::uint64_t> classic::positions(key_hash key) const {
  require_derived_positions();
  std::vector<std::uint64_t> result(shape_.hashes);
  std::ranges::generate(
      result, [this, at = classic_shape::start(key)]() mutable { return shape_.next(at); });
  return result;
}

void classic::insert_one(key_hash key) { try_insert_one(key); }

bool classic::may_contain_one(key_hash key) const {
  require_derived_positions();
  return find_probes_of_one(shape_, classic_shape::start(key),
                            [this](std::uint64_t position) { return read_bit(position); });
}

bool classic::try_insert_one(key_hash key) {
  require_derived_positions();
  std::uint64_t* const words = memory_.writable_words().data();
  const classic_shape shape = shape_;
  bool is_new = false;
  auto at = classic_shape::start(key);
  for (unsigned i = 0; i < shape.hashes; ++i) {
    const std::uint64_t position = shape.next(at);
    is_new |= !test_bit(words, position);
    set_bit(words, position);
  }
  return is_new;
}

void classic::insert(const key_batch& keys, threads /*limit*/) {
  require_derived_positions();
  const auto words = memory_.writable_words();
  hasher().adopt(keys.kind());
  for_each_chunk(keys, hasher(), {}, [&](const hash_span& hashes, std::size_t) {
    insert_in_classic(words.data(), shape_, hashes);
  });
}

void classic::may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const {
  require_derived_positions();
  require_answer_for_each(keys, answers);
  hasher().require(keys.kind());
  const bool singly = memory_.verifies_singly(keys.size() * shape_.hashes);
  for_each_chunk(keys, hasher(), {limit}, [&](const hash_span& hashes, std::size_t first) {
    if (singly) {
      for (std::size_t i = 0; i < hashes.size; ++i) answers[first + i] = may_contain_one(hashes[i]);
    } else {
      find_in_classic(memory_.words().data(), shape_, hashes, &answers[first]);
    }
  });
}

void classic::try_insert(const key_batch& keys, std::span<bool> answers) {
  require_derived_positions();
  require_answer_for_each(keys, answers);
  const auto words = memory_.writable_words();
  hasher().adopt(keys.kind());
  for_each_chunk(keys, hasher(), {}, [&](const hash_span& hashes, std::size_t first) {
    const auto cursor_of = [hashes](std::size_t i) { return classic_shape::start(hashes[i]); };
    try_insert_probes(words, shape_, hashes.size, cursor_of, &answers[first]);
  });
}

filter_info classic::info() const {
  filter_info result = basic_info();
  const auto bits = static_cast<double>(shape_.bits);
  const double set_bits = count_union(memory_.words(), memory_.words());
  result.fill = set_bits / bits;
  // A full array could hold any number of keys; it counts as half a bit short of full.
  result.estimated_count =
      -std::log1p(-std::min(set_bits, bits - 0.5) / bits) * bits / shape_.hashes;
  result.estimated_error_rate = classic_error_rate(shape_, set_bits);
  result.details = {{"bits", shape_.bits}, {"hashes", shape_.hashes}, {"seed", hasher().seed()}};
  return result;
}

const classic& classic::twin(const any_filter& other) const {
  require_same_header(other);
  const auto& result = static_cast<const classic&>(other);
  if (result.shape_ != shape_) {
    throw error(error_code::mismatch, "one filter has " + describe(shape_) + ", the other " +
                                          describe(result.shape_) + "; make both the same way");
  }
  return result;
}

void classic::merge(const any_filter& other) {
  const classic& addend = twin(other);
  const auto words = memory_.writable_words();
  const auto others = addend.memory_.words();
  if (header_.error_rate != 0) {
    const double set_bits = count_union(words, others);
    // A union that is no fuller than one of its parts makes nothing worse.
    if (set_bits > count_union(words, words) && set_bits > count_union(others, others)) {
      require_union_within(classic_error_rate(shape_, set_bits),
                           header_.error_rate * (1 - collision_share));
    }
  }
  adopt_kind_of(addend);
  std::ranges::transform(words, others, words.begin(), std::bit_or{});
}

void classic::intersect(const any_filter& other) {
  const classic& limit = twin(other);
  const auto words = memory_.writable_words();
  const auto others = limit.memory_.words();
  adopt_kind_of(limit);
  std::ranges::transform(words, others, words.begin(), std::bit_and{});
}

bool classic::equals(const any_filter& other) const {
  if (!has_same_header(other)) return false;
  const auto& that = static_cast<const classic&>(other);
  return shape_ == that.shape_ && memory_ == that.memory_;
}

void classic::clear() { std::ranges::fill(memory_.writable_words(), 0); }

void classic::write(const byte_sink& sink) const {
  require_derived_positions();
  const array_view array{{shape_.bits, 1, 1, shape_.hashes}, memory_.words()};
  write_stored(header_, {&array, 1}, sink);
}

}  // namespace maybeset::core
