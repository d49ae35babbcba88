#include "kernels/counters.hpp"

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/counters.cpp"
#include <hwy/foreach_target.h>

#include "kernels/blocks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace {

/// The counters that one key picks in the block that starts at word `first`, in plain code.
template <unsigned words>
struct plain_counters {
  static void increment(const counter_planes& planes, std::uint64_t first, std::uint64_t pattern) {
    for (unsigned i = 0; i < words; ++i) {
      planes.store(first + i, sum_of(planes.load(first + i), {bit_in_word(pattern, i), {}}));
    }
  }
  /// False if one of them is stuck.
  static bool decrement(const counter_planes& planes, std::uint64_t first, std::uint64_t pattern) {
    std::uint64_t stuck = 0;
    for (unsigned i = 0; i < words; ++i) {
      const counter_word counters = planes.load(first + i);
      stuck |= counters.stuck() & bit_in_word(pattern, i);
      planes.store(first + i, decremented(counters, bit_in_word(pattern, i)));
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
                                   std::uint64_t pattern) {
    vector carries[parts];
    vector any_carry = hn::Zero(tag());
    for (unsigned part = 0; part < parts; ++part) {
      const std::uint64_t word = first + part * lanes;
      const vector picked = block<words>::bits(pattern & position_bits, part * lanes);
      const vector present = load(planes.present + word);
      store(present | picked, planes.present + word);
      carries[part] = add(add(present & picked, planes.extra[0] + word), planes.extra[1] + word);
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
                                   std::uint64_t pattern) {
    vector picked[parts];
    vector above_four = hn::Zero(tag());
    for (unsigned part = 0; part < parts; ++part) {
      const std::uint64_t word = first + part * lanes;
      picked[part] = block<words>::bits(pattern & position_bits, part * lanes);
      above_four |= picked[part] & (load(planes.extra[2] + word) | load(planes.extra[3] + word));
    }
    if (!is_zero(above_four)) [[unlikely]] {
      return plain_counters<words>::decrement(planes, first, pattern);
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

/// Calls `visit(index)` for each key, with its blocks in the first `extras` + 1 arrays on their way
/// to the cache.
template <unsigned extras, class Visit>
HWY_INLINE void for_each_fetched(const counter_planes& planes, const layer_shape& shape,
                                 const hash_span& keys, Visit visit) {
  constexpr std::uint64_t prefetch_from = 128 << 10;  // For each array.
  constexpr std::size_t ahead = 16;
  const std::size_t to_fetch = shape.size_in_bytes() >= prefetch_from ? keys.size : 0;
  for (std::size_t i = 0; i < keys.size; ++i) {
    if (i + ahead < to_fetch) {
      for_each_block(shape, keys[i + ahead], [&](std::uint64_t first, std::uint64_t) HWY_ATTR {
        __builtin_prefetch(planes.present + first);
        for (unsigned plane = 0; plane < extras; ++plane) {
          __builtin_prefetch(planes.extra[plane] + first);
        }
        return true;
      });
    }
    visit(i);
  }
}

template <unsigned words>
HWY_INLINE bool all_above_zero(const counter_planes& planes, const layer_shape& shape,
                               key_hash key) {
  return for_each_block(shape, key, [&](std::uint64_t first, std::uint64_t pattern) HWY_ATTR {
    return block<words>::find(planes.present + first, pattern & position_bits);
  });
}

// These two take copies, which their stores cannot alias.

template <unsigned words>
HWY_FLATTEN void increment_all(const counter_planes planes, layer_shape shape, const hash_span keys,
                               bool* is_new) {
  shape.block_words = words;
  for_each_fetched<2>(planes, shape, keys, [&](std::size_t i) HWY_ATTR {
    const key_hash key = keys[i];
    if (is_new != nullptr) is_new[i] = !all_above_zero<words>(planes, shape, key);
    for_each_block(shape, key, [&](std::uint64_t first, std::uint64_t pattern) HWY_ATTR {
      counters<words>::increment(planes, first, pattern);
      return true;
    });
  });
}

template <unsigned words>
HWY_FLATTEN std::size_t decrement_all(const counter_planes planes, layer_shape shape,
                                      const hash_span keys, bool* erased) {
  shape.block_words = words;
  std::size_t gone = 0;
  for_each_fetched<counter_bits>(planes, shape, keys, [&](std::size_t i) HWY_ATTR {
    const key_hash key = keys[i];
    erased[i] = all_above_zero<words>(planes, shape, key);
    if (!erased[i]) return;
    bool none_stuck = true;
    for_each_block(shape, key, [&](std::uint64_t first, std::uint64_t pattern) HWY_ATTR {
      none_stuck &= counters<words>::decrement(planes, first, pattern);
      return true;
    });
    gone += static_cast<std::size_t>(none_stuck);
  });
  return gone;
}

}  // namespace
}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace maybeset::core {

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
