#pragma once

// Batch calls on a plain bit array, where bit b is bit b % 64 of word b / 64. Every textbook
// filter, ours or another system's, is these loops and a probe scheme.
//
// In each call, `start(i)` gives the cursor of key i, and is called once a key. It may hash the
// key, or return a hash computed earlier.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

namespace maybeset::core {

/// Where a key's bits are. A `cursor` is a few plain words, without default member initializers:
/// the key's hash, and how far its probes have come. `next` returns a position and moves on.
template <class Scheme>
concept probe_scheme = requires(const Scheme& scheme, typename Scheme::cursor& cursor) {
  { scheme.probes() } -> std::convertible_to<std::uint64_t>;  // At least 1.
  { scheme.next(cursor) } -> std::convertible_to<std::uint64_t>;
};

inline bool test_bit(const std::uint64_t* words, std::uint64_t position) {
  return ((words[position / 64] >> (position % 64)) & 1) != 0;
}

inline void set_bit(std::uint64_t* words, std::uint64_t position) {
  words[position / 64] |= std::uint64_t{1} << (position % 64);
}

/// Within the second-level cache, prefetching costs more than it saves.
inline bool is_worth_prefetching(std::span<const std::uint64_t> words) {
  return words.size_bytes() > (std::size_t{1} << 20);
}

/// Calls `visit(key, position)` for each probe of each key, in order, with the word on its way to
/// the cache.
template <probe_scheme Scheme, class Start, class Visit>
void for_each_probe(std::span<const std::uint64_t> words, const Scheme scheme, std::size_t keys,
                    Start start, Visit visit) {
  const auto generate = [&](auto emit) {
    for (std::size_t key = 0; key < keys; ++key) {
      auto cursor = start(key);
      for (std::uint64_t left = scheme.probes(); left != 0; --left) emit(key, scheme.next(cursor));
    }
  };
  if (!is_worth_prefetching(words)) return generate(visit);

  constexpr std::size_t delay = 64;
  std::array<std::size_t, delay> waiting_keys;
  std::array<std::uint64_t, delay> waiting_positions;
  std::size_t emitted = 0;
  generate([&](std::size_t key, std::uint64_t position) {
    __builtin_prefetch(&words[position / 64], 1);
    const std::size_t slot = emitted % delay;
    if (emitted++ >= delay) visit(waiting_keys[slot], waiting_positions[slot]);
    waiting_keys[slot] = key;
    waiting_positions[slot] = position;
  });
  for (std::size_t i = emitted - std::min(emitted, delay); i < emitted; ++i) {
    visit(waiting_keys[i % delay], waiting_positions[i % delay]);
  }
}

template <probe_scheme Scheme, class Start>
void insert_probes(std::span<std::uint64_t> words, const Scheme& scheme, std::size_t keys,
                   Start start) {
  for_each_probe(words, scheme, keys, start,
                 [bits = words.data()](std::size_t, std::uint64_t at) { set_bit(bits, at); });
}

/// Inserts in order; `is_new[i]` says whether key i set a bit.
template <probe_scheme Scheme, class Start>
void try_insert_probes(std::span<std::uint64_t> words, const Scheme& scheme, std::size_t keys,
                       Start start, bool* is_new) {
  std::fill_n(is_new, keys, false);
  for_each_probe(words, scheme, keys, start,
                 [bits = words.data(), is_new](std::size_t key, std::uint64_t at) {
                   is_new[key] |= !test_bit(bits, at);
                   set_bit(bits, at);
                 });
}

/// One key, which stops at its first zero. `is_set(position)` reads a bit, and may verify it first.
template <probe_scheme Scheme, class IsSet>
bool find_probes_of_one(const Scheme& scheme, typename Scheme::cursor cursor, IsSet is_set) {
  for (std::uint64_t left = scheme.probes(); left != 0; --left) {
    if (!is_set(scheme.next(cursor))) return false;
  }
  return true;
}

/// Many keys. Each stops at its first zero too, but with no branch to mispredict: every round makes
/// one probe for each key that is left, and drops the keys that met a zero.
template <probe_scheme Scheme, class Start>
void find_probes(std::span<const std::uint64_t> words, const Scheme scheme, std::size_t keys,
                 Start start, bool* answers) {
  constexpr std::size_t group = 512;
  std::array<typename Scheme::cursor, group> cursors;
  std::array<std::uint64_t, group> positions;
  std::array<std::uint16_t, group> left;
  const bool prefetches = is_worth_prefetching(words);

  std::fill_n(answers, keys, false);
  for (std::size_t first = 0; first < keys; first += group) {
    std::size_t count = std::min(group, keys - first);
    for (std::size_t i = 0; i < count; ++i) {
      cursors[i] = start(first + i);
      left[i] = static_cast<std::uint16_t>(i);
    }
    const auto keep_those_set = [&](auto position_of) {
      std::size_t kept = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint16_t key = left[i];
        const bool is_set = test_bit(words.data(), position_of(i, key));
        left[kept] = key;
        kept += is_set;
      }
      count = kept;
    };
    for (std::uint64_t round = 0; round < scheme.probes() && count != 0; ++round) {
      if (prefetches) {
        for (std::size_t i = 0; i < count; ++i) {
          positions[i] = scheme.next(cursors[left[i]]);
          __builtin_prefetch(&words[positions[i] / 64]);
        }
        keep_those_set([&](std::size_t i, std::size_t) { return positions[i]; });
      } else {
        keep_those_set([&](std::size_t, std::size_t key) { return scheme.next(cursors[key]); });
      }
    }
    for (std::size_t i = 0; i < count; ++i) answers[first + left[i]] = true;
  }
}

}  // namespace maybeset::core
