// The second promise: the rate that you ask for holds.

#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "layout/growth.hpp"
#include "layout/sizing.hpp"
#include "maybeset/filter.hpp"
#include "maybeset/fixed_filter.hpp"
#include "maybeset/plan.hpp"
#include "support/helpers.hpp"

namespace maybeset::test {
namespace {

using integers = filter<std::uint64_t>;

/// Chance alone stays within four standard deviations.
double most_by_chance(double expected) { return expected + 4 * std::sqrt(expected); }

TEST(Sizing, GivesAWorkingFilterOrAClearError) {
  for (const int keys : {0, 3}) {
    for (const double rate : {0.5, 1e-15}) {
      integers some(keys, rate);
      some.insert(1);
      EXPECT_TRUE(some.may_contain(1));
    }
  }
  for (const double rate :
       {0.0, 1e-320, 0.99, 1.0, -0.1, std::numeric_limits<double>::quiet_NaN()}) {
    EXPECT_THAT([=] { integers(10, rate).clear(); },
                fails_with(error_code::invalid_argument, "rate"));
    EXPECT_THAT([=] { fixed_filter<int>(10, rate).clear(); },
                fails_with(error_code::invalid_argument, "rate"));
  }
  for (const double keys : {-1.0, 1e-6, 1e18, 2e14}) {
    EXPECT_THAT([=] { integers(keys, 0.01).clear(); },
                fails_with(error_code::invalid_argument, "keys"));
  }
}

TEST(Sizing, StaysWithinTwelvePercentOfTheClassicOptimum) {
  for (const double keys : {1e5, 3e7, 1e11}) {
    for (int step = 20; step <= 180; ++step) {
      const filter_plan plan = plan_size(keys, std::pow(10, -step / 20.0));
      EXPECT_LE(8.0 * plan.size_in_bytes, 1.12 * plan.classic_bits)
          << keys << " at " << plan.error_rate;
    }
  }
}

TEST(Sizing, AnyTwoFiguresGiveTheThird) {
  const filter_plan plan = plan_size(1'000'000, 0.001);
  EXPECT_EQ(plan.size_in_bytes, integers(1'000'000, 0.001).size_in_bytes());
  EXPECT_EQ(plan.classic_bits, 14'377'588);
  EXPECT_EQ(plan.classic_hashes, 10);
  EXPECT_NEAR(plan_keys(plan.size_in_bytes, 0.001).keys, 1'000'020, 20);
  EXPECT_LE(plan_error_rate(1'000'000, plan.size_in_bytes).error_rate, 0.001);
  EXPECT_GE(plan_error_rate(1'000'000, plan.size_in_bytes).error_rate, 0.0008);
  EXPECT_THAT([] { plan_error_rate(1'000'000, 100); },
              fails_with(error_code::invalid_argument, "at least"));
}

TEST(Sizing, LayersAndCollisionsTogetherStayWithinTheRate) {
  double spent = core::collision_share;
  for (std::size_t i = 0; i < core::max_layers; ++i)
    spent += core::plan_layer(1000, 1, i).error_rate;
  EXPECT_LE(spent, 1 + 1e-12);
}

TEST(Sizing, LowRatesTakeAWideHash) {
  const auto is_wide = [](std::uint64_t keys, double rate) {
    return core::new_header(core::filter_type::growing, core::key_hasher(key_kind::text), keys,
                            rate)
        .hasher.wide();
  };
  EXPECT_TRUE(is_wide(500'000'000, 1e-12));
  EXPECT_TRUE(is_wide(1, 1e-9));  // It may grow.
  EXPECT_TRUE(is_wide(100'000'000'000, 1e-6));
  EXPECT_FALSE(is_wide(500'000'000, 1e-6));
  EXPECT_THAT([] { core::shape_of_layer(1000, 1e-6, false, 30); }, fails_with(error_code::full));
}

TEST(Layout, SpreadsKeysEvenlyOverHugeArrays) {
  for (const std::uint64_t bits : {1ULL << 32, 3ULL << 31, 1ULL << 40, 1ULL << 46}) {
    const core::layer_shape shape{bits / 512, 1, 8};
    std::array<int, 16> by_top{};
    std::array<int, 16> by_bottom{};
    for (std::uint64_t key = 0; key < 32'000; ++key) {
      const std::uint64_t block =
          core::block_of(core::mix_integer(key, core::salt_of(0)), shape.blocks);
      ++by_top.at(block * 16 / shape.blocks);
      ++by_bottom[block % 16];
    }
    const auto even = testing::Each(testing::AllOf(testing::Gt(1800), testing::Lt(2200)));
    EXPECT_THAT(by_top, even);
    EXPECT_THAT(by_bottom, even);
  }
}

TEST(SlowRate, FollowsThePromiseDownToOneInTenMillion) {
  for (const double rate : {0.5, 0.1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7}) {
    fixed_filter<std::uint64_t> full(50'000, rate);
    std::vector<std::uint64_t> keys(50'000);
    std::iota(keys.begin(), keys.end(), 0);
    full.insert(keys);
    const auto found = std::make_unique<bool[]>(keys.size());
    double asked = 0;
    std::ptrdiff_t passed = 0;
    while (asked * rate < 100) {
      for (std::uint64_t& key : keys) key += keys.size();
      full.may_contain(keys, {found.get(), keys.size()});
      passed += std::count(found.get(), found.get() + keys.size(), true);
      asked += 50'000;
    }
    EXPECT_LE(passed, most_by_chance(asked * rate)) << rate;
    EXPECT_GE(passed, asked * rate / 2) << rate;
  }
}

TEST(SlowRate, HoldsAtSizesThatArePowersOfTwo) {
  for (const std::uint64_t bytes : {1 << 12, 1 << 17, 1 << 20}) {
    auto full = fixed_filter<std::uint64_t>::of_size(bytes);
    std::vector<std::uint64_t> keys(full.capacity() + 500'000);
    std::iota(keys.begin(), keys.end(), 0);
    full.insert(std::span(keys).first(full.capacity()));
    EXPECT_LE(count_found(full, std::span(keys).last(500'000)), most_by_chance(5000));
  }
}

TEST(SlowRate, HoldsForTinyFilters) {
  const std::vector<std::uint64_t> absent = random_keys(100'000, 0);
  for (const std::size_t count : {1, 2, 5, 20, 100}) {
    std::size_t passed = 0;
    for (std::uint64_t trial = 1; trial <= 200; ++trial) {
      integers tiny(count, 1e-6);
      tiny.insert(random_keys(count, trial));
      passed += count_found(tiny, absent);
    }
    EXPECT_LE(passed, 20) << count;
  }
}

/// The measured rate must be that which the bits give for random keys, and within the promise.
template <class Key>
void check_pattern(const std::function<Key(std::uint64_t)>& key_at, double rate) {
  constexpr std::size_t count = 60'000;
  std::vector<Key> even;
  std::vector<Key> odd;
  for (std::uint64_t i = 0; i < 4 * count; ++i)
    (i % 2 == 0 && i < 2 * count ? even : odd).push_back(key_at(i));
  filter<Key> some(count, rate);
  some.insert(even);
  EXPECT_LE(some.estimated_error_rate(), rate);
  EXPECT_LE(count_found(some, odd), most_by_chance(some.estimated_error_rate() * odd.size()) + 1);
}

TEST(SlowRate, HoldsForPatternedKeys) {
  for (const double rate : {0.05, 1e-3, 5e-4}) {
    for (int shift = 0; shift <= 46; ++shift) {
      SCOPED_TRACE(testing::Message() << "shift " << shift << " at " << rate);
      check_pattern<std::uint64_t>([=](auto i) { return i << shift; }, rate);
      check_pattern<std::uint64_t>([=](auto i) { return (i << shift) + (i << 32 << shift); }, rate);
      check_pattern<std::uint64_t>([=](auto i) { return (i >> 8 << (shift + 8)) + (i & 255); },
                                   rate);
    }
    check_pattern<std::int64_t>([](auto i) { return -1000 * static_cast<std::int64_t>(i); }, rate);
    check_pattern<std::string>([](auto i) { return "user" + std::to_string(i); }, rate);
  }
  check_pattern<std::string>([](auto i) { return std::string(1024, 'x') + std::to_string(i); },
                             0.01);
}

TEST(SlowRate, HoldsAtEveryStepOfGrowingAThousandfold) {
  for (const double rate : {0.5, 0.01, 1e-9}) {
    for (const std::size_t capacity : {7, 1000}) {
      integers some(capacity, rate);
      const std::vector<std::uint64_t> keys = random_keys(1000 * capacity, capacity);
      for (std::size_t done = 0, step = 0; done < keys.size(); done += step) {
        step = std::min(done / 100 + 1, keys.size() - done);
        some.insert(std::span(keys).subspan(done, step));
        ASSERT_LE(some.estimated_error_rate(), rate) << done;
      }
      EXPECT_EQ(count_found(some, keys), keys.size());
      EXPECT_LE(count_found(some, random_keys(200'000, 1)), most_by_chance(200'000 * rate));
    }
  }
}

}  // namespace
}  // namespace maybeset::test
