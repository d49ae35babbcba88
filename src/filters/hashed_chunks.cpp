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
    const std::span<const std::string_view> texts =
        keys_.texts(first, {views_.texts.data(), count});
    std::uint64_t* const high = hasher_.wide() ? high_.data() : nullptr;
    if (hasher_.kind() == key_kind::text_ignoring_case) {
      for (std::size_t i = 0; i < count; ++i) {
        const key_hash hash = hasher_.of_text(texts[i]);
        low_[i] = hash.low;
        high_[i] = hash.high;
      }
    } else {
      hash_texts(texts, hasher_.seed(), low_.data(), high);
    }
    return {low_.data(), high, count};
  }

  const key_batch& keys_;
  const key_hasher& hasher_;
  const chunk_options& options_;
  std::array<std::uint64_t, max_chunk> low_;
  std::array<std::uint64_t, max_chunk> high_;
  // Left uninitialised: zeroing it would be most of the cost of a small batch.
  union view_space {
    view_space() {}
    std::array<std::string_view, max_chunk> texts;
  } views_;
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
