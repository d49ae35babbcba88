// The third promise: a saved filter is whole or refused.

#include <fstream>

#include "maybeset/filter.hpp"
#include "maybeset/fixed_filter.hpp"
#include "support/helpers.hpp"
#include "types/stored.hpp"

namespace maybeset::test {
namespace {

using integers = filter<std::uint64_t>;

class File : public testing::Test {
 protected:
  static integers with_keys(std::size_t capacity, std::size_t count) {
    integers some(capacity, 0.01, seed{7});
    some.insert(random_keys(count, 1));
    return some;
  }
  void write(std::span<const std::byte> bytes) const {
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  }

  temporary_folder folder;
  std::filesystem::path path = folder / "keys.maybe";
};

TEST_F(File, ComesBackEqualByEveryRoute) {
  for (const std::size_t count : {0, 100, 3000}) {
    const integers original = with_keys(100, count);
    original.save(path);
    EXPECT_EQ(integers::load(path), original);
    EXPECT_EQ(integers::map(path), original);
    EXPECT_EQ(count_found(integers::map(path), random_keys(count, 1)), count);
    EXPECT_TRUE(integers::from_bytes(original.to_bytes()).to_bytes() == original.to_bytes());
  }
}

TEST_F(File, AMappedFilterIsReadOnlyAndItsCopyIsNot) {
  with_keys(100, 50).save(path);
  integers mapped = integers::map(path);
  const auto refused = fails_with(error_code::read_only);
  EXPECT_THAT([&] { mapped.insert(1); }, refused);
  EXPECT_THAT([&] { mapped.insert(random_keys(100, 2)); }, refused);
  EXPECT_THAT([&] { mapped |= with_keys(100, 1); }, refused);
  EXPECT_THAT([&] { mapped.clear(); }, refused);
  integers copy = mapped;
  EXPECT_TRUE(copy.try_insert(1));
}

TEST_F(File, AnUpdateThatThrowsChangesNothing) {
  with_keys(100, 50).save(path);
  integers::update(path, [](integers& some) { some.insert(1); });
  const auto failing = [](integers& some) {
    some.clear();
    throw std::runtime_error("stop");
  };
  EXPECT_THROW(integers::update(path, failing), std::runtime_error);
  EXPECT_TRUE(integers::load(path).may_contain(1));
}

TEST_F(File, EveryFlippedBitAndEveryCutIsRefused) {
  // At this rate an array ends in padding.
  integers small(1, 0.3);
  small.insert(random_keys(90, 1));
  const std::vector<std::byte> whole = small.to_bytes();
  const auto is_refused = [](std::span<const std::byte> bytes) {
    try {
      integers::from_bytes(bytes);
    } catch (const error& failure) {
      return failure.code() == error_code::damaged;
    }
    return false;
  };
  for (std::size_t bit = 0; bit < whole.size() * 8; ++bit) {
    std::vector<std::byte> flipped = whole;
    flipped[bit / 8] ^= std::byte{1} << bit % 8;
    ASSERT_TRUE(is_refused(flipped)) << bit;
  }
  for (auto end = whole.begin(); end != whole.end(); ++end)
    ASSERT_TRUE(is_refused(std::vector(whole.begin(), end)));
  std::vector<std::byte> longer = whole;
  longer.emplace_back();
  EXPECT_TRUE(is_refused(longer));
}

TEST_F(File, AZeroedPageNeverGivesAWrongNo) {
  const std::vector<std::uint64_t> keys = random_keys(3000, 1);
  std::vector<std::byte> bytes = with_keys(400'000, keys.size()).to_bytes();
  std::fill_n(bytes.begin() + 200'000, 4096, std::byte{});
  write(bytes);
  const auto refused = fails_with(error_code::damaged, "keys.maybe");
  EXPECT_THAT([&] { integers::load(path); }, refused);

  const integers mapped = integers::map(path);
  std::size_t answered = 0;
  for (const std::uint64_t key : keys) {
    try {
      ASSERT_TRUE(key % 2 == 0 ? mapped.may_contain(key) : ask(mapped, std::vector{key})[0]);
      ++answered;
    } catch (const error& failure) {
      ASSERT_EQ(failure.code(), error_code::damaged);
    }
  }
  // Only the keys of the one damaged chunk, out of eight, are refused.
  EXPECT_NEAR(answered, 2620, 100);
  EXPECT_THAT([&] { ask(mapped, keys); }, refused);
  EXPECT_THAT([&] { mapped.to_bytes(); }, refused);
  EXPECT_THAT([&] { mapped.estimated_count(); }, refused);
}

TEST_F(File, AHeaderThatClaimsATerabyteIsRefusedAtOnce) {
  const auto lying = with_lie(with_keys(10, 5).to_bytes(),
                              [](auto& stored) { stored.arrays[0].header.blocks = 1ULL << 34; });
  EXPECT_THAT([&] { integers::from_bytes(lying); }, fails_with(error_code::damaged, "calls for"));
}

TEST_F(File, FieldsThatContradictEachOtherAreRefused) {
  const std::vector<std::byte> whole = with_keys(10, 5).to_bytes();
  for (const lie& change : std::vector<lie>{
           [](auto& stored) { stored.header.capacity = 1ULL << 40; },
           [](auto& stored) { stored.header.error_rate = 0; },
           [](auto& stored) { stored.header.error_rate = 0.9; },
           [](auto& stored) { stored.header.state = 1; },
           [](auto& stored) {
             stored.arrays[0].header = {8, 1, 64, 0};
           },
           [](auto& stored) { stored.arrays[0].header.sections = 0; },
       }) {
    EXPECT_THAT([&] { integers::from_bytes(with_lie(whole, change)); },
                fails_with(error_code::damaged));
  }
}

TEST_F(File, ASoundFileThatIsNotUnderstoodNeedsANewerRelease) {
  const std::vector<std::byte> whole = with_keys(10, 5).to_bytes();
  for (const lie& change : std::vector<lie>{
           [](auto& stored) { stored.header.type = core::filter_type{9}; },
           [](auto& stored) { stored.header.hasher = core::key_hasher(key_kind{9}); },
           [](auto& stored) { stored.header.error_rate = 1e-20; },
           [](auto& stored) { stored.arrays[0].header.tag = 7; },
       }) {
    EXPECT_THAT([&] { integers::from_bytes(with_lie(whole, change)); },
                fails_with(error_code::damaged, "needs a newer release"));
  }
}

TEST_F(File, SaysWhatItIsWhenItIsSomethingElse) {
  std::vector<std::byte> bytes = with_keys(10, 5).to_bytes();
  EXPECT_THAT([&] { fixed_filter<std::uint64_t>::from_bytes(bytes); },
              fails_with(error_code::mismatch, "open it as a filter"));
  bytes[8] = std::byte{2};
  EXPECT_THAT([&] { integers::from_bytes(bytes); },
              fails_with(error_code::damaged, "newer release"));
  write(std::as_bytes(std::span("apple\npear\n")));
  EXPECT_THAT([&] { integers::load(path); },
              fails_with(error_code::damaged, "not a maybeset filter"));
}

}  // namespace
}  // namespace maybeset::test
