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
#include <type_traits>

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

/// Makes the next few probes of each chosen key. Inlined, its variables no longer fit in registers.
template <probe_scheme Scheme, class Count>
[[gnu::noinline]] void probe_chosen(const std::uint64_t* words, const Scheme& given, Count probes,
                                    std::span<const std::uint16_t> chosen,
                                    typename Scheme::cursor* cursors, bool* passed) {
  const Scheme scheme = given;  // A copy, which the stores cannot alias.
  for (const std::size_t key : chosen) {
    auto cursor = cursors[key];
    std::uint64_t all = 1;
    for (std::uint64_t left = probes; left != 0; --left) {
      const std::uint64_t position = scheme.next(cursor);
      all &= words[position / 64] >> (position % 64);
    }
    cursors[key] = cursor;
    passed[key] = all != 0;
  }
}

/// The same for one probe each, with its word on the way to the cache well before it is read.
template <probe_scheme Scheme>
[[gnu::noinline]] void probe_chosen_ahead(const std::uint64_t* words, const Scheme& given,
                                          std::span<const std::uint16_t> chosen,
                                          typename Scheme::cursor* cursors, bool* passed) {
  const Scheme scheme = given;
  constexpr std::size_t delay = 32;
  std::array<std::uint64_t, delay> positions;
  for (std::size_t i = 0; i < chosen.size() + delay; ++i) {
    std::uint64_t& position = positions[i % delay];
    if (i >= delay) passed[chosen[i - delay]] = test_bit(words, position);
    if (i >= chosen.size()) continue;
    position = scheme.next(cursors[chosen[i]]);
    __builtin_prefetch(words + position / 64);
  }
}

/// Many keys, with no branch on a bit: every round makes a few probes for each key that is left,
/// and drops the keys that met a zero. Once a round drops few, the last one makes all the other
/// probes.
template <probe_scheme Scheme, class Start>
void find_probes(std::span<const std::uint64_t> words, const Scheme scheme, std::size_t keys,
                 Start start, bool* answers) {
  constexpr std::size_t group = 1024;
  std::array<typename Scheme::cursor, group> cursors;
  std::array<std::uint16_t, group> left;
  const bool prefetches = keys > 1 && is_worth_prefetching(words);

  for (std::size_t first = 0; first < keys; first += group) {
    std::size_t count = std::min(group, keys - first);
    for (std::size_t i = 0; i < count; ++i) {
      cursors[i] = start(first + i);
      left[i] = static_cast<std::uint16_t>(i);
    }
    bool* const passed = answers + first;
    bool drops_many = true;
    for (std::uint64_t probes = scheme.probes(); probes != 0 && count != 0;) {
      const auto chosen = std::span(left).first(count);
      if (prefetches) {
        probe_chosen_ahead(words.data(), scheme, chosen, cursors.data(), passed);
        probes -= 1;
      } else if (drops_many && probes > 2) {
        constexpr std::integral_constant<std::uint64_t, 2> pair;
        probe_chosen(words.data(), scheme, pair, chosen, cursors.data(), passed);
        probes -= pair;
      } else {
        probe_chosen(words.data(), scheme, probes, chosen, cursors.data(), passed);
        break;
      }
      count = 0;
      for (const std::uint16_t key : chosen) {
        left[count] = key;
        count += passed[key];
      }
      drops_many = count < chosen.size() * 3 / 4;
    }
  }
}

}  // namespace maybeset::core
