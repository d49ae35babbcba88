#include <bit>

#include "maybeset/counting_filter.hpp"
#include "support/helpers.hpp"
#include "types/stored.hpp"

namespace maybeset::test {
namespace {

using counting = counting_filter<std::uint64_t>;

/// One counter, in the lowest bit of each word.
core::counter_word counter_at(unsigned value) {
  const unsigned rest = value == 0 ? 0 : value - 1;
  return {value != 0, {rest & 1, (rest >> 1) & 1, (rest >> 2) & 1, rest >> 3}};
}

unsigned value_of(const core::counter_word& word, int bit = 0) {
  auto value = (word.present >> bit) & 1;
  for (unsigned i = 0; i < core::counter_bits; ++i) value += ((word.extra[i] >> bit) & 1) << i;
  return static_cast<unsigned>(value);
}

std::vector<unsigned> counters_of(const counting& filter) {
  const auto arrays = stored_from(filter.to_bytes()).arrays;
  const auto plane = [&](std::size_t i) { return arrays[i].memory.words(); };
  std::vector<unsigned> values;
  for (std::size_t i = 0; i < plane(0).size(); ++i) {
    const core::counter_word word{plane(0)[i],
                                  {plane(1)[i], plane(2)[i], plane(3)[i], plane(4)[i]}};
    for (int bit = 0; bit < 64; ++bit) values.push_back(value_of(word, bit));
  }
  return values;
}

/// The counters as plain numbers.
class model {
 public:
  explicit model(const counting& filter)
      : hasher_(filter.untyped().hasher()),
        shape_(filter.untyped().to_filter().layers()[0].shape()),
        values_(shape_.size_in_bytes() * 8) {}

  const std::vector<unsigned>& values() const { return values_; }
  void insert(std::uint64_t key) {
    for (unsigned* value : of(key)) *value = std::min(*value + 1, 16U);
  }
  bool erase(std::uint64_t key) {
    if (std::ranges::any_of(of(key), [](const unsigned* value) { return *value == 0; }))
      return false;
    for (unsigned* value : of(key)) *value -= *value < 16 ? 1 : 0;
    return true;
  }

 private:
  std::vector<unsigned*> of(std::uint64_t key) {
    std::vector<unsigned*> counters;
    core::for_each_bit(shape_, hasher_.of_integer(key), [&](std::uint64_t word, std::uint64_t bit) {
      counters.push_back(&values_[word * 64 + std::countr_zero(bit)]);
      return true;
    });
    return counters;
  }

  core::key_hasher hasher_;
  core::layer_shape shape_;
  std::vector<unsigned> values_;
};

/// Returns the keys that it took.
std::vector<std::uint64_t> fill_until_refused(counting& filter, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::uint64_t> keys;
  EXPECT_THAT(
      [&] {
        while (keys.size() < 100 * filter.capacity() + 1000) {
          const std::uint64_t key = random();
          filter.insert(key);
          keys.push_back(key);
        }
      },
      fails_with(error_code::full, "larger capacity"));
  return keys;
}

TEST(Counting, SlicedArithmeticIsRightForEveryPairOfValues) {
  for (unsigned a = 0; a <= 16; ++a) {
    EXPECT_EQ(value_of(core::decremented(counter_at(a), 1)), a == 0 || a == 16 ? a : a - 1);
    EXPECT_EQ(value_of(core::decremented(counter_at(a), 0)), a);
    for (unsigned b = 0; b <= 16; ++b) {
      EXPECT_EQ(value_of(core::sum_of(counter_at(a), counter_at(b))), std::min(a + b, 16U));
      EXPECT_EQ(value_of(core::smaller_of(counter_at(a), counter_at(b))), std::min(a, b));
    }
  }
}

TEST(Counting, EveryKernelCountsLikePlainNumbers) {
  for (const double rate : {0.3, 0.1, 0.01, 1e-9}) {
    on_each_kernel([&] {
      counting filter(300, rate);
      model plain(filter);
      for (unsigned round = 0; round < 8; ++round) {
        // Small keys come most often, so that counters reach every value.
        auto keys = random_keys(500, round);
        for (auto& key : keys) key = (key >> 32) % (1 + key % 250);
        filter.insert(keys);
        for (const auto key : keys) plain.insert(key);
        ASSERT_EQ(counters_of(filter), plain.values());

        keys.resize(400);
        keys[200] = 1000 + round;
        const auto erased = answers_of(keys.size(), [&](auto out) { filter.erase(keys, out); });
        for (std::size_t i = 0; i < keys.size(); ++i) ASSERT_EQ(erased[i], plain.erase(keys[i]));
        ASSERT_EQ(counters_of(filter), plain.values());
      }
    });
  }
}

TEST(Counting, ErasingEverythingGivesANewFilter) {
  counting filter(5000);
  const auto keys = random_keys(5000, 1);
  filter.insert(keys);
  EXPECT_EQ(filter.erase(std::span(keys).first(4000)), 4000);
  EXPECT_EQ(count_found(filter, std::span(keys).subspan(4000)), 1000);
  for (const auto key : std::span(keys).subspan(4000)) EXPECT_TRUE(filter.erase(key));
  EXPECT_EQ(filter.to_bytes(), counting(5000).to_bytes());
}

TEST(Counting, OverflowNeverLosesAnotherKey) {
  counting filter(40, 0.5);  // So small that the keys share counters.
  const auto keys = random_keys(39, 2);
  filter.insert(keys);
  const std::vector<std::uint64_t> repeated(70'000, 7);
  filter.insert(repeated);
  EXPECT_EQ(filter.erase(repeated), repeated.size());
  EXPECT_EQ(count_found(filter, keys), keys.size());
}

TEST(Counting, ErasingAnAbsentKeyChangesNothingAndSaysSo) {
  counting filter(100, 1e-9);
  filter.insert(random_keys(100, 3));
  const auto before = filter.to_bytes();
  EXPECT_FALSE(filter.erase(5));
  EXPECT_EQ(filter.erase(random_keys(1000, 4)), 0);
  EXPECT_EQ(filter.to_bytes(), before);
}

TEST(Counting, FullItRefusesRatherThanBreakTheRate) {
  for (const double rate : {0.1, 0.01, 1e-6}) {
    for (const std::size_t capacity : {0, 1, 100, 10'000}) {
      counting filter(capacity, rate);
      const auto keys = fill_until_refused(filter, capacity);
      EXPECT_GE(keys.size(), capacity);
      EXPECT_LE(filter.estimated_error_rate(), rate);
      EXPECT_EQ(count_found(filter, keys), keys.size());

      filter.insert(keys.back());
      EXPECT_EQ(filter.erase(keys), keys.size());
      EXPECT_TRUE(filter.erase(keys.back()));
      EXPECT_EQ(filter.to_bytes(), counting(capacity, rate).to_bytes());
    }
  }
}

TEST(Counting, ARefusedBatchIsTakenBackWhole) {
  counting filter(5000);
  filter.insert(random_keys(100, 5));
  const auto before = filter.to_bytes();
  EXPECT_THAT([&] { filter.insert(random_keys(9000, 6)); }, fails_with(error_code::full));
  EXPECT_EQ(filter.to_bytes(), before);
}

TEST(Counting, TurnoverAtCapacityIsNeverRefused) {
  for (const std::size_t capacity : {1, 50, 1000}) {
    const auto keys = random_keys(30'000, capacity);
    counting filter(capacity, 0.001);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      ASSERT_TRUE(i < capacity || filter.erase(keys[i - capacity]));
      filter.insert(keys[i]);
    }
    EXPECT_EQ(count_found(filter, std::span(keys).last(capacity)), capacity);
  }
}

TEST(Counting, TheGaugeFollowsTurnoverAtTheLimit) {
  counting filter(2000);
  auto keys = fill_until_refused(filter, 7);
  for (unsigned round = 0; round < 100; ++round) {
    filter.erase(std::span(keys).subspan(5 * round, 5));
    counting measured_afresh = counting::from_bytes(filter.to_bytes());
    EXPECT_EQ(fill_until_refused(filter, 100 + round),
              fill_until_refused(measured_afresh, 100 + round));
  }
  EXPECT_LE(filter.estimated_error_rate(), 0.01);
}

TEST(Counting, StuckKeysCannotBreakTheRate) {
  counting filter(100);
  EXPECT_THAT(
      [&] {
        for (std::uint64_t key = 0; key < 1000; ++key) {
          filter.insert(std::vector(16, key));
          filter.erase(std::vector(16, key));
        }
      },
      fails_with(error_code::full));
  EXPECT_LE(filter.estimated_error_rate(), 0.01);
}

TEST(Counting, ConvertsToThePlainFilterOfItsKeysInAFifthOfTheMemory) {
  const auto keys = random_keys(3000, 8);
  counting counted(3000, 0.001, seed{5});
  counted.insert(keys);
  counted.erase(std::span(keys).first(1000));
  filter<std::uint64_t> plain(3000, 0.001, seed{5});
  plain.insert(std::span(keys).subspan(1000));
  EXPECT_EQ(counted.to_filter().to_bytes(), plain.to_bytes());
  EXPECT_EQ(counted.size_in_bytes(), 5 * plain.size_in_bytes());
}

TEST(Counting, AMappedFilterIsReadOnly) {
  const temporary_folder folder;
  counting filter(10);
  filter.insert(7);
  filter.save(folder / "f");
  auto mapped = counting::map(folder / "f");
  EXPECT_THAT([&] { mapped.insert(8); }, fails_with(error_code::read_only));
  EXPECT_THAT([&] { mapped.erase(7); }, fails_with(error_code::read_only));
  counting copy = mapped;
  EXPECT_TRUE(copy.erase(7));
  EXPECT_TRUE(mapped.to_filter().may_contain(7));
}

TEST(Counting, LyingHeadersAreRefused) {
  const auto file = counting(1000).to_bytes();
  for (const lie& change : std::initializer_list<lie>{
           [](auto& stored) { stored.arrays.pop_back(); },
           [](auto& stored) { stored.arrays[4] = stored_from(counting(1).to_bytes()).arrays[4]; },
           [](auto& stored) { std::swap(stored.arrays[1], stored.arrays[2]); },
           [](auto& stored) { stored.header.error_rate = 0; },
           [](auto& stored) { stored.header.capacity = 1ULL << 40; },
           [](auto& stored) { stored.header.state = 1ULL << 63; }}) {
    EXPECT_THAT([&] { counting::from_bytes(with_lie(file, change)); },
                fails_with(error_code::damaged));
  }
}

}  // namespace
}  // namespace maybeset::test
