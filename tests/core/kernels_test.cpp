// Every fast path against the plain code of layout.hpp and hash.hpp.

#include "filters/bulk.hpp"
#include "filters/hashed_chunks.hpp"
#include "kernels/lines.hpp"
#include "maybeset/filter.hpp"
#include "support/helpers.hpp"

namespace maybeset::test {
namespace {

using core::key_hash;
using core::layer;
using core::layer_shape;

struct plain_layer {
  explicit plain_layer(const layer_shape& of) : shape(of), words(of.size_in_bytes() / 8) {}

  bool contains(key_hash key) const {
    return for_each_bit(shape, key, [&](auto word, auto bit) { return (words[word] & bit) != 0; });
  }
  bool try_insert(key_hash key) {
    const bool is_new = !contains(key);
    for_each_bit(shape, key, [&](auto word, auto bit) { return (words[word] |= bit) != 0; });
    return is_new;
  }
  bool same_as(const layer& other) const {
    return std::ranges::equal(words, other.memory().words());
  }

  layer_shape shape;
  std::vector<std::uint64_t> words;
};

void check_against_plain_code(const layer_shape& shape, const core::hash_span& keys) {
  const core::hash_span members = keys.slice(0, keys.size / 2);
  plain_layer plain(shape);
  std::vector<bool> is_new;
  std::vector<bool> found;
  for (std::size_t i = 0; i < members.size; ++i) is_new.push_back(plain.try_insert(keys[i]));
  for (std::size_t i = 0; i < keys.size; ++i) found.push_back(plain.contains(keys[i]));

  on_each_kernel([&] {
    layer batched(shape);
    layer tried(shape);
    layer single(shape);
    batched.insert(members);
    for (std::size_t i = 0; i < members.size; ++i) single.insert(keys[i]);
    EXPECT_EQ(answers_of(members.size, [&](auto out) { tried.try_insert(members, out.data()); }),
              is_new);
    EXPECT_TRUE(plain.same_as(batched) && plain.same_as(tried) && plain.same_as(single));
    EXPECT_EQ(answers_of(keys.size, [&](auto out) { batched.may_contain(keys, out.data()); }),
              found);
    for (std::size_t i = 0; i < keys.size; ++i) ASSERT_EQ(single.may_contain(keys[i]), found[i]);
  });
}

TEST(Kernels, AgreeForEveryShapeAndFormOfHash) {
  std::vector<std::uint64_t> low = random_keys(4300, 1);
  std::copy_n(low.begin(), 20, low.begin() + 20);  // Repeats close together.
  const std::vector<std::uint64_t> high = random_keys(low.size(), 2);
  // Crowded ones, where absent keys pass too, and one that is large enough to be prefetched.
  for (const layer_shape shape :
       {layer_shape{1, 1, 8}, {17, 1, 8}, {40, 1, 4}, {13, 2, 8}, {8, 5, 8}, {2500, 2, 8}}) {
    SCOPED_TRACE(testing::Message() << shape.blocks << " x " << shape.sections);
    check_against_plain_code(shape, {low.data(), nullptr, low.size()});
    check_against_plain_code(shape, {low.data(), high.data(), low.size()});
    check_against_plain_code(shape, {low.data(), nullptr, low.size(), true, 77, 0});
    check_against_plain_code(shape,
                             {low.data(), nullptr, low.size(), true, 77, core::negative_twist});
  }
}

TEST(Kernels, AgreeForEveryShortBatch) {
  for (std::size_t size = 0; size <= 131; ++size) {
    const std::vector<std::uint64_t> keys = random_keys(size, size);
    check_against_plain_code({3, 2, 8}, {keys.data(), nullptr, size, true, 5, 0});
  }
}

TEST(Kernels, FindTheSameBlocksInHugeSections) {
  const std::vector<std::uint64_t> hashes = random_keys(1001, 3);
  for (const std::uint64_t blocks : {0x7fffffffULL, 0xffffffffULL, 0x100000001ULL}) {
    on_each_kernel([&] {
      std::vector<std::uint64_t> found(hashes.size());
      core::find_regions(hashes, blocks, 1, found.data());
      for (std::size_t i = 0; i < hashes.size(); ++i)
        ASSERT_EQ(found[i], core::block_of(hashes[i], blocks) >> 1);
    });
  }
}

TEST(Kernels, HashTextOfEveryLengthAsSingleCallsDo) {
  std::mt19937_64 random(4);
  std::vector<std::string> keys;
  for (std::size_t length = 0; length < 300; ++length) {
    // Runs of one length take a path of their own.
    for (int copy = 0; copy < (length % 30 == 6 ? 130 : 1); ++copy) {
      std::ranges::generate(keys.emplace_back(length, 0),
                            [&] { return static_cast<char>(random()); });
    }
  }
  keys.emplace_back(70'000, '\xe9');
  std::vector<std::string_view> views(keys.begin(), keys.end());
  views.insert(views.end(), keys.begin(), keys.end());
  views.emplace_back();
  std::shuffle(views.begin() + std::ssize(keys), views.end(), random);

  for (const key_kind kind : {key_kind::text, key_kind::text_ignoring_case}) {
    for (const auto& [seed, wide] : {std::pair{0, false}, {9, false}, {0, true}, {9, true}}) {
      core::key_hasher hasher(kind, seed);
      hasher.set_wide(wide);
      on_each_kernel([&] {
        std::size_t agreeing = 0;
        core::for_each_chunk(std::span<const std::string_view>(views), hasher, {},
                             [&](const core::hash_span& hashes, std::size_t first) {
                               for (std::size_t i = 0; i < hashes.size; ++i) {
                                 const key_hash expected = hasher.of_text(views[first + i]);
                                 agreeing += hashes[i].low == expected.low &&
                                             hashes[i].high == expected.high;
                               }
                             });
        EXPECT_EQ(agreeing, views.size());
      });
    }
  }
}

TEST(Kernels, MeasureTheSameRate) {
  for (const layer_shape shape : {layer_shape{37, 2, 8}, {37, 1, 4}}) {
    const std::vector<std::uint64_t> keys = random_keys(2000, 5);
    layer bits(shape);
    bits.insert({keys.data(), nullptr, keys.size()});
    const std::span<const std::uint64_t> words = bits.memory().words();
    std::uint64_t set_bits = 0;
    std::vector<double> section_rates(shape.sections);
    for (std::size_t first = 0; first < words.size(); first += shape.block_words) {
      double passing = 1;
      for (const std::uint64_t word : words.subspan(first, shape.block_words)) {
        set_bits += std::popcount(word);
        passing *= std::popcount(word) / 64.0;
      }
      section_rates[first / shape.section_words()] += passing / 37;
    }
    const double rate = section_rates[0] * (shape.sections == 2 ? section_rates[1] : 1);
    on_each_kernel([&] {
      EXPECT_EQ(bits.usage().set_bits, set_bits);
      EXPECT_NEAR(bits.usage().error_rate, rate, rate * 1e-12);
    });
  }
}

TEST(Kernels, MeasureALargeFullLayerWithoutOverflow) {
  layer full(layer_shape{70'000, 1, 8});
  std::ranges::fill(full.memory().writable_words(), ~std::uint64_t{0});
  on_each_kernel([&] { EXPECT_EQ(full.usage().error_rate, 1); });
}

TEST(Kernels, AnUnknownNameListsTheRealOnes) {
  EXPECT_THAT([] { use_kernel("mmx"); }, fails_with(error_code::invalid_argument, "scalar"));
}

template <class Key>
void check_bulk_insert(const layer_shape& shape, const std::vector<Key>& keys, threads limit) {
  const key_batch batch = std::span(keys);
  core::key_hasher hasher(batch.kind());
  hasher.set_wide(shape.sections > 1);
  plain_layer plain(shape);
  for (const Key& key : keys) {
    if constexpr (std::integral<Key>) {
      plain.try_insert(hasher.of_integer(key));
    } else {
      plain.try_insert(hasher.of_text(key));
    }
  }
  layer bits(shape);
  core::bulk_insert(bits, batch, hasher, limit);
  EXPECT_TRUE(plain.same_as(bits));
}

TEST(Threads, FillPrivateCopiesToTheSameBits) {
  check_bulk_insert({9000, 2, 8}, random_keys(270'001, 6), threads{3});
}

TEST(Threads, ShareRegionsToTheSameBits) {
  const std::vector<std::string> keys = numbered("key", 70'001);
  std::vector<std::string_view> views(keys.begin(), keys.end());
  // One key over and over fills one bucket long before the rest.
  views.insert(views.begin() + 30'000, 20'000, views[0]);
  check_bulk_insert({50'001, 2, 8}, views, threads{2});
  check_bulk_insert({50'001, 1, 4}, views, threads{2});
}

TEST(Threads, GiveTheSameBytesAndAnswersThroughGrowth) {
  const std::vector<std::string> keys = numbered("key", 100'000);
  filter<std::string> alone(70'000);
  filter<std::string> together(70'000);
  alone.insert(keys);
  together.insert(keys, threads{4});
  EXPECT_GT(alone.capacity(), 70'000);
  EXPECT_TRUE(alone.to_bytes() == together.to_bytes());
  const std::vector<std::string> questions = numbered("key1", 70'000);
  EXPECT_EQ(ask(alone, questions, threads{4}), ask(alone, questions));
}

TEST(SlowKernels, SortALargeBatchByRegionToTheSameBits) {
  const std::vector<std::uint64_t> keys = random_keys(3'500'000, 7);
  const std::vector<std::int64_t> signed_keys(keys.begin(), keys.end());
  on_each_kernel([&] { check_bulk_insert({800'001, 2, 8}, signed_keys, threads{1}); });
  check_bulk_insert({800'001, 1, 8}, keys, threads{2});
}

}  // namespace
}  // namespace maybeset::test
