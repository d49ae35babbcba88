#include "maybeset/distinct_counter.hpp"

#include "support/helpers.hpp"

namespace maybeset::test {
namespace {

key_batch multiples(std::uint64_t step, std::size_t count) {
  return key_batch::of_integers(count, [step](std::size_t i) { return i * step; });
}

distinct_counter counter_of(const key_batch& keys, threads limit = {}) {
  distinct_counter counter;
  counter.add(keys, limit);
  return counter;
}

TEST(SlowDistinctCounter, TheKeysFitItsCapacityWithLittleToSpare) {
  for (const std::uint64_t step : {1ULL, 2ULL, 1000ULL, 1ULL << 20, 1ULL << 32, (1ULL << 32) + 1}) {
    for (std::size_t count = 0; count < 5'000'000; count = 2 * count + 1) {
      const auto counter = counter_of(multiples(step, count));
      const auto keys = static_cast<double>(count);
      EXPECT_NEAR(counter.estimate(), keys, keys * distinct_counter::margin) << step;
      EXPECT_GE(counter.capacity(), count);
      EXPECT_LE(counter.capacity(), keys * 1.04 + 2);
    }
  }
}

TEST(DistinctCounter, DuplicatesAndIgnoredCaseDoNotCount) {
  const std::vector<std::string_view> keys = {"ab", "AB", "ab", "c"};
  EXPECT_NEAR(counter_of(std::span(keys)).estimate(), 3, 0.01);
  distinct_counter folding(key_kind::text_ignoring_case);
  folding.add(std::span(keys));
  EXPECT_NEAR(folding.estimate(), 2, 0.01);
}

TEST(DistinctCounter, PartsMergeIntoTheCountOfTheWhole) {
  const key_batch keys = multiples(3, 400'000);
  distinct_counter merged;
  merged.merge(counter_of(keys.slice(0, 300'000)));
  merged.merge(distinct_counter::from_bytes(counter_of(keys.slice(200'000, 200'000)).to_bytes()));
  merged.merge(distinct_counter());
  EXPECT_EQ(merged.to_bytes(), counter_of(keys).to_bytes());
  EXPECT_EQ(merged.to_bytes(), counter_of(keys, threads{2}).to_bytes());
}

TEST(DistinctCounter, MixedKindsAndForeignBytesAreRefused) {
  distinct_counter text(key_kind::text);
  EXPECT_THAT([&] { text.add(multiples(1, 5)); }, fails_with(error_code::wrong_key_kind));
  EXPECT_THAT([&] { text.merge(counter_of(multiples(1, 5))); }, fails_with(error_code::mismatch));

  auto bytes = text.to_bytes();
  EXPECT_THAT([&] { distinct_counter::from_bytes(std::span(bytes).subspan(1)); },
              fails_with(error_code::damaged));
  bytes[9] = std::byte{200};
  EXPECT_THAT([&] { distinct_counter::from_bytes(bytes); }, fails_with(error_code::damaged));
}

}  // namespace
}  // namespace maybeset::test
