#include "maybeset/core/layer.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "filters/layer_sections.hpp"
#include "filters/selection.hpp"
#include "kernels/counts.hpp"
#include "kernels/lines.hpp"

namespace maybeset::core {
namespace {

layer_shape shape_of(const array_header& array) {
  require_stored(
      (array.block_bits == 64 * line_words || array.block_bits == 64 * half_line_words) &&
          array.sections <= max_sections && array.blocks <= max_blocks,
      "an array has a shape that no filter has");
  return {array.blocks, array.sections, array.block_bits / 64};
}

layer_usage usage_of_union(const layer& bits, const layer& other) {
  const layer_shape& shape = bits.shape();
  const std::uint64_t* const other_words = other.memory().words().data();
  const std::uint64_t all_bits = bits.memory().words().size() * 64;
  const auto blocks = static_cast<double>(shape.blocks);
  layer_usage usage{.error_rate = 1};
  for (unsigned i = 0; i < shape.sections; ++i) {
    const section_counts counts =
        count_union(section_of(bits, i), other_words + i * shape.section_words());
    usage.set_bits += counts.set_bits;
    usage.error_rate *= static_cast<double>(counts.passing) /
                        std::ldexp(blocks, 6 * static_cast<int>(shape.block_words));
  }
  // With every bit set, the count has no upper bound; give that of one bit short.
  const auto set_bits = static_cast<double>(std::min(usage.set_bits, all_bits - 1));
  usage.estimated_count =
      std::log1p(-set_bits / static_cast<double>(all_bits)) / std::log1p(-1 / (64 * blocks));
  return usage;
}

template <class Combine>
void combine(bit_memory& ours, const bit_memory& theirs, Combine operation) {
  const std::span<std::uint64_t> words = ours.writable_words();
  std::ranges::transform(words, theirs.words(), words.begin(), operation);
}

}  // namespace

layer::layer(const layer_shape& shape, bit_memory memory)
    : shape_(shape),
      memory_(std::move(memory)),
      reads_inline_(shape.block_words == line_words && !memory_.needs_verifying()),
      writes_inline_(shape.block_words == line_words && !memory_.is_mapped()) {}

layer::layer(stored_array stored) : layer(shape_of(stored.header), std::move(stored.memory)) {}

array_view layer::view(std::uint64_t tag) const {
  return {{shape_.blocks, shape_.sections, shape_.block_words * 64, tag}, memory_.words()};
}

void layer::insert_indirectly(key_hash key) {
  std::uint64_t* const words = memory_.writable_words().data();
  for_each_bit(shape_, key, [words](std::uint64_t word, std::uint64_t bit) {
    words[word] |= bit;
    return true;
  });
}

bool layer::may_contain_indirectly(key_hash key) const {
  return for_each_block(shape_, key, [this](std::uint64_t first_word, std::uint64_t pattern) {
    memory_.verify_word(first_word);  // No block straddles two chunks.
    std::uint64_t missing = 0;
    for (unsigned i = 0; i < shape_.block_words; ++i) {
      missing |= bit_in_word(pattern, i) & ~memory_.unchecked_words()[first_word + i];
    }
    return missing == 0;
  });
}

void layer::insert(const hash_span& keys) {
  memory_.writable_words();
  for (unsigned i = 0; i < shape_.sections; ++i) insert_in_section(section_of(*this, i), keys);
}

void layer::try_insert(const hash_span& keys, bool* answers) {
  memory_.writable_words();
  std::fill_n(answers, keys.size, false);
  for (unsigned i = 0; i < shape_.sections; ++i) {
    try_insert_in_section(section_of(*this, i), keys, answers);
  }
}

void layer::may_contain(const hash_span& keys, bool* answers) const {
  if (memory_.verifies_singly(keys.size)) {
    for (std::size_t i = 0; i < keys.size; ++i) answers[i] = may_contain_indirectly(keys[i]);
    return;
  }
  memory_.words();
  find_in_section(section_of(*this, 0), keys, answers);
  if (shape_.sections == 1) return;
  // The first section rejects nearly every absent key, so the others need not be read for those.
  in_runs(keys, [&](const hash_span& run, std::size_t first) {
    const selection passed(run, answers + first, true);
    const std::size_t count = passed.keys().size;
    std::array<bool, selection::max_run> in_all;
    std::array<bool, selection::max_run> in_next;
    find_in_section(section_of(*this, 1), passed.keys(), in_all.data());
    for (unsigned i = 2; i < shape_.sections; ++i) {
      find_in_section(section_of(*this, i), passed.keys(), in_next.data());
      for (std::size_t key = 0; key < count; ++key) in_all[key] &= in_next[key];
    }
    passed.scatter(in_all.data(), count, answers + first);
  });
}

layer_usage layer::usage() const { return usage_of_union(*this, *this); }

double layer::error_rate_with(const layer& other) const {
  return usage_of_union(*this, other).error_rate;
}

void layer::merge(const layer& other) { combine(memory_, other.memory_, std::bit_or{}); }

void layer::intersect(const layer& other) { combine(memory_, other.memory_, std::bit_and{}); }

void layer::clear() { std::ranges::fill(memory_.writable_words(), 0); }

}  // namespace maybeset::core
