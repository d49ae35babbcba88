// Finds the blocks of a batch a group of keys at a time, well ahead of the work on those blocks, so
// that hashing, fetching and probing overlap.

#if defined(MAYBESET_PIPELINE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MAYBESET_PIPELINE_INL
#undef MAYBESET_PIPELINE_INL
#else
#define MAYBESET_PIPELINE_INL
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {

inline constexpr std::size_t group_size = 8;

struct alignas(64) key_group {
  std::uint64_t addresses[group_size];
  std::uint64_t positions[group_size];

  template <class Word = std::uint64_t>
  Word* block(std::size_t i) const {
    return reinterpret_cast<Word*>(addresses[i]);
  }
};

/// Takes as many whole groups as it can, in order, and returns how many keys they hold.
///
/// `locate(index of its first key, group)` fills a group, and `probe(group, index of its first key,
/// fetch)` uses it later. The probe calls `fetch(i)` with its key i, which spreads out the
/// prefetches.
template <class Locate, class Probe>
HWY_INLINE std::size_t for_each_group(std::size_t keys, std::uint64_t array_size, Locate locate,
                                      Probe probe) {
  constexpr std::size_t ring_size = 8;
  constexpr std::size_t ahead = 4;
  // Close to the core, prefetching costs more than it saves.
  constexpr std::uint64_t prefetch_from = 128 << 10;
  const std::size_t groups = keys / group_size;
  if (groups < ahead) return 0;

  key_group ring[ring_size];
  for (std::size_t group = 0; group < ahead; ++group) {
    locate(group * group_size, ring[group]);
    for (std::size_t i = 0; i < group_size; ++i) __builtin_prefetch(ring[group].block(i));
  }
  std::size_t next = 0;
  const auto run = [&](auto fetches) HWY_ATTR {
    for (; next + ahead < groups; ++next) {
      locate((next + ahead) * group_size, ring[(next + ahead) % ring_size]);
      const key_group& coming = ring[(next + ahead - 1) % ring_size];
      probe(ring[next % ring_size], next * group_size, [&coming](std::size_t i) {
        if (decltype(fetches)::value) __builtin_prefetch(coming.block(i));
      });
    }
  };
  array_size >= prefetch_from ? run(std::true_type()) : run(std::false_type());
  for (; next < groups; ++next)
    probe(ring[next % ring_size], next * group_size, [](std::size_t) {});
  return groups * group_size;
}

/// A probe for for_each_group, from one that takes (block, positions, index of the key).
template <class Word, class Probe>
HWY_INLINE auto key_by_key(Probe probe) {
  return [probe](const key_group& group, std::size_t first, auto fetch) HWY_ATTR {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < group_size; ++i) {
      fetch(i);
      probe(group.block<Word>(i), group.positions[i], first + i);
    }
  };
}

}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
