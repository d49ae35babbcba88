#include "filters/bulk.hpp"

#include <algorithm>
#include <mutex>
#include <optional>
#include <vector>

#include "base/parallel.hpp"
#include "filters/hashed_chunks.hpp"
#include "filters/layer_sections.hpp"
#include "filters/region_sorter.hpp"
#include "kernels/lines.hpp"

namespace maybeset::core {
namespace {

/// A common size for the last level.
constexpr std::uint64_t cache_size = 32 << 20;

void insert_in_order(layer& bits, const key_batch& keys, const key_hasher& hasher) {
  for_each_span(keys, hasher, {},
                [&](const hash_span& hashes, std::size_t) { bits.insert(hashes); });
}

/// Regions also keep threads apart, with one lock for thousands of keys.
void insert_by_region(layer& bits, const key_batch& keys, const key_hasher& hasher,
                      unsigned thread_count) {
  const unsigned sections = bits.shape().sections;
  // Integers are cheap to hash again, so each section can have all the scratch space in turn.
  const unsigned at_once = keys.kind() == key_kind::text ? sections : 1;
  const std::uint64_t room = max_scratch / 8 / thread_count / at_once;
  std::vector<std::mutex> locks(sections * region_sorter::max_regions);

  const auto insert_part = [&](std::size_t first, std::size_t count, unsigned first_section) {
    std::vector<region_sorter> sorters;
    for (unsigned i = 0; i < at_once; ++i) {
      sorters.emplace_back(section_of(bits, first_section + i),
                           std::min<std::uint64_t>(count, room));
    }
    const std::size_t regions = sorters[0].region_count();
    const auto empty_buckets = [&](bool all) {
      for (unsigned i = 0; i < at_once; ++i) {
        // Threads start at different regions, so that they seldom meet.
        for (std::size_t left = regions, region = regions * first / keys.size(); left != 0;
             --left, ++region) {
          if (region == regions) region = 0;
          if (!all && !sorters[i].is_full(region)) continue;
          const std::scoped_lock turn(locks[(first_section + i) * regions + region]);
          insert_in_section(sorters[i].target(), sorters[i].take(region));
        }
      }
    };
    for_each_chunk(keys.slice(first, count), hasher, {.accepts_unmixed = true},
                   [&](const hash_span& hashes, std::size_t) {
                     for (region_sorter& sorter : sorters) sorter.add(hashes);
                     empty_buckets(false);
                   });
    empty_buckets(true);
  };
  split_in_parallel(thread_count, keys.size(), [&](std::size_t first, std::size_t count) {
    for (unsigned next = 0; next < sections; next += at_once) insert_part(first, count, next);
  });
}

/// Each further thread fills an empty layer of its own, and the union is the same bits.
void insert_by_copies(layer& bits, const key_batch& keys, const key_hasher& hasher,
                      unsigned thread_count) {
  std::vector<std::optional<layer>> copies(thread_count);
  const std::size_t share = (keys.size() + thread_count - 1) / thread_count;
  run_in_parallel(thread_count, [&](unsigned i) {
    const key_batch part = keys.slice(i * share, std::min(share, keys.size() - i * share));
    insert_in_order(i == 0 ? bits : copies[i].emplace(bits.shape()), part, hasher);
  });
  const std::span<std::uint64_t> words = bits.memory().writable_words();
  split_in_parallel(thread_count, words.size(), [&](std::size_t first, std::size_t count) {
    for (const std::optional<layer>& copy : std::span(copies).subspan(1)) {
      const std::uint64_t* const added = copy->memory().unchecked_words();
      for (std::size_t i = first; i < first + count; ++i) words[i] |= added[i];
    }
  });
}

}  // namespace

void bulk_insert(layer& bits, const key_batch& keys, const key_hasher& hasher, threads limit) {
  bits.memory().writable_words();
  const layer_shape& shape = bits.shape();
  const unsigned thread_count = useful_threads(limit, keys);
  const bool is_text = keys.kind() == key_kind::text;
  // In order, an array of integers works through one section at a time; other keys touch them all.
  const std::uint64_t touched =
      keys.integer_array() != nullptr ? shape.section_words() * 8 : shape.size_in_bytes();
  const bool is_dense = keys.size() / thread_count >= 2 * shape.blocks;
  // Sorting costs about as much as a miss of the last-level cache, and a copy must fit in that too.
  const bool copies_pay = is_dense && thread_count * shape.size_in_bytes() <= cache_size;
  const bool sorting_pays =
      thread_count == 1 ? is_dense && touched > cache_size : is_text || 2 * touched > cache_size;
  if (thread_count > 1 && copies_pay) {
    insert_by_copies(bits, keys, hasher, thread_count);
  } else if (sorting_pays) {
    insert_by_region(bits, keys, hasher, thread_count);
  } else {
    insert_in_order(bits, keys, hasher);
  }
}

}  // namespace maybeset::core
