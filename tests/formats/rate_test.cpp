#include <cmath>

#include "formats/support.hpp"

namespace maybeset::test {
namespace {

class Rate : public testing::TestWithParam<std::string> {
 protected:
  /// Pooled over so many filters, each full of its own numbered keys.
  static void expect_rate_holds(std::size_t keys, double rate, std::size_t filters) {
    const std::size_t probes = static_cast<std::size_t>(100 / rate) / filters;
    const texts absent = numbered("key", probes);
    const auto filter = make_filter(GetParam(), keys, rate, "text");
    std::size_t passed = 0;
    for (std::size_t i = 0; i < filters; ++i) {
      filter->clear();
      add(*filter, numbered("key" + std::to_string(i) + "-", keys));
      passed += count_found(*filter, as_text(absent));
    }
    EXPECT_LE(passed, 130U) << keys << " keys at " << rate;  // 100, and three deviations.
  }
};

using SlowRate = Rate;

INSTANTIATE_TEST_SUITE_P(, Rate, testing::ValuesIn(foreign_formats));
INSTANTIATE_TEST_SUITE_P(, SlowRate, testing::ValuesIn(foreign_formats));

TEST_P(SlowRate, HoldsFromOneKeyToMany) {
  for (const std::size_t keys : {1, 2, 5, 20, 100, 3000}) {
    for (const double rate : {0.5, 0.01, 1e-4}) expect_rate_holds(keys, rate, 50);
  }
}

TEST_P(SlowRate, HoldsForTinyFiltersAtOneInAMillion) { expect_rate_holds(20, 1e-6, 2000); }

TEST_P(Rate, HoldsWhereTheTextbookSizeIsAPowerOfTwo) {
  // Parquet's formula puts 54,000 keys into 2^19 bits, and DCSO's gives 54,698 keys about as many.
  for (const std::size_t keys : {54'000, 54'698}) {
    const auto filter = filter_with(GetParam(), keys, numbered("in", keys));
    EXPECT_LE(filter->info().estimated_error_rate, 0.01);
    EXPECT_LE(count_found(*filter, as_text(numbered("out", 100'000))), 1090U);
  }
}

TEST_P(Rate, RefusesTheKeyThatWouldBreakIt) {
  const auto filter = make_filter(GetParam(), 1000, 0.01, "text");
  EXPECT_THAT([&] { add(*filter, numbered("key", 10'000)); },
              fails_with(error_code::full, "cannot grow"));
  EXPECT_LE(filter->info().estimated_error_rate, 0.01);
  EXPECT_GE(filter->info().estimated_error_rate, 0.009);
  EXPECT_EQ(positives(*filter, numbered("key", 1000)).size(), 1000U);

  const std::string full = file_of(*filter);
  add(*filter, numbered("key", 1000));
  EXPECT_EQ(file_of(*filter), full);
}

TEST_P(Rate, DoesNotCountDuplicates) {
  const auto filter = make_filter(GetParam(), 100, 0.01, "text");
  for (int round = 0; round < 100; ++round) add(*filter, numbered("key", 50));
  add(*filter, numbered("key", 100));
  EXPECT_EQ(file_of(*filter), file_of(*filter_with(GetParam(), 100, numbered("key", 100))));
}

TEST_P(Rate, RefusesAnOverfullUnionAndChangesNothing) {
  const auto filter = filter_with(GetParam(), 2400, numbered("a", 2400));
  const std::string before = file_of(*filter);
  const auto other = filter_with(GetParam(), 2400, numbered("b", 2400));
  EXPECT_THAT([&] { filter->merge(*other); }, fails_with(error_code::full, "total"));
  EXPECT_THAT([&] { filter->merge(*load(file_of(*other), "text")); }, fails_with(error_code::full));
  EXPECT_EQ(file_of(*filter), before);
  EXPECT_NO_THROW(filter->merge(*filter->clone()));
}

TEST_P(Rate, BadSizesAreRefusedAtOnce) {
  for (const double rate : {0.0, 1e-320, 0.99, 1.0, std::nan("")}) {
    EXPECT_THAT([&] { make_filter(GetParam(), 3, rate, "text"); },
                fails_with(error_code::invalid_argument));
  }
  EXPECT_THAT([] { make_filter(GetParam(), 1e14, 1e-9, "text"); },
              fails_with(error_code::invalid_argument, "cannot hold"));
  EXPECT_TRUE(may_contain(*filter_with(GetParam(), 0, {"one"}), "one"));
}

TEST(Rate64, HoldsForPatternedIntegers) {
  constexpr std::size_t keys = 20'000;
  for (const char* format : {"parquet", "guava", "spark"}) {
    for (const unsigned shift : {0U, 32U}) {
      const auto multiples = [shift](std::size_t count, std::uint64_t offset) {
        return key_batch::of_integers(count,
                                      [=](std::size_t i) { return (2 * i + offset) << shift; });
      };
      const auto filter = make_filter(format, keys, 0.01, "integer");
      filter->insert(multiples(keys, 0), {});
      EXPECT_LE(count_found(*filter, multiples(100'000, 1)), 1090U) << format;
    }
  }
}

TEST(RecordedRate, SurvivesSavingInDcsoFiles) {
  const auto filter = load(file_of(*filter_with("dcso", 1000, numbered("key", 1000))));
  EXPECT_THAT([&] { add(*filter, numbered("more", 200)); }, fails_with(error_code::full));
  EXPECT_LE(filter->info().estimated_error_rate, 0.01);
}

TEST(RecordedRate, HoldsInDcsoFilesWhoseSizeCannotHoldTheirCapacity) {
  for (const dcso_shape& shape : {dcso_shape{1 << 14, 6, 2245, 0.03}, {1009, 6, 2245, 0.03}}) {
    const auto filter = load(file_of(*make_filter(shape, "text")));
    add(*filter, numbered("key", 50));
    EXPECT_THAT([&] { add(*filter, numbered("key", 2000)); }, fails_with(error_code::full));
    EXPECT_LE(count_found(*filter, as_text(numbered("out", 20'000))), 700U);
  }
}

TEST(RecordedRate, LetsAFileFromDcsosToolReachItsCapacity) {
  const auto filter = load(golden_file("dcso/string.filter"));
  filter->clear();
  EXPECT_NO_THROW(add(*filter, numbered("key", 2000)));
}

TEST(Merge, NamesWhatDiffers) {
  const auto differ_in = [](const auto& a, const auto& b, const std::string& what) {
    EXPECT_THAT([&] { a->merge(*b); }, fails_with(error_code::mismatch, what));
    EXPECT_THAT([&] { a->intersect(*b); }, fails_with(error_code::mismatch, what));
    EXPECT_FALSE(a->equals(*b));
  };
  const auto guava = make_filter(guava_shape{4, 3}, "text");
  differ_in(guava, make_filter(guava_shape{5, 3}, "text"), "bits (256 and 320)");
  differ_in(guava, make_filter(guava_shape{4, 2}, "text"), "hashes");
  differ_in(guava, make_filter(guava_shape{4, 3, 0}, "text"), "strategy");
  differ_in(guava, make_filter(guava_shape{4, 3}, "utf16"), "key type");
  differ_in(guava, make_filter(spark_shape{4, 3}, "text"), "format");
  differ_in(guava, make_filter("maybeset", 10, 0.01, "text"), "format");
  differ_in(make_filter(spark_shape{4, 3, 2, 1}, "text"),
            make_filter(spark_shape{4, 3, 2, 2}, "text"), "seed");
  differ_in(make_filter(dcso_shape{99, 3, 10, 0.1}, "text"),
            make_filter(dcso_shape{99, 3, 11, 0.1}, "text"), "11 keys");
}

}  // namespace
}  // namespace maybeset::test
