#include "kernels/split_blocks.hpp"

#include <xxhash.h>

#include "kernels/targets.hpp"
#include "layout/split_block.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/split_blocks.cpp"
#include <hwy/foreach_target.h>

#include "kernels/hashes-inl.hpp"
#include "kernels/pipeline-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace maybeset::core::HWY_NAMESPACE {
namespace {

#if MAYBESET_HAS_VECTORS

using word_tag = hn::CappedTag<std::uint32_t, 8>;
using word_vector = hn::Vec<word_tag>;
constexpr hn::Repartition<std::uint8_t, word_tag> byte_tag;
constexpr std::size_t word_lanes = hn::MaxLanes(word_tag());

HWY_INLINE word_vector words_at(const std::byte* block, std::size_t first) {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(block);
  return hn::BitCast(word_tag(), hn::LoadU(byte_tag, bytes + 4 * first));
}

HWY_INLINE word_vector bits_of(std::uint32_t hash, std::size_t first) {
  const word_vector salts = hn::LoadU(word_tag(), &split_block::salts[first]);
  return hn::Set(word_tag(), 1) << hn::ShiftRight<27>(hn::Set(word_tag(), hash) * salts);
}

HWY_INLINE void insert_in_block(std::byte* block, std::uint32_t hash) {
  for (std::size_t i = 0; i < 8; i += word_lanes) {
    hn::StoreU(hn::BitCast(byte_tag, words_at(block, i) | bits_of(hash, i)), byte_tag,
               reinterpret_cast<std::uint8_t*>(block) + 4 * i);
  }
}

HWY_INLINE bool find_in_block(const std::byte* block, std::uint32_t hash) {
#if HWY_TARGET == HWY_AVX2
  return _mm256_testc_si256(words_at(block, 0).raw, bits_of(hash, 0).raw) != 0;
#else
  word_vector missing = hn::Zero(word_tag());
  for (std::size_t i = 0; i < 8; i += word_lanes) {
    missing |= hn::AndNot(words_at(block, i), bits_of(hash, i));
  }
  return hn::AllTrue(word_tag(), missing == hn::Zero(word_tag()));
#endif
}

HWY_INLINE void locate(std::span<const std::byte> blocks, const split_block_keys keys,
                       std::size_t first, key_group& out) {
  constexpr std::size_t vectors = group_size / hash_lanes;
  hash_vector all[vectors];
  for (std::size_t i = 0; i < vectors; ++i) {
    all[i] = hn::LoadU(hash_tag(), &keys.values[first + i * hash_lanes]);
  }
  if (!keys.are_hashes) {
    // XXH64 of 8 bytes, a step at a time for all the vectors, since each step waits for the last.
    for (auto& x : all) x = hn::RotateRight<33>(multiply(x, XXH_PRIME64_2));
    for (auto& x : all) x = multiply(x, XXH_PRIME64_1) ^ splat(XXH_PRIME64_5 + 8);
    for (auto& x : all) x = multiply(hn::RotateRight<37>(x), XXH_PRIME64_1) + splat(XXH_PRIME64_4);
    for (auto& x : all) x = multiply(x ^ hn::ShiftRight<33>(x), XXH_PRIME64_2);
    for (auto& x : all) x = multiply(x ^ hn::ShiftRight<29>(x), XXH_PRIME64_3);
    for (auto& x : all) x ^= hn::ShiftRight<32>(x);
  }
  for (std::size_t i = 0; i < vectors; ++i) {
    const hash_vector index = hn::ShiftRight<32>(multiply_halves(
        hn::ShiftRight<32>(all[i]), splat(blocks.size() / split_block::block_bytes)));
    hn::Store(all[i], hash_tag(), out.positions + i * hash_lanes);
    hn::Store(splat(reinterpret_cast<std::uintptr_t>(blocks.data())) + hn::ShiftLeft<5>(index),
              hash_tag(), out.addresses + i * hash_lanes);
  }
}

#else

using split_block::find_in_block;
using split_block::insert_in_block;

#endif

/// Calls `probe(block, hash, index of the key)` for each key, in order.
template <class Byte, class Probe>
HWY_INLINE void for_each_block(const std::span<Byte> blocks, const split_block_keys keys,
                               Probe probe) {
  std::size_t done = 0;
#if MAYBESET_HAS_VECTORS
  done = for_each_group(
      keys.values.size(), blocks.size(),
      [=](std::size_t first, key_group& group) HWY_ATTR { locate(blocks, keys, first, group); },
      key_by_key<Byte>(probe));
#endif
  for (std::size_t i = done; i < keys.values.size(); ++i) {
    const std::uint64_t hash = keys.are_hashes ? keys.values[i] : XXH64(&keys.values[i], 8, 0);
    probe(&blocks[split_block::offset_of(hash, blocks.size())], static_cast<std::uint32_t>(hash),
          i);
  }
}

void insert_in_blocks(std::span<std::byte> blocks, split_block_keys keys) {
  for_each_block(blocks, keys, [](std::byte* block, std::uint32_t hash, std::size_t) HWY_ATTR {
    insert_in_block(block, hash);
  });
}

void try_insert_in_blocks(std::span<std::byte> blocks, split_block_keys keys, bool* is_new) {
  for_each_block(blocks, keys,
                 [is_new](std::byte* block, std::uint32_t hash, std::size_t i) HWY_ATTR {
                   is_new[i] = !find_in_block(block, hash);
                   insert_in_block(block, hash);
                 });
}

void find_in_blocks(std::span<const std::byte> blocks, split_block_keys keys, bool* answers) {
  for_each_block(blocks, keys,
                 [answers](const std::byte* block, std::uint32_t hash, std::size_t i)
                     HWY_ATTR { answers[i] = find_in_block(block, hash); });
}

}  // namespace
}  // namespace maybeset::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace maybeset::core {

void insert_in_split_blocks(std::span<std::byte> blocks, split_block_keys keys) {
  MAYBESET_KERNEL(insert_in_blocks)(blocks, keys);
}

void try_insert_in_split_blocks(std::span<std::byte> blocks, split_block_keys keys, bool* is_new) {
  MAYBESET_KERNEL(try_insert_in_blocks)(blocks, keys, is_new);
}

void find_in_split_blocks(std::span<const std::byte> blocks, split_block_keys keys, bool* answers) {
  MAYBESET_KERNEL(find_in_blocks)(blocks, keys, answers);
}

}  // namespace maybeset::core
#endif
