#include "kernels/counters.hpp"

#include <algorithm>
#include <span>

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/counters.cpp"
#include <hwy/foreach_target.h>

#include "kernels/blocks-inl.hpp"
#include "kernels/sections-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace {

/// The counters that one key picks in the block that starts at word `first`, in plain code.
template <unsigned words>
struct plain_counters {
  HWY_NOINLINE static void increment(const counter_planes& planes, std::uint64_t first,
                                     std::uint64_t positions) {
    for (unsigned i = 0; i < words; ++i) {
      planes.store(first + i, sum_of(planes.load(first + i), {bit_in_word(positions, i), {}}));
    }
  }
  /// False if one of them is stuck.
  HWY_NOINLINE static bool decrement(const counter_planes& planes, std::uint64_t first,
                                     std::uint64_t positions) {
    std::uint64_t stuck = 0;
    for (unsigned i = 0; i < words; ++i) {
      const counter_word counters = planes.load(first + i);
      stuck |= counters.stuck() & bit_in_word(positions, i);
      planes.store(first + i, decremented(counters, bit_in_word(positions, i)));
    }
    return stuck == 0;
  }
};

#if MAYBESET_HAS_VECTORS

/// The same with vectors. Few counters pass 4, so the top two arrays are seldom written.
template <unsigned words>
struct counters {
  using tag = typename block<words>::tag;
  using vector = hn::Vec<tag>;
  static constexpr unsigned lanes = block<words>::lanes;
  static constexpr unsigned parts = words / lanes;

  static HWY_INLINE vector load(const std::uint64_t* at) { return hn::LoadU(tag(), at); }
  static HWY_INLINE void store(vector bits, std::uint64_t* at) { hn::StoreU(bits, tag(), at); }
  static HWY_INLINE bool is_zero(vector bits) {
    return hn::AllTrue(tag(), bits == hn::Zero(tag()));
  }

  /// Adds `carry` to one array, and returns what it carries on.
  static HWY_INLINE vector add(vector carry, std::uint64_t* at) {
    const vector before = load(at);
    store(before ^ carry, at);
    return before & carry;
  }

  static HWY_INLINE void increment(const counter_planes& planes, std::uint64_t first,
                                   std::uint64_t positions) {
    vector carries[parts];
    vector any_carry = hn::Zero(tag());
    for (unsigned part = 0; part < parts; ++part) {
      const std::uint64_t word = first + part * lanes;
      const vector picked = block<words>::bits(positions, part * lanes);
      const vector present = load(planes.present + word);
      const vector ones = load(planes.extra[0] + word);
      const vector twos = load(planes.extra[1] + word);
      const vector carry = present & picked;
      store(present | picked, planes.present + word);
      store(ones ^ carry, planes.extra[0] + word);
      store(twos ^ (ones & carry), planes.extra[1] + word);
      carries[part] = twos & ones & carry;
      any_carry |= carries[part];
    }
    if (is_zero(any_carry)) [[likely]] {
      return;
    }
    for (unsigned part = 0; part < parts; ++part) {
      const std::uint64_t word = first + part * lanes;
      const vector stuck = add(add(carries[part], planes.extra[2] + word), planes.extra[3] + word);
      for (std::uint64_t* const plane : planes.extra) {
        store(load(plane + word) | stuck, plane + word);
      }
    }
  }

  static HWY_INLINE bool decrement(const counter_planes& planes, std::uint64_t first,
                                   std::uint64_t positions) {
    vector picked[parts];
    vector above_four = hn::Zero(tag());
    for (unsigned part = 0; part < parts; ++part) {
      const std::uint64_t word = first + part * lanes;
      picked[part] = block<words>::bits(positions, part * lanes);
      above_four |= picked[part] & (load(planes.extra[2] + word) | load(planes.extra[3] + word));
    }
    if (!is_zero(above_four)) [[unlikely]] {
      return plain_counters<words>::decrement(planes, first, positions);
    }
    for (unsigned part = 0; part < parts; ++part) {
      const std::uint64_t word = first + part * lanes;
      const vector ones = load(planes.extra[0] + word);
      const vector twos = load(planes.extra[1] + word);
      const vector borrow = picked[part] & (ones | twos);
      store(load(planes.present + word) ^ picked[part] ^ borrow, planes.present + word);
      store(ones ^ borrow, planes.extra[0] + word);
      store(twos ^ hn::AndNot(ones, borrow), planes.extra[1] + word);
    }
    return true;
  }
};

#else

template <unsigned words>
using counters = plain_counters<words>;

#endif

/// Where one key's counters are in one section.
struct location {
  std::uint64_t first_word;
  std::uint64_t positions;
};

/// Fills in each key's locations, one a section.
template <unsigned words>
HWY_NOINLINE void locate(std::uint64_t* array, const layer_shape& shape, const hash_span& keys,
                         location* located) {
  for (unsigned number = 0; number < shape.sections; ++number) {
    const auto note = [array, out = located + number, step = shape.sections](
                          const std::uint64_t* at, std::uint64_t positions, std::size_t i)
                          HWY_ATTR {
                            out[i * step] = {static_cast<std::uint64_t>(at - array), positions};
                          };
    for_each_key<words>(section::of(array, shape, number), keys, 0, note);
  }
}

/// Calls `visit(index, its locations)` for each key, in order, with its blocks in the first
/// `extras` + 1 arrays on their way to the cache.
template <unsigned words, unsigned extras, class Visit>
HWY_INLINE void for_each_located(const counter_planes& planes, const layer_shape& shape,
                                 const hash_span& keys, Visit visit) {
  constexpr std::uint64_t prefetch_from = 64 << 10;  // For each array.
  constexpr std::size_t ahead = 16;
  constexpr std::size_t room = 512;
  const std::size_t sections = shape.sections;
  const std::size_t run_size = room / sections / group_size * group_size;
  const bool prefetches = shape.size_in_bytes() >= prefetch_from;
  location located[room];
  for (std::size_t first = 0; first < keys.size; first += run_size) {
    const std::size_t count = std::min(run_size, keys.size - first);
    locate<words>(planes.present, shape, keys.slice(first, count), located);
    if (sections == 1 && !prefetches) {  // Where the loop's own cost shows.
      for (std::size_t i = 0; i < count; ++i) visit(first + i, {located + i, 1});
      continue;
    }
    const std::size_t to_fetch = prefetches ? count * sections : 0;
    for (std::size_t i = 0, fetched = 0; i < count; ++i) {
      for (; fetched < std::min((i + 1) * sections + ahead, to_fetch); ++fetched) {
        __builtin_prefetch(planes.present + located[fetched].first_word);
        for (unsigned plane = 0; plane < extras; ++plane) {
          __builtin_prefetch(planes.extra[plane] + located[fetched].first_word);
        }
      }
      visit(first + i, {located + i * sections, sections});
    }
  }
}

template <unsigned words>
HWY_INLINE bool all_above_zero(const counter_planes& planes, std::span<const location> key) {
  bool found = true;
  for (const location at : key)
    found &= block<words>::find(planes.present + at.first_word, at.positions);
  return found;
}

HWY_INLINE std::span<const location> locate_one(const layer_shape& shape, key_hash key,
                                                location* located) {
  location* end = located;
  for_each_block(shape, key, [&end](std::uint64_t first_word, std::uint64_t pattern) {
    *end++ = {first_word, pattern & position_bits};
    return true;
  });
  return {located, end};
}

template <unsigned words>
HWY_INLINE void increment(const counter_planes& planes, std::span<const location> key) {
  for (const location at : key) counters<words>::increment(planes, at.first_word, at.positions);
}

template <unsigned words>
HWY_INLINE erasure decrement(const counter_planes& planes, std::span<const location> key) {
  if (!all_above_zero<words>(planes, key)) return erasure::absent;
  bool none_stuck = true;
  for (const location at : key) {
    none_stuck &= counters<words>::decrement(planes, at.first_word, at.positions);
  }
  return none_stuck ? erasure::gone : erasure::stuck;
}

template <unsigned words>
bool increment_one(const counter_planes& planes, const layer_shape& shape, key_hash hash) {
  location located[max_sections];
  const std::span<const location> key = locate_one(shape, hash, located);
  const bool is_new = !all_above_zero<words>(planes, key);
  increment<words>(planes, key);
  return is_new;
}

template <unsigned words>
erasure decrement_one(const counter_planes& planes, const layer_shape& shape, key_hash hash) {
  location located[max_sections];
  return decrement<words>(planes, locate_one(shape, hash, located));
}

// These two take a copy of the planes, which their stores cannot alias.

template <unsigned words>
HWY_FLATTEN void increment_all(const counter_planes planes, const layer_shape& shape,
                               const hash_span& keys, bool* is_new) {
  for_each_located<words, 2>(planes, shape, keys,
                             [&](std::size_t i, std::span<const location> key) HWY_ATTR {
                               if (is_new != nullptr)
                                 is_new[i] = !all_above_zero<words>(planes, key);
                               increment<words>(planes, key);
                             });
}

template <unsigned words>
HWY_FLATTEN std::size_t decrement_all(const counter_planes planes, const layer_shape& shape,
                                      const hash_span& keys, bool* erased) {
  std::size_t gone = 0;
  for_each_located<words, counter_bits>(planes, shape, keys,
                                        [&](std::size_t i, std::span<const location> key) HWY_ATTR {
                                          const erasure result = decrement<words>(planes, key);
                                          erased[i] = result != erasure::absent;
                                          gone += static_cast<std::size_t>(result == erasure::gone);
                                        });
  return gone;
}

}  // namespace
}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace maybeset::core {

bool increment_key(const counter_planes& planes, const layer_shape& shape, key_hash key) {
  return (shape.block_words == line_words
              ? MAYBESET_KERNEL(increment_one<line_words>)
              : MAYBESET_KERNEL(increment_one<half_line_words>))(planes, shape, key);
}

erasure decrement_key(const counter_planes& planes, const layer_shape& shape, key_hash key) {
  return (shape.block_words == line_words
              ? MAYBESET_KERNEL(decrement_one<line_words>)
              : MAYBESET_KERNEL(decrement_one<half_line_words>))(planes, shape, key);
}

void increment_keys(const counter_planes& planes, const layer_shape& shape, const hash_span& keys,
                    bool* is_new) {
  (shape.block_words == line_words
       ? MAYBESET_KERNEL(increment_all<line_words>)
       : MAYBESET_KERNEL(increment_all<half_line_words>))(planes, shape, keys, is_new);
}

std::size_t decrement_keys(const counter_planes& planes, const layer_shape& shape,
                           const hash_span& keys, bool* erased) {
  return (shape.block_words == line_words
              ? MAYBESET_KERNEL(decrement_all<line_words>)
              : MAYBESET_KERNEL(decrement_all<half_line_words>))(planes, shape, keys, erased);
}

}  // namespace maybeset::core
#endif
