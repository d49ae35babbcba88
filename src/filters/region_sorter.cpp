#include "filters/region_sorter.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/lines.hpp"

namespace maybeset::core {
namespace {

constexpr std::uint64_t region_size = 256 << 10;
/// With more keys than this for each block, fetching the region is a small part of the cost.
constexpr std::uint64_t keys_a_block = 4;

/// Regions have 2^shift blocks.
unsigned region_shift(const section& bits) {
  const std::uint64_t wanted =
      std::clamp<std::uint64_t>(bits.size_in_bytes() / region_size, 16, region_sorter::max_regions);
  return static_cast<unsigned>(std::bit_width((bits.blocks - 1) / wanted));
}

}  // namespace

region_sorter::region_sorter(const section& bits, std::size_t hash_count)
    : bits_(bits),
      shift_(region_shift(bits)),
      ends_(((bits.blocks - 1) >> shift_) + 1),
      limit_(std::max<std::uint64_t>(
          std::min<std::uint64_t>(hash_count, keys_a_block * bits.blocks) / ends_.size(),
          max_chunk)),
      // A whole chunk may land in one bucket. An odd number of lines keeps the buckets' ends in
      // different sets of the cache.
      stride_((((limit_ + max_chunk) / 8 + 3) | 1) * 8),
      hashes_(ends_.size() * stride_ * 8) {
  for (std::size_t region = 0; region < ends_.size(); ++region) {
    ends_[region] = static_cast<std::uint32_t>(first_slot(region));
  }
}

void region_sorter::add(const hash_span& keys) {
  constexpr std::size_t run = 1024;  // 16 bytes of stack each.
  std::array<std::uint64_t, run> hashes;
  std::array<std::uint64_t, run> regions;
  std::uint64_t* const sorted = hashes_.unchecked_words();
  std::uint32_t* const ends = ends_.data();
  for (std::size_t first = 0; first < keys.size; first += run) {
    const std::size_t count = std::min(run, keys.size - first);
    hash_for_section(bits_, keys.slice(first, count), hashes.data());
    find_regions({hashes.data(), count}, bits_.blocks, shift_, regions.data());
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t slot = ends[regions[i]]++;
      sorted[slot] = hashes[i];
      __builtin_prefetch(sorted + slot + 16, 1);
    }
  }
}

hash_span region_sorter::take(std::size_t region) {
  const hash_span taken{hashes_.unchecked_words() + first_slot(region), nullptr,
                        ends_[region] - first_slot(region)};
  ends_[region] = static_cast<std::uint32_t>(first_slot(region));
  const std::uint64_t first_block = region << shift_;
  const std::uint64_t blocks = std::min(bits_.blocks - first_block, std::uint64_t{1} << shift_);
  if (taken.size >= blocks) {
    // Reading in order is faster than fetching the same lines at random. These are loads,
    // because a CPU drops prefetches that come this fast.
    const volatile std::uint64_t* const words = bits_.words + first_block * bits_.block_words;
    for (std::uint64_t i = 0; i < blocks * bits_.block_words; i += line_words) {
      [[maybe_unused]] const std::uint64_t word = words[i];
    }
  }
  return taken;
}

}  // namespace maybeset::core
