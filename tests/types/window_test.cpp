#include <map>

#include "maybeset/filter.hpp"
#include "maybeset/window_filter.hpp"
#include "support/helpers.hpp"
#include "types/stored.hpp"

namespace maybeset::test {
namespace {

using window = window_filter<std::uint64_t>;

TEST(Window, FindsTheLastNKeysAndForgetsWithinTwiceAsMany) {
  for (const std::size_t length : {1, 2, 3, 10, 64}) {
    window recent(length, 1e-12);
    std::map<std::uint64_t, std::size_t> last_insert;
    const auto stream = random_keys(12 * length + 20, length);
    for (std::size_t now = 0; now < stream.size(); ++now) {
      const std::uint64_t inserted = stream[now] % (4 * length);
      const bool was_there = recent.may_contain(inserted);
      ASSERT_EQ(recent.try_insert(inserted), !was_there);
      last_insert[inserted] = now;
      for (const auto& [key, then] : last_insert) {
        const bool found = recent.may_contain(key);
        ASSERT_TRUE(found || now - then >= length);
        ASSERT_TRUE(!found || now - then < 2 * length - 1);
      }
    }
  }
}

TEST(Window, BatchesThatSpanGenerationsMatchSingleCalls) {
  auto keys = random_keys(9000, 1);
  for (auto& key : keys) key %= 3000;
  for (const std::size_t length : {1, 7, 2048, 2500}) {
    window singly(length);
    std::vector<bool> was_new;
    was_new.reserve(keys.size());
    for (const auto key : keys) was_new.push_back(singly.try_insert(key));
    window inserted(length);
    inserted.insert(keys);
    window tried(length);
    EXPECT_EQ(answers_of(keys.size(), [&](auto out) { tried.try_insert(keys, out); }), was_new);
    EXPECT_EQ(inserted.to_bytes(), singly.to_bytes());
    EXPECT_EQ(tried.to_bytes(), singly.to_bytes());
  }
}

TEST(Window, KeepsItsRateAndSizeAtItsFullestForEver) {
  window recent(2000, 0.01);
  const std::uint64_t size = recent.size_in_bytes();
  recent.insert(random_keys(1999, 0));
  for (unsigned generation = 1; generation <= 100; ++generation) {
    recent.insert(random_keys(2000, generation));
    ASSERT_LE(recent.estimated_error_rate(), 0.01);
    ASSERT_EQ(recent.size_in_bytes(), size);
  }
  EXPECT_NEAR(count_found(recent, random_keys(200'000, 999)),
              200'000 * recent.estimated_error_rate(), 170);
}

TEST(Window, TakesAtMostTwoAndAHalfTimesTheMemoryOfAFilter) {
  for (const double rate : {0.02, 1e-2, 1e-3, 1e-4, 1e-6, 1e-9, 1e-12}) {
    EXPECT_LE(window(100'000, rate).size_in_bytes(),
              2.5 * filter<int>(100'000, rate).size_in_bytes())
        << rate;
  }
}

TEST(Window, ByClockAKeyOutlivesOneAdvanceAndABurst) {
  auto recent = window::by_clock(100, 0.001);
  const std::uint64_t size = recent.size_in_bytes();
  const auto first_burst = random_keys(30'000, 1);
  const auto second_burst = random_keys(30'000, 2);
  recent.insert(first_burst);
  recent.advance();
  recent.insert(second_burst);
  recent = window::from_bytes(recent.to_bytes());
  EXPECT_EQ(count_found(recent, first_burst), 30'000);
  EXPECT_LE(recent.estimated_error_rate(), 0.001);

  recent.advance();
  EXPECT_LE(count_found(recent, first_burst), 30);
  EXPECT_EQ(count_found(recent, second_burst), 30'000);
  recent.advance();
  EXPECT_EQ(count_found(recent, second_burst), 0);
  EXPECT_EQ(recent.size_in_bytes(), size);
}

TEST(Window, MisuseNamesTheWayOut) {
  EXPECT_THAT([] { window(10).advance(); }, fails_with(error_code::invalid_argument, "by_clock"));
  EXPECT_THAT([] { window(0); }, fails_with(error_code::invalid_argument, "at least 1"));
  EXPECT_THAT([] { window(10).untyped().clone()->merge(window(10).untyped()); },
              fails_with(error_code::mismatch, "no common order"));
  EXPECT_FALSE(window(10) == window::by_clock(10));
}

TEST(Window, AMappedWindowIsReadOnlyAndStaysWhole) {
  const temporary_folder folder;
  auto recent = window::by_clock(10);
  recent.insert(random_keys(500, 1));
  recent.advance();
  recent.save(folder / "f");
  auto mapped = window::map(folder / "f");
  EXPECT_THAT([&] { mapped.advance(); }, fails_with(error_code::read_only));
  EXPECT_THAT([&] { mapped.clear(); }, fails_with(error_code::read_only));
  EXPECT_THAT([&] { mapped.insert(1); }, fails_with(error_code::read_only));
  EXPECT_TRUE(mapped == recent);
}

TEST(Window, LyingHeadersAreRefused) {
  const auto file = window(100).to_bytes();
  for (const lie& change : std::initializer_list<lie>{
           [](auto& stored) { stored.header.state = 100; },
           [](auto& stored) { stored.header.capacity = 0; },
           [](auto& stored) { stored.header.error_rate = 0; },
           [](auto& stored) { stored.header.capacity = 1ULL << 40; },
           [](auto& stored) { stored.arrays.pop_back(); },
           [](auto& stored) { stored.arrays[1].header.tag = 2; },
           [](auto& stored) { std::swap(stored.arrays[0], stored.arrays[1]); }}) {
    EXPECT_THAT([&] { window::from_bytes(with_lie(file, change)); },
                fails_with(error_code::damaged));
  }
}

}  // namespace
}  // namespace maybeset::test
