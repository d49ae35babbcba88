// A filter that was opened from another system's file keeps its rate.

#include <cmath>
#include <numbers>

#include "formats/support.hpp"

namespace maybeset::test {
namespace {

std::string empty_file(const std::string& kind, std::size_t keys, double rate) {
  return file_of(*make_filter(kind, keys, rate, "text"));
}

std::unique_ptr<any_filter> open_at(const std::string& file, double rate) {
  return filter_from_bytes(bytes_of(file), {.key_type = "text", .error_rate = rate});
}

const auto is_full = fails_with(error_code::full);

using OpenedRate = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(, OpenedRate, testing::Values("guava", "spark", "parquet", "dcso"));

TEST_P(OpenedRate, RefusesKeysThatWouldBreakItAndStillTakesThoseItHas) {
  for (const double rate : {0.01, 1e-6}) {
    if (GetParam() == "parquet" && rate != default_error_rate) continue;
    const auto filter = load(empty_file(GetParam(), 10'000, rate), "text");
    EXPECT_THAT([&] { add(*filter, numbered("key", 40'000)); }, is_full);
    EXPECT_LE(filter->info().estimated_error_rate, 2 * rate);

    const std::string full = file_of(*filter);
    const auto again = load(full, "text")->clone();
    add(*again, numbered("key", 10'000));
    EXPECT_EQ(file_of(*again), full);
    EXPECT_THAT([&] { add(*again, numbered("more", 100)); }, is_full);
  }
}

TEST_P(OpenedRate, TakesKeysUpToTheCapacityThatItWasBuiltFor) {
  for (const std::size_t keys : {1, 2, 5, 20, 100, 3000}) {
    for (const double rate : {0.5, 0.03, 0.01, 1e-4, 1e-6}) {
      if (GetParam() == "parquet" && rate > default_error_rate) continue;
      const std::string file = empty_file(GetParam(), keys, rate);
      for (const char* prefix : {"a", "b", "c"}) {
        EXPECT_NO_THROW(add(*load(file, "text"), numbered(prefix, keys))) << keys << " at " << rate;
      }
    }
  }
}

TEST_P(OpenedRate, KeepsARateThatIsGivenWithoutRecordingIt) {
  const std::string file = empty_file(GetParam(), 10'000, 0.01);
  for (const double rate : {1e-8, 1e-4, 0.3}) {
    const auto filter = open_at(file, rate);
    EXPECT_THAT([&] { add(*filter, numbered("key", 100'000)); }, is_full);
    const filter_info after = filter->info();
    // In Parquet's uneven blocks, the last key may land in the fullest.
    EXPECT_LE(after.estimated_error_rate, GetParam() == "parquet" ? 1.05 * rate : rate);
    EXPECT_GE(after.estimated_error_rate, 0.8 * rate);
    EXPECT_EQ(after.error_rate, load(file, "text")->info().error_rate);
  }
  EXPECT_THAT([&] { open_at(file, 0.9); }, fails_with(error_code::invalid_argument));
}

TEST_P(OpenedRate, RefusesAnOverfullUnionUnlessARateAllowsIt) {
  const auto part = [](const std::string& prefix) {
    auto filter = load(empty_file(GetParam(), 2400, 0.01), "text");
    add(*filter, numbered(prefix, 2400));
    return filter;
  };
  const auto ours = part("a");
  const std::string before = file_of(*ours);
  EXPECT_THAT([&] { ours->merge(*part("b")); }, is_full);
  EXPECT_EQ(file_of(*ours), before);

  const auto allowed = open_at(before, 0.3);
  allowed->merge(*part("b"));
  EXPECT_EQ(positives(*allowed, numbered("b", 2400)).size(), 2400U);
}

TEST_P(OpenedRate, RefusesTheSameKeySinglyAndInBatches) {
  const std::string file = empty_file(GetParam(), 3000, 0.01);
  const texts keys = numbered("key", 10'000);
  const auto batched = load(file, "text");
  const auto tried = load(file, "text");
  const auto single = load(file, "text");
  const auto insert_singly = [&] {
    for (const std::string& key : keys) insert(*single, key);
  };
  const auto try_all = [&](std::span<bool> is_new) { tried->try_insert(as_text(keys), is_new); };
  EXPECT_THAT([&] { add(*batched, keys); }, is_full);
  EXPECT_THAT([&] { answers_of(keys.size(), try_all); }, is_full);
  EXPECT_THAT(insert_singly, is_full);
  EXPECT_TRUE(batched->equals(*single));
  EXPECT_TRUE(tried->equals(*load(file, "text")));
}

/// The size and hashes that Guava's own create() gives, as do Spark's but for rounding.
guava_shape as_guava_makes(double keys, double rate) {
  const double bits = std::trunc(-keys * std::log(rate) / std::numbers::ln2 / std::numbers::ln2);
  return {static_cast<std::uint64_t>(std::ceil(bits / 64)),
          static_cast<std::uint64_t>(std::lround(-std::log2(rate)))};
}

TEST(ImpliedRate, LetsAFileThatGuavaSizedReachItsCapacity) {
  for (const std::size_t keys : {1, 2, 3, 10, 100, 10'000}) {
    // The hashes are rounded up by nearly a half for 0.0110 and 0.35.
    for (const double rate : {0.35, 0.03, 0.0110, 0.01, 1e-6, 1e-12}) {
      const auto filter = load(file_of(*make_filter(as_guava_makes(keys, rate), "text")), "text");
      EXPECT_NO_THROW(add(*filter, numbered("key", keys))) << keys << " at " << rate;
      EXPECT_EQ(filter->info().error_rate, 0);
    }
  }
}

TEST(ImpliedRate, StopsAFileThatGuavaSizedSoonAfterItsCapacity) {
  const auto filter = load(file_of(*make_filter(as_guava_makes(10'000, 1e-6), "text")), "text");
  EXPECT_THAT([&] { add(*filter, numbered("key", 10'500)); },
              fails_with(error_code::full, "is held to a rate of 1.4"));
}

TEST(GivenRate, IsRefusedByAFilterThatKeepsItsOwn) {
  const std::string file = empty_file("maybeset", 100, 0.01);
  EXPECT_EQ(open_at(file, 0.01)->info().error_rate, 0.01);
  EXPECT_THAT([&] { open_at(file, 0.1); }, fails_with(error_code::invalid_argument, "made for"));
}

}  // namespace
}  // namespace maybeset::test
