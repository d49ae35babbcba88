#include <array>
#include <cmath>
#include <map>

#include "layout/classic_sizing.hpp"
#include "maybeset/classic_filter.hpp"
#include "support/helpers.hpp"
#include "types/stored.hpp"

namespace maybeset::test {
namespace {

using integer_filter = classic_filter<std::uint64_t>;
using testing::ElementsAre;

class TwelveBits : public testing::Test {
 protected:
  classic_filter<char>::hash_function function(std::size_t which) {
    return [this, which](char key) {
      ++calls;
      return table.at(key)[which];
    };
  }
  std::string bits() const {
    std::string drawing;
    for (std::uint64_t i = 0; i < filter.bit_count(); ++i) drawing += filter.bit(i) ? '1' : '0';
    return drawing;
  }

  std::map<char, std::array<int, 3>> table = {
      {'A', {2, 5, 9}},  {'B', {1, 5, 10}}, {'C', {0, 4, 8}},   {'D', {2, 5, 9}},
      {'X', {3, 6, 11}}, {'Y', {7, 7, 7}},  {'Z', {12, 25, 38}}};
  int calls = 0;
  classic_filter<char> filter{12, {function(0), function(1), function(2)}};
};

TEST_F(TwelveBits, FollowTheWorkedExample) {
  for (const char key : {'A', 'B', 'C'}) EXPECT_TRUE(filter.try_insert(key));
  EXPECT_EQ(bits(), "111011001110");
  EXPECT_THAT(filter.positions('X'), ElementsAre(3, 6, 11));
  EXPECT_THAT(ask(filter, std::vector{'A', 'X', 'D'}), ElementsAre(true, false, true));

  filter.insert(std::vector{'X', 'Y'});
  EXPECT_EQ(bits(), "111111111111");
  for (const auto& entry : table) EXPECT_TRUE(filter.may_contain(entry.first));
  EXPECT_EQ(filter.estimated_error_rate(), 1);
  EXPECT_TRUE(std::isfinite(filter.estimated_count()));
}

TEST_F(TwelveBits, AQueryStopsAtTheFirstZero) {
  EXPECT_FALSE(filter.may_contain('A'));
  EXPECT_EQ(calls, 1);
}

TEST_F(TwelveBits, HashesAreTakenModuloTheSize) {
  EXPECT_THAT(filter.positions('Z'), ElementsAre(0, 1, 2));
  EXPECT_THAT([&] { filter.bit(12); }, fails_with(error_code::invalid_argument, "the last is 11"));
}

TEST_F(TwelveBits, CannotBeSavedWithoutTheFunctionsNorMergedWithDerivedPositions) {
  const temporary_folder folder;
  EXPECT_THAT([&] { filter.save(folder / "f"); },
              fails_with(error_code::invalid_argument, "cannot be saved"));
  EXPECT_FALSE(std::filesystem::exists(folder / "f"));
  EXPECT_THROW(filter |= classic_filter<char>(12, 3), error);
}

TEST_F(TwelveBits, CombinesOnlyWithItsCopies) {
  classic_filter<char> copy = filter;
  copy.insert('A');
  filter |= copy;
  filter &= copy;
  EXPECT_TRUE(filter.may_contain('A'));

  const auto constant = [](char) { return 7; };
  const classic_filter<char> other(12, {constant, constant, constant});
  const auto refused = fails_with(error_code::mismatch, "different hash functions");
  EXPECT_THAT([&] { filter |= other; }, refused);
  EXPECT_THAT([&] { filter &= other; }, refused);
  EXPECT_TRUE(filter == copy);
}

TEST(Classic, OwnFunctionsTakeAnyTypeOfKey) {
  struct point {
    int x;
    int y;
  };
  classic_filter<point> points(64, {&point::x, &point::y});
  points.insert({3, 40});
  EXPECT_TRUE(points.may_contain({40, 3}));
  EXPECT_FALSE(points.may_contain({3, 41}));

  classic_filter<std::string> words(8, {[](const std::string& word) { return word.size(); }});
  words.insert("abc");
  EXPECT_TRUE(words.bit(3));
}

TEST(Classic, HasExactlyTheBitsAndHashesAskedFor) {
  classic_filter<std::string> filter(1001, 5);
  filter.insert("apple");
  const auto loaded = classic_filter<std::string>::from_bytes(filter.to_bytes());
  EXPECT_EQ(loaded.bit_count(), 1001);
  EXPECT_EQ(loaded.size_in_bytes(), 126);
  const auto positions = loaded.positions("apple");
  ASSERT_EQ(positions.size(), 5);
  for (std::uint64_t i = 0; i < 1001; ++i) {
    EXPECT_EQ(loaded.bit(i), std::ranges::count(positions, i) != 0);
  }
}

TEST(Classic, ImpossibleShapesAreClearErrors) {
  for (const auto& shape : {std::pair{0, 1}, {-1, 1}, {8, 0}, {8, -1}, {8, 256}}) {
    EXPECT_THAT([&] { integer_filter(shape.first, shape.second); },
                fails_with(error_code::invalid_argument, "1 to 255 hashes"));
  }
  integer_filter filter(100, 3);
  EXPECT_THAT([&] { filter |= integer_filter(100, 4); },
              fails_with(error_code::mismatch, "4 hashes"));
}

TEST(Classic, IsSizedWithinOnePercentOfTheTextbook) {
  for (const double keys : {1e6, 1e9, 2e14}) {
    for (const double rate : {0.1, 1e-2, 1e-3, 1e-6, 1e-12}) {
      const auto shape = core::classic_shape_for_keys(static_cast<std::uint64_t>(keys), rate);
      const auto bits = static_cast<double>(shape.bits);
      EXPECT_LE(std::pow(1 - std::exp(-keys * shape.hashes / bits), shape.hashes), rate);
      EXPECT_LE(bits, -1.01 * keys * std::log(rate) / std::pow(std::log(2), 2));
    }
  }
}

TEST(Classic, SizesAreTheSameOnEveryCpu) {
  EXPECT_EQ(integer_filter(1000, 0.01).bit_count(), 9927);
  EXPECT_EQ(core::classic_shape_for_keys(1'000'000'000'000, 1e-9).bits, 43'132'939'019'607);
}

TEST(Classic, PositionsSpreadEvenlyOverHugeArrays) {
  const core::key_hasher hasher(key_kind::integer);
  for (const std::uint64_t bits : {1ULL << 32, 3ULL << 31, 1ULL << 40}) {
    const core::classic_shape shape{bits, 8};
    std::array<int, 16> by_region{};
    std::array<int, 16> by_low_bits{};
    for (int key = 0; key < 20'000; ++key) {
      auto at = core::classic_shape::start(hasher.of_integer(key));
      for (unsigned i = 0; i < shape.hashes; ++i) {
        const std::uint64_t position = shape.next(at);
        ++by_region.at(position / (bits / 16));
        ++by_low_bits.at(position % 16);
      }
    }
    for (const int count : by_region) EXPECT_NEAR(count, 10'000, 500);
    for (const int count : by_low_bits) EXPECT_NEAR(count, 10'000, 500);
  }
}

TEST(SlowClassic, PowerOfTwoSizesAndOverfullFiltersHaveTheRateThatTheyReport) {
  const auto others = random_keys(500'000, 1);
  for (const std::uint64_t bits : {1 << 10, 1 << 14, 1 << 20}) {
    for (const std::uint64_t keys : {bits / 10, bits / 3}) {
      integer_filter filter(bits, 7);
      for (std::uint64_t key = 0; key < keys; ++key) filter.insert(key);
      const double expected = filter.estimated_error_rate() * 500'000;
      EXPECT_NEAR(count_found(filter, others), expected, 4 * std::sqrt(expected));
    }
  }
}

TEST(SlowClassic, BatchesFindTheirPositionsPastThirtyTwoBits) {
  const auto keys = random_keys(16, 2);
  integer_filter filter(3ULL << 31, 2);  // Only the pages that are written take memory.
  filter.insert(keys);
  for (const auto key : keys) EXPECT_TRUE(filter.may_contain(key));
  EXPECT_EQ(count_found(filter, keys), keys.size());
}

TEST(Classic, AMappedFilterIsReadOnly) {
  const temporary_folder folder;
  integer_filter filter(100, 0.01);
  filter.insert(7);
  filter.save(folder / "f");
  auto mapped = integer_filter::map(folder / "f");
  EXPECT_TRUE(mapped.may_contain(7));
  EXPECT_THAT([&] { mapped.insert(8); }, fails_with(error_code::read_only));
}

TEST(Classic, LyingHeadersAreRefused) {
  const auto file = integer_filter(100, 3).to_bytes();
  for (const lie& change : std::initializer_list<lie>{
           [](auto& stored) { stored.arrays[0].header.tag = 0; },
           [](auto& stored) { stored.arrays[0].header.tag = (1ULL << 32) + 3; },
           [](auto& stored) {
             stored.arrays[0].header = {50, 2, 1, 3};
           },
           [](auto& stored) {
             stored.arrays[0].header = {2, 1, 64, 3};
           },
           [](auto& stored) { stored.arrays[0].memory.writable_words()[1] = 1ULL << 36; },
           [](auto& stored) { stored.arrays.push_back(stored.arrays[0]); },
           [](auto& stored) { stored.header.state = 1; }}) {
    EXPECT_THAT([&] { integer_filter::from_bytes(with_lie(file, change)); },
                fails_with(error_code::damaged));
  }
}

}  // namespace
}  // namespace maybeset::test
