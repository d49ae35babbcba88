#include "formats/foreign_filter.hpp"
#include "formats/support.hpp"

namespace maybeset::test {
namespace {

struct golden_case {
  std::string name;
  std::string key_type;
  std::function<std::unique_ptr<any_filter>(std::string_view)> make_empty;

  texts keys(const std::string& role) const {
    return golden_lines((key_type == "integer" ? "keys/integer." : "keys/text.") + role);
  }
  std::string file() const { return golden_file(name + ".filter"); }
};

void PrintTo(const golden_case& golden, std::ostream* out) { *out << golden.name; }

template <class Shape>
golden_case written(const char* name, const char* key_type, const Shape& shape) {
  return {name, key_type, [shape](std::string_view type) { return make_filter(shape, type); }};
}

class Golden : public testing::TestWithParam<golden_case> {};

INSTANTIATE_TEST_SUITE_P(
    Formats, Golden,
    testing::Values(written("guava/mitz32_string", "text", guava_shape{229, 5, 0}),
                    written("guava/mitz32_long", "integer", guava_shape{229, 5, 0}),
                    written("guava/mitz64_string", "text", guava_shape{229, 5}),
                    written("guava/mitz64_long", "integer", guava_shape{229, 5}),
                    written("guava/mitz64_utf16", "utf16", guava_shape{229, 5}),
                    written("spark/v1_string", "text", spark_shape{229, 5}),
                    written("spark/v1_long", "integer", spark_shape{229, 5}),
                    written("spark/v2_long", "integer", spark_shape{229, 5, 2}),
                    written("spark/v2_seeded_string", "text", spark_shape{235, 5, 2, -123456789}),
                    written("dcso/string", "text", dcso_shape{14596, 6, 2000, 0.03}),
                    written("parquet/bare_string", "text", parquet_shape{2048}),
                    written("parquet/bare_long", "integer", parquet_shape{1952})));

TEST_P(Golden, AnswersAsTheRealToolOnEachKernel) {
  const golden_case& golden = GetParam();
  const auto filter = load(golden.file(), golden.key_type);
  on_each_kernel([&] {
    EXPECT_EQ(positives(*filter, golden.keys("members")), golden.keys("members"));
    EXPECT_EQ(positives(*filter, golden.keys("probes")), golden_lines(golden.name + ".positives"));
  });
}

TEST_P(Golden, IsRebuiltByteForByteOnEachKernel) {
  const golden_case& golden = GetParam();
  on_each_kernel([&] {
    const auto filter = golden.make_empty(golden.key_type);
    add(*filter, golden.keys("members"));
    EXPECT_EQ(file_of(*filter), golden.file());
  });
}

TEST_P(Golden, SingleKeysGiveTheSameBytesAndAnswers) {
  const golden_case& golden = GetParam();
  const auto filter = golden.make_empty(golden.key_type);
  const bool is_integer = filter->kind() == key_kind::integer;
  for (const std::string& key : golden.keys("members")) {
    is_integer ? insert(*filter, std::stoll(key)) : insert(*filter, key);
  }
  EXPECT_EQ(file_of(*filter), golden.file());
  texts found = golden.keys("probes");
  std::erase_if(found, [&](const std::string& key) {
    return !(is_integer ? may_contain(*filter, std::stoll(key)) : may_contain(*filter, key));
  });
  EXPECT_EQ(found, golden_lines(golden.name + ".positives"));
}

TEST_P(Golden, HalvesMergeIntoTheWhole) {
  const golden_case& golden = GetParam();
  const texts members = golden.keys("members");
  const auto first = golden.make_empty(golden.key_type);
  const auto second = first->clone();
  add(*first, {members.begin(), members.begin() + 1000});
  add(*second, {members.begin() + 1000, members.end()});
  const auto whole = load(golden.file(), golden.key_type);
  EXPECT_FALSE(first->equals(*whole));
  first->merge(*second);
  EXPECT_TRUE(first->equals(*whole));
  first->intersect(*second);
  EXPECT_TRUE(first->equals(*second));
}

TEST_P(Golden, EstimatesItsCountAndRate) {
  const filter_info about = load(GetParam().file(), GetParam().key_type)->info();
  const auto passed = static_cast<double>(golden_lines(GetParam().name + ".positives").size());
  EXPECT_NEAR(about.estimated_count, 2000, 60);
  EXPECT_NEAR(about.estimated_error_rate, passed / 5000, 0.008);
}

TEST(Dcso, KeepsGzipAndAttachedDataWhenRewritten) {
  const std::string plain = golden_file("dcso/string_data.filter");
  const auto filter = load(golden_file("dcso/string_gzip_data.filter"));
  const std::string data(attached_data(*filter));
  ASSERT_EQ(data.size(), 49U);
  EXPECT_TRUE(plain.ends_with(data));
  EXPECT_TRUE(filter->equals(*load(plain)));
  EXPECT_EQ(file_of(*load(plain)), plain);

  insert(*filter, "one more");
  ASSERT_TRUE(file_of(*filter).starts_with("\x1f\x8b"));
  const auto again = load(file_of(*filter));
  EXPECT_TRUE(again->equals(*filter));
  EXPECT_EQ(attached_data(*again), data);
}

TEST(Dcso, IsMappedInPlaceAndReadOnly) {
  const auto filter = open_filter(golden("dcso/string_data.filter"), {.map = true});
  EXPECT_EQ(file_of(*filter), golden_file("dcso/string_data.filter"));
  EXPECT_THAT([&] { insert(*filter, "one more"); }, fails_with(error_code::read_only));
  const auto copy = filter->clone();
  insert(*copy, "one more");
  EXPECT_THAT([&] { filter->merge(*copy); }, fails_with(error_code::read_only));
}

TEST(Dcso, ReportsTheTrueRateOfAPowerOfTwoSize) {
  const auto filter = load(golden_file("dcso/power_of_two_bits.filter"));
  EXPECT_EQ(positives(*filter, golden_lines("keys/text.probes")),
            golden_lines("dcso/power_of_two_bits.positives"));
  EXPECT_NEAR(filter->info().estimated_error_rate, 0.25, 0.02);
}

std::unique_ptr<any_filter> large_filter(const texts& row) {
  const std::uint64_t hashes = std::stoull(row[2]);
  const std::uint64_t bits = std::stoull(row[3]);
  if (row[0] == "dcso") return make_filter(dcso_shape{bits, hashes}, "text");
  if (row[0] == "spark") {
    return make_filter(spark_shape{bits / 64, hashes, row[1] == "v1" ? 1U : 2U}, "text");
  }
  return make_filter(guava_shape{bits / 64, hashes, row[1] == "mitz32" ? 0U : 1U}, "text");
}

TEST(SlowGolden, PositionsPast32BitsAreTheRealTools) {
  for (const std::string& line : golden_lines("large.tsv")) {
    const texts row = split(line, '\t');
    const auto filter = large_filter(row);
    add(*filter, numbered("key-", 20));
    const auto words = dynamic_cast<const formats::foreign_filter&>(*filter).words();
    for (const std::string& position : split(row[4], ',')) {
      const std::uint64_t bit = std::stoull(position);
      EXPECT_EQ(words[bit / 64] >> (bit % 64) & 1, 1U) << row[0] << ' ' << row[1] << ' ' << bit;
    }
  }
}

}  // namespace
}  // namespace maybeset::test
