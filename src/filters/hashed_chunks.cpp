#include "filters/hashed_chunks.hpp"

#include <algorithm>
#include <array>

#include "base/parallel.hpp"
#include "kernels/lines.hpp"
#include "kernels/texts.hpp"
#include "maybeset/core/hashed_keys.hpp"

namespace maybeset::core {
namespace {

/// The whole batch in place. `low` is null unless it is an array of 64-bit integers.
hash_span unmixed_integers(const key_batch& keys, const key_hasher& hasher) {
  return {.low = keys.integer_array(),
          .size = keys.size(),
          .unmixed = true,
          .salt = hasher.salt(),
          .twist = keys.is_unsigned_array() ? 0 : negative_twist};
}

/// Hashes one chunk after another into space of its own.
class chunk_hasher {
 public:
  chunk_hasher(const key_batch& keys, const key_hasher& hasher, const chunk_options& options)
      : keys_(keys), hasher_(hasher), options_(options) {}

  hash_span hash(std::size_t first, std::size_t count) {
    if (keys_.kind() == key_kind::text) return hash_text(first, count);
    hash_span span = unmixed_integers(keys_, hasher_);
    if (span.low != nullptr) {
      span = span.slice(first, count);
    } else {
      span.low = keys_.integers(first, {low_.data(), count}, negative_twist).data();
      span.size = count;
      span.twist = 0;  // It is applied already.
    }
    if (options_.accepts_unmixed) return span;
    hash_for_section({}, span, low_.data());
    return {low_.data(), nullptr, count};
  }

 private:
  hash_span hash_text(std::size_t first, std::size_t count) {
    const hash_span ready = hashed_keys::attached_to(keys_, hasher_);
    if (ready.low != nullptr) return ready.slice(first, count);
    for (std::size_t at = 0; at < count; at += max_views) {
      hash_views(first, at, std::min(max_views, count - at));
    }
    return {low_.data(), hasher_.wide() ? high_.data() : nullptr, count};
  }

  /// Hashes `count` keys, from place `at` in the chunk that starts at `first`. Not inlined, so that
  /// the views are off the stack by the time the chunk is visited.
  [[gnu::noinline]] void hash_views(std::size_t first, std::size_t at, std::size_t count) {
    // Left uninitialised: zeroing it would be most of the cost of a small batch.
    union view_space {
      view_space() {}
      std::array<std::string_view, max_views> texts;
    } views;
    const std::span<const std::string_view> texts =
        keys_.texts(first + at, {views.texts.data(), count});
    if (hasher_.kind() != key_kind::text_ignoring_case) {
      return hash_texts(texts, hasher_.seed(), &low_[at], hasher_.wide() ? &high_[at] : nullptr);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const key_hash hash = hasher_.of_text(texts[i]);
      low_[at + i] = hash.low;
      high_[at + i] = hash.high;
    }
  }

  static constexpr std::size_t max_views = 1024;

  const key_batch& keys_;
  const key_hasher& hasher_;
  const chunk_options& options_;
  std::array<std::uint64_t, max_chunk> low_;
  std::array<std::uint64_t, max_chunk> high_;
};

}  // namespace

void for_each_chunk(const key_batch& keys, const key_hasher& hasher, const chunk_options& options,
                    const std::function<void(const hash_span&, std::size_t)>& visit) {
  const auto visit_run = [&](std::size_t start, std::size_t length) {
    chunk_hasher chunks(keys, hasher, options);
    for (std::size_t first = start; first < start + length; first += max_chunk) {
      visit(chunks.hash(first, std::min(max_chunk, start + length - first)), first);
    }
  };
  const unsigned count = useful_threads(options.limit, keys);
  if (count == 1) return visit_run(0, keys.size());
  split_in_parallel(count, keys.size(), visit_run);
}

void for_each_span(const key_batch& keys, const key_hasher& hasher, threads limit,
                   const std::function<void(const hash_span&, std::size_t)>& visit) {
  const hash_span whole = unmixed_integers(keys, hasher);
  if (whole.low == nullptr) return for_each_chunk(keys, hasher, {limit, true}, visit);
  const unsigned count = useful_threads(limit, keys);
  if (count == 1) return visit(whole, 0);
  split_in_parallel(count, keys.size(), [&](std::size_t first, std::size_t length) {
    visit(whole.slice(first, length), first);
  });
}

unsigned useful_threads(threads limit, const key_batch& keys) {
  constexpr std::size_t text_cost = 4;  // In integer keys.
  return useful_threads(limit, keys.size() * (keys.kind() == key_kind::text ? text_cost : 1));
}

}  // namespace maybeset::core
