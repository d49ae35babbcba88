#include "kernels/probes.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/probes.cpp"
#include <hwy/foreach_target.h>

#include "kernels/hashes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace {

constexpr std::size_t run_size = 512;

/// Some keys that take their probes in rounds, one each, so that vectors can find the positions.
class probe_run {
 public:
  probe_run(const classic_shape shape, const hash_span keys) : shape_(shape), size_(keys.size) {
    for (std::size_t i = 0; i < keys.size; ++i) {
      const classic_shape::cursor at =
          classic_shape::start({keys.low[i], keys.high != nullptr ? keys.high[i] : 0});
      states_[i] = at.state;
      increments_[i] = at.increment;
    }
  }

  std::size_t size() const { return size_; }

  /// Calls `visit(index, position)` for the next probe of each key.
  template <class Visit>
  HWY_INLINE void next_round(const std::uint64_t* words, Visit visit) {
    constexpr std::uint64_t prefetch_from = 8 * (1 << 20);  // In bits.
    constexpr std::size_t ahead = 48;
    find_positions();
    const std::size_t size = size_;
    std::size_t i = 0;
    if (shape_.bits >= prefetch_from) {
      for (std::size_t early = 0; early < std::min(ahead, size); ++early) {
        __builtin_prefetch(words + positions_[early] / 64);
      }
#pragma GCC unroll 4
      for (; i + ahead < size; ++i) {
        __builtin_prefetch(words + positions_[i + ahead] / 64);
        visit(i, positions_[i]);
      }
    }
#pragma GCC unroll 4
    for (; i < size; ++i) visit(i, positions_[i]);
  }

  /// Drops the keys whose flag is 0, from `origins` too. No branch: the flags are as good as
  /// random.
  void keep(const std::uint32_t* flags, std::uint32_t* origins) {
    std::size_t kept = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0, size = size_; i < size; ++i) {
      states_[kept] = states_[i];
      increments_[kept] = increments_[i];
      origins[kept] = origins[i];
      kept += flags[i];
    }
    size_ = kept;
  }

 private:
  void find_positions() {
    const classic_shape shape = shape_;
    const std::size_t size = size_;
    std::size_t i = 0;
#if MAYBESET_HAS_VECTORS
    for (; shape.bits >> 32 == 0 && i + hash_lanes <= size; i += hash_lanes) {
      const hash_vector states = hn::Load(hash_tag(), states_ + i);
      hn::Store(scale_all(states, shape.bits), hash_tag(), positions_ + i);
      hn::Store(multiply_narrow(states, probe_multiplier) + hn::Load(hash_tag(), increments_ + i),
                hash_tag(), states_ + i);
    }
#endif
    for (; i < size; ++i) {
      classic_shape::cursor at{states_[i], increments_[i]};
      positions_[i] = shape.next(at);
      states_[i] = at.state;
    }
  }

  alignas(64) std::uint64_t states_[run_size];
  std::uint64_t increments_[run_size];
  std::uint64_t positions_[run_size];
  classic_shape shape_;
  std::size_t size_;
};

void insert_all(std::uint64_t* words, const classic_shape& shape, const hash_span& keys) {
  for (std::size_t first = 0; first < keys.size; first += run_size) {
    probe_run run(shape, keys.slice(first, std::min(run_size, keys.size - first)));
    for (unsigned round = 0; round < shape.hashes; ++round) {
      run.next_round(words, [words](std::size_t, std::uint64_t position) HWY_ATTR {
        words[position / 64] |= std::uint64_t{1} << (position % 64);
      });
    }
  }
}

void find_all(const std::uint64_t* words, const classic_shape& shape, const hash_span& keys,
              bool* found) {
  std::fill_n(found, keys.size, false);
  for (std::size_t first = 0; first < keys.size; first += run_size) {
    probe_run run(shape, keys.slice(first, std::min(run_size, keys.size - first)));
    std::uint32_t origins[run_size];
    std::uint32_t passing[run_size];
    std::iota(origins, origins + run.size(), 0);
    std::fill_n(passing, run.size(), 1);
    for (unsigned left = shape.hashes; left != 0 && run.size() != 0; --left) {
      run.next_round(words, [words, &passing](std::size_t i, std::uint64_t position) HWY_ATTR {
        passing[i] &= words[position / 64] >> (position % 64);
      });
      // Dropping the keys that met a zero costs as much as a round, so it must save more.
      const std::size_t failed = run.size() - std::accumulate(passing, passing + run.size(), 0U);
      if (failed * std::min(left - 1, 8U) > run.size()) {
        run.keep(passing, origins);
        std::fill_n(passing, run.size(), 1);
      }
    }
    for (std::size_t i = 0; i < run.size(); ++i) found[first + origins[i]] = passing[i] != 0;
  }
}

}  // namespace
}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace maybeset::core {

void insert_in_classic(std::uint64_t* words, const classic_shape& shape, const hash_span& keys) {
  MAYBESET_KERNEL(insert_all)(words, shape, keys);
}

void find_in_classic(const std::uint64_t* words, const classic_shape& shape, const hash_span& keys,
                     bool* found) {
  MAYBESET_KERNEL(find_all)(words, shape, keys, found);
}

}  // namespace maybeset::core
#endif
