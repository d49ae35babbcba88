#include "kernels/lines.hpp"

#include "kernels/targets.hpp"
#include "maybeset/core/single_key.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lines.cpp"
#include <hwy/foreach_target.h>

#include "kernels/blocks-inl.hpp"
#include "kernels/sections-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace {

template <unsigned words>
HWY_FLATTEN void insert_all(const section& bits, const hash_span& keys) {
  for_each_key<words>(bits, keys, 0,
                      [](std::uint64_t* at, std::uint64_t positions, std::size_t)
                          HWY_ATTR { block<words>::insert(at, positions); });
}

template <unsigned words>
HWY_FLATTEN void try_insert_all(const section& bits, const hash_span& keys, bool* is_new) {
  for_each_key<words>(bits, keys, 0,
                      [is_new](std::uint64_t* at, std::uint64_t positions, std::size_t i) HWY_ATTR {
                        is_new[i] |= !block<words>::find(at, positions);
                        block<words>::insert(at, positions);
                      });
}

#if HWY_TARGET == HWY_AVX3_DL

/// One byte permute a key collects the bytes that hold its bits; one test then answers all eight.
template <unsigned words, class Fetch>
HWY_INLINE void find_group(const key_group& group, bool* found, Fetch fetch) {
  const hn::Full512<std::uint8_t> bytes;
  const hash_vector positions = hn::Load(hash_tag(), group.positions);
  const hash_vector low_three = splat(0x0707070707070707);
  const hash_vector byte_index =
      (hn::ShiftRight<3>(positions) & low_three) | splat(0x3830282018100800);
  const hash_vector wanted =
      hn::TableLookupBytes(splat(0x8040201008040201), positions & low_three) &
      splat(~std::uint64_t{0} >> (64 - 8 * words));
  hn::Vec<decltype(bytes)> probed = hn::Zero(bytes);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < group_size; ++i) {
    fetch(i);
    const std::uint64_t* const at = group.block(i);
    const __m512i line =
        words == line_words ? _mm512_loadu_si512(at) : _mm512_maskz_loadu_epi64(0x0f, at);
    // Highway has no lookup in a table of 64 bytes.
    probed.raw = _mm512_mask_permutexvar_epi8(probed.raw, std::uint64_t{0xff} << (8 * i),
                                              byte_index.raw, line);
  }
  const __mmask8 all_set = ((hn::BitCast(hash_tag(), probed) & wanted) == wanted).raw;
  _mm_storel_epi64(reinterpret_cast<__m128i*>(found), _mm_maskz_set1_epi8(all_set, 1));
}

template <unsigned words>
HWY_FLATTEN void find_all(const section& bits, const hash_span& keys, bool* found) {
  const std::size_t done = for_each_group_in<words>(
      bits, keys, 0, [found](const key_group& group, std::size_t first, auto fetch) HWY_ATTR {
        find_group<words>(group, found + first, fetch);
      });
  for_each_key_from(done, bits, keys, 0,
                    [found](const std::uint64_t* at, std::uint64_t positions, std::size_t i)
                        HWY_ATTR { found[i] = block<words>::find(at, positions); });
}

#else

template <unsigned words>
HWY_FLATTEN void find_all(const section& bits, const hash_span& keys, bool* found) {
  for_each_key<words>(bits, keys, position_bits,
                      [found](const std::uint64_t* at, std::uint64_t flipped, std::size_t i)
                          HWY_ATTR { found[i] = block<words>::find_flipped(at, flipped); });
}

#endif

void insert_one(std::uint64_t* line, std::uint64_t pattern) {
  block<line_words>::insert(line, pattern & position_bits);
}

bool find_one(const std::uint64_t* line, std::uint64_t pattern) {
  return block<line_words>::find(line, pattern & position_bits);
}

void hash_all(const section& target, const hash_span& batch, std::uint64_t* hashes) {
  const section bits = target;  // Copies, which the stores cannot alias.
  const hash_span keys = batch;
  std::size_t i = 0;
#if MAYBESET_HAS_VECTORS
  for (; i + group_size <= keys.size; i += group_size) {
    hash_vector some[group_size / hash_lanes];
    prefetch_keys(keys, i);
    section_hashes(bits, keys, i, some);
    for (std::size_t part = 0; part < std::size(some); ++part)
      hn::StoreU(some[part], hash_tag(), hashes + i + part * hash_lanes);
  }
#endif
  for (; i < keys.size; ++i) hashes[i] = bits.hash_of(keys[i]);
}

void find_all_regions(std::span<const std::uint64_t> hashes, std::uint64_t blocks, unsigned shift,
                      std::uint64_t* regions) {
  std::size_t i = 0;
#if MAYBESET_HAS_VECTORS
  for (; blocks >> 32 == 0 && i + hash_lanes <= hashes.size(); i += hash_lanes) {
    const hash_vector places = places_of(hn::LoadU(hash_tag(), &hashes[i]));
    hn::StoreU(scale_all(places, blocks) >> splat(shift), hash_tag(), regions + i);
  }
#endif
  for (; i < hashes.size(); ++i) regions[i] = block_of(hashes[i], blocks) >> shift;
}

}  // namespace
}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace maybeset::core {

void insert_in_section(const section& bits, const hash_span& keys) {
  (bits.block_words == line_words ? MAYBESET_KERNEL(insert_all<line_words>)
                                  : MAYBESET_KERNEL(insert_all<half_line_words>))(bits, keys);
}

void find_in_section(const section& bits, const hash_span& keys, bool* found) {
  (bits.block_words == line_words ? MAYBESET_KERNEL(find_all<line_words>)
                                  : MAYBESET_KERNEL(find_all<half_line_words>))(bits, keys, found);
}

void try_insert_in_section(const section& bits, const hash_span& keys, bool* is_new) {
  (bits.block_words == line_words
       ? MAYBESET_KERNEL(try_insert_all<line_words>)
       : MAYBESET_KERNEL(try_insert_all<half_line_words>))(bits, keys, is_new);
}

void hash_for_section(const section& bits, const hash_span& keys, std::uint64_t* hashes) {
  MAYBESET_KERNEL(hash_all)(bits, keys, hashes);
}

void find_regions(std::span<const std::uint64_t> hashes, std::uint64_t blocks, unsigned shift,
                  std::uint64_t* regions) {
  MAYBESET_KERNEL(find_all_regions)(hashes, blocks, shift, regions);
}

void call_insert_in_line(std::uint64_t* line, std::uint64_t pattern) {
  MAYBESET_KERNEL(insert_one)(line, pattern);
}

bool call_find_in_line(const std::uint64_t* line, std::uint64_t pattern) {
  return MAYBESET_KERNEL(find_one)(line, pattern);
}

}  // namespace maybeset::core
#endif
