// Random writes to a large filter wait for memory. So a large batch is first sorted by the region
// of the filter that each key falls in, and each region then takes its keys while it is in the
// cache. Regions also keep threads apart, with one lock for thousands of keys.

#include "filters/bulk_insert.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <vector>

#include "base/parallel.hpp"
#include "filters/hashed_chunks.hpp"
#include "kernels/lines.hpp"

namespace maybeset::core {
namespace {

constexpr std::uint64_t region_size = 256 << 10;
constexpr std::uint64_t max_regions = 1024;
constexpr std::uint64_t max_scratch = 128 << 20;  // For all threads together.
/// Smaller sections stay in the last-level cache anyway.
constexpr std::uint64_t sorting_pays_from = 32 << 20;

/// A section cut into regions of 2^shift blocks.
struct regions {
  regions(const section& whole, unsigned thread_count) : bits(whole) {
    const std::uint64_t wanted =
        std::clamp<std::uint64_t>(bits.size_in_bytes() / region_size, 16 * thread_count,
                                  std::max<std::uint64_t>(max_regions, 16 * thread_count));
    shift = static_cast<unsigned>(std::bit_width((bits.blocks - 1) / wanted));
    locks = std::vector<std::mutex>(((bits.blocks - 1) >> shift) + 1);
  }

  section bits;
  unsigned shift;
  std::vector<std::mutex> locks;
};

/// One thread's hashes, in a bucket for each region.
class region_sorter {
 public:
  region_sorter(regions& target, std::size_t hash_count)
      : target_(target),
        // An odd number of cache lines, so that the buckets' ends do not share a cache set.
        bucket_size_((std::max<std::size_t>(hash_count / target.locks.size(), 512) / 8 | 1) * 8),
        scratch_(bucket_size_ * target.locks.size() * 8),
        ends_(target.locks.size()) {
    for (std::size_t region = 0; region < ends_.size(); ++region) ends_[region] = bucket(region);
  }

  void add(const hash_span& keys) {
    std::array<std::uint64_t, max_chunk> hashes;
    hash_for_section(target_.bits, keys, hashes.data());
    const std::uint64_t blocks = target_.bits.blocks;
    const unsigned shift = target_.shift;
    std::uint64_t** const ends = ends_.data();
    std::uint64_t* const second_bucket = bucket(1);
    const std::size_t bucket_size = bucket_size_;
    for (const std::uint64_t hash : std::span(hashes.data(), keys.size)) {
      const std::size_t region = scale(hash, blocks) >> shift;
      std::uint64_t* const end = ends[region];
      *end = hash;
      ends[region] = end + 1;
      __builtin_prefetch(end + 8, 1);
      if (end + 1 == second_bucket + region * bucket_size) [[unlikely]]
        empty(region);
    }
  }

  /// Threads start at different regions, so that they seldom meet.
  void finish(double start) {
    const auto first = static_cast<std::size_t>(start * static_cast<double>(ends_.size()));
    for (std::size_t i = 0; i < ends_.size(); ++i) empty((first + i) % ends_.size());
  }

 private:
  std::uint64_t* bucket(std::size_t region) const {
    return scratch_.unchecked_words() + region * bucket_size_;
  }

  [[gnu::noinline]] void empty(std::size_t region) {
    const hash_span hashes{bucket(region), nullptr,
                           static_cast<std::size_t>(ends_[region] - bucket(region))};
    section bits = target_.bits;
    bits.factor = 0;  // The hashes are the section's own by now.
    const std::scoped_lock turn(target_.locks[region]);
    const std::uint64_t first_block = region << target_.shift;
    const std::uint64_t block_count =
        std::min(bits.blocks - first_block, std::uint64_t{1} << target_.shift);
    if (hashes.size >= block_count) {
      // Reading in order is several times faster than fetching the same lines at random.
      const std::uint64_t* const words = bits.words + first_block * bits.block_words;
      for (std::uint64_t i = 0; i < block_count * bits.block_words; i += line_words) {
        __builtin_prefetch(words + i, 1, 2);
      }
    }
    insert_in_section(bits, hashes);
    ends_[region] = bucket(region);
  }

  regions& target_;
  std::size_t bucket_size_;
  bit_memory scratch_;
  std::vector<std::uint64_t*> ends_;
};

void insert_by_region(layer& bits, const key_batch& keys, const key_hasher& hasher,
                      unsigned thread_count) {
  const layer_shape& shape = bits.shape();
  std::vector<regions> sections;
  for (unsigned i = 0; i < shape.sections; ++i) {
    sections.emplace_back(section::of(bits.memory().writable_words().data(), shape, i),
                          thread_count);
  }
  // Integers are cheap to hash again, so each section can have all the scratch space in turn.
  const std::size_t at_once = keys.kind() == key_kind::text ? sections.size() : 1;
  const bool in_cache = sections[0].bits.size_in_bytes() < sorting_pays_from;
  const std::uint64_t scratch = in_cache ? 0 : max_scratch / thread_count / at_once;
  split_in_parallel(thread_count, keys.size(), [&](std::size_t first, std::size_t count) {
    for (std::size_t next = 0; next < sections.size(); next += at_once) {
      std::vector<region_sorter> sorters;
      for (std::size_t i = next; i < next + at_once; ++i) {
        sorters.emplace_back(sections[i], std::min<std::uint64_t>(count, scratch / 8));
      }
      for_each_chunk(keys.slice(first, count), hasher, {.accepts_unmixed = true},
                     [&](const hash_span& hashes, std::size_t) {
                       for (region_sorter& sorter : sorters) sorter.add(hashes);
                     });
      for (region_sorter& sorter : sorters) {
        sorter.finish(static_cast<double>(first) / static_cast<double>(keys.size()));
      }
    }
  });
}

}  // namespace

void bulk_insert(layer& bits, const key_batch& keys, const key_hasher& hasher, threads limit) {
  const layer_shape& shape = bits.shape();
  const unsigned thread_count = useful_threads(limit, keys);
  const bool sorting_pays =
      shape.section_words() * 8 >= sorting_pays_from && keys.size() >= 4 * shape.blocks;
  if (thread_count > 1 || sorting_pays) {
    insert_by_region(bits, keys, hasher, thread_count);
  } else if (keys.integer_array() != nullptr) {
    bits.insert(unmixed_integers(keys, hasher));
  } else {
    for_each_chunk(keys, hasher, {.accepts_unmixed = true, .upcoming = &bits},
                   [&](const hash_span& hashes, std::size_t) { bits.insert(hashes); });
  }
}

}  // namespace maybeset::core
