// What the classic, window, counting and concurrent filters must all do.

#include <cmath>
#include <fstream>

#include "maybeset/core/classic.hpp"
#include "maybeset/core/concurrent.hpp"
#include "maybeset/core/counting.hpp"
#include "maybeset/core/window.hpp"
#include "maybeset/open.hpp"
#include "support/helpers.hpp"
#include "types/stored.hpp"

namespace maybeset::test {
namespace {

using core::key_hasher;
using filter_pointer = std::unique_ptr<core::native_filter>;
using integers = std::span<const std::uint64_t>;

struct type_under_test {
  std::string name;
  filter_pointer (*make)(const key_hasher&, key_count, double);
  filter_pointer (*open)(core::stored_filter);
};

template <class Core>
type_under_test type_of(const std::string& name) {
  return {name,
          [](const key_hasher& hasher, key_count capacity, double rate) -> filter_pointer {
            return std::make_unique<Core>(hasher, capacity, rate);
          },
          [](core::stored_filter stored) -> filter_pointer {
            return std::make_unique<Core>(std::move(stored));
          }};
}

void PrintTo(const type_under_test& type, std::ostream* out) { *out << type.name; }

key_batch batch_of(const std::vector<std::string>& keys) {
  return key_batch::of_text(
      keys.size(), [&keys](std::size_t i) -> auto& { return keys[i]; });
}

class EveryType : public testing::TestWithParam<type_under_test> {
 protected:
  static filter_pointer make(key_count capacity, double rate, key_kind kind = key_kind::integer,
                             std::uint64_t seed = 0) {
    return GetParam().make(key_hasher(kind, seed), capacity, rate);
  }
  static filter_pointer holding(const std::vector<std::uint64_t>& keys, double rate) {
    filter_pointer filter = make(keys.size(), rate);
    filter->insert(integers(keys), {});
    return filter;
  }
  /// Asks about consecutive integers, which random members all but surely are not.
  static double false_positives(const any_filter& filter, std::uint64_t probes) {
    constexpr std::uint64_t step = 1'000'000;
    std::size_t found = 0;
    for (std::uint64_t first = 0; first < probes; first += step) {
      found +=
          count_found(filter, key_batch::of_integers(std::min(step, probes - first),
                                                     [=](std::size_t i) { return first + i; }));
    }
    return static_cast<double>(found);
  }
  static double at_most(double expected) { return expected + 4 * std::sqrt(expected); }
};

class SlowEveryType : public EveryType {};
class EveryMergeableType : public EveryType {};

TEST_P(EveryType, BatchesOfAnySizeOnAnyKernelGiveTheBytesAndAnswersOfSingleCalls) {
  auto keys = random_keys(2145, 1);  // 0 + 1 + ... + 65
  for (std::size_t i = 7; i < keys.size(); i += 7) keys[i] = keys[i - 3];
  auto probes = random_keys(3000, 2);
  std::copy_n(keys.begin(), 1000, probes.begin());

  for (const double rate : {0.3, 0.1, 0.01, 1e-6}) {
    const auto singly = make(keys.size(), rate);
    std::vector<bool> was_new;
    std::vector<bool> found;
    was_new.reserve(keys.size());
    found.reserve(probes.size());
    for (const auto key : keys) {
      was_new.push_back(singly->try_insert_one(singly->hasher().of_integer(key)));
    }
    for (const auto key : probes) {
      found.push_back(singly->may_contain_one(singly->hasher().of_integer(key)));
    }

    on_each_kernel([&] {
      const auto in_pieces = make(keys.size(), rate);
      for (std::size_t size = 0, first = 0; size <= 65; first += size++) {
        in_pieces->insert(integers(keys).subspan(first, size), {});
      }
      const auto at_once = make(keys.size(), rate);
      EXPECT_EQ(
          answers_of(keys.size(), [&](auto out) { at_once->try_insert(integers(keys), out); }),
          was_new);
      EXPECT_EQ(in_pieces->to_bytes(), singly->to_bytes());
      EXPECT_EQ(at_once->to_bytes(), singly->to_bytes());
      EXPECT_EQ(ask(*at_once, integers(probes)), found);
    });
  }
}

TEST_P(SlowEveryType, LargeBatchesOnThreadsGiveTheBytesAndAnswersOfSingleCalls) {
  const auto keys = random_keys(1'000'000, 3);
  const auto members = integers(keys).first(900'000);
  const auto singly = make(members.size(), 0.001);
  std::vector<bool> was_new;
  for (const auto key : members) {
    was_new.push_back(singly->try_insert_one(singly->hasher().of_integer(key)));
  }
  const auto threaded = make(members.size(), 0.001);
  threaded->insert(members, threads{2});
  const auto tried = make(members.size(), 0.001);
  EXPECT_EQ(answers_of(members.size(), [&](auto out) { tried->try_insert(members, out); }),
            was_new);
  EXPECT_TRUE(threaded->equals(*singly));
  EXPECT_TRUE(tried->equals(*singly));

  const auto found = ask(*threaded, integers(keys), threads{2});
  for (std::size_t i = 0; i < keys.size(); ++i) {
    ASSERT_EQ(found[i], singly->may_contain_one(singly->hasher().of_integer(keys[i])));
  }
}

TEST_P(EveryType, FindsTextWithNarrowAndWideHashes) {
  const auto keys = numbered("caf\xE9", 500);
  for (const double rate : {0.01, 1e-15}) {
    const auto filter = make(keys.size(), rate, key_kind::text);
    filter->insert(batch_of(keys).slice(0, 400), {});
    for (const auto& key : std::span(keys).subspan(400)) {
      filter->insert_one(filter->hasher().of_text(key));
    }
    const auto loaded = GetParam().open(stored_from(filter->to_bytes()));
    EXPECT_EQ(count_found(*loaded, batch_of(keys)), keys.size());
    for (const auto& key : keys)
      EXPECT_TRUE(loaded->may_contain_one(loaded->hasher().of_text(key)));
  }
  EXPECT_TRUE(make(keys.size(), 1e-15, key_kind::text)->hasher().wide());
}

TEST_P(EveryType, AtLowRatesTheWholeWideHashCounts) {
  const auto filter = make(10, 1e-12, key_kind::text);
  core::key_hash hash = filter->hasher().of_text("key");
  filter->insert_one(hash);
  hash.high = filter->hasher().of_text("another").high;
  EXPECT_FALSE(filter->may_contain_one(hash));
}

TEST_P(EveryType, AnIntegerIsItsValueAtAnyWidth) {
  const auto filter = make(10, 1e-9);
  filter->insert_one(filter->hasher().of_integer(std::int8_t{-7}));
  const std::vector<std::int64_t> same = {-7};
  const std::vector<std::uint64_t> same_bits = {-std::uint64_t{7}};
  EXPECT_EQ(count_found(*filter, std::span(same)), 1);
  EXPECT_EQ(count_found(*filter, std::span(same_bits)), 0);
}

TEST_P(EveryType, AnotherKindOfKeyIsAnErrorAndNeverANo) {
  const auto filter = make(10, 0.01);
  const auto text = numbered("key", 3);
  EXPECT_THAT([&] { ask(*filter, batch_of(text)); }, fails_with(error_code::wrong_key_kind));
  EXPECT_THAT([&] { filter->insert(batch_of(text), {}); }, fails_with(error_code::wrong_key_kind));
}

TEST_P(EveryType, TooFewAnswersAreAnError) {
  const auto filter = make(10, 0.01);
  const auto keys = random_keys(3, 1);
  EXPECT_THAT([&] { filter->try_insert(integers(keys), {}); },
              fails_with(error_code::invalid_argument));
  EXPECT_THAT([&] { filter->may_contain(integers(keys), {}, {}); },
              fails_with(error_code::invalid_argument));
}

TEST_P(EveryType, ImpossibleSizesAndRatesAreClearErrors) {
  for (const double rate : {0.0, 1e-320, 0.99, 1.0, -0.1, std::nan("")}) {
    EXPECT_THAT([&] { make(3, rate); }, fails_with(error_code::invalid_argument, "rate"));
  }
  for (const double keys : {1e18, -1.0}) {
    EXPECT_THAT([&] { make(keys, 0.01); }, fails_with(error_code::invalid_argument, "keys"));
  }
  const auto keys = random_keys(3, 1);
  for (const double rate : {max_error_rate, min_error_rate}) {
    EXPECT_EQ(count_found(*holding(keys, rate), integers(keys)), keys.size());
  }
}

TEST_P(SlowEveryType, RateFollowsThePromise) {
  const auto keys = random_keys(50'000, 4);
  for (const double rate : {0.5, 0.1, 1e-2, 1e-3, 1e-4, 1e-5}) {
    const auto filter = holding(keys, rate);
    const double probes = 100 / rate + 1e5;
    EXPECT_LE(false_positives(*filter, static_cast<std::uint64_t>(probes)), at_most(probes * rate));
    EXPECT_LE(filter->info().estimated_error_rate, rate);
    EXPECT_NEAR(filter->info().estimated_count, 50'000, 1500);
  }
}

TEST_P(SlowEveryType, TinyFiltersHoldTheRate) {
  for (const std::size_t count : {1, 2, 5, 20, 100}) {
    double found = 0;
    double reported = 0;
    for (unsigned set = 0; set < 200; ++set) {
      const auto filter = holding(random_keys(count, set), 1e-6);
      found += false_positives(*filter, 25'000);
      reported += filter->info().estimated_error_rate / 200;
    }
    EXPECT_LE(found, at_most(5)) << count << " keys";
    EXPECT_LE(reported, 1e-6) << count << " keys";
  }
}

TEST_P(SlowEveryType, PatternedKeysGetTheRateOfRandomOnes) {
  constexpr std::size_t count = 100'000;
  const auto expect_rate = [](const key_batch& members, const key_batch& others) {
    const auto filter = make(members.size(), 0.01, members.kind());
    filter->insert(members, {});
    EXPECT_EQ(count_found(*filter, members), members.size());
    EXPECT_LE(count_found(*filter, others), at_most(0.01 * static_cast<double>(others.size())));
  };
  for (const unsigned shift : {0, 16, 32, 44}) {
    expect_rate(
        key_batch::of_integers(count, [=](std::uint64_t i) { return 2 * i << shift; }),
        key_batch::of_integers(count, [=](std::uint64_t i) { return (2 * i + 1) << shift; }));
  }
  for (const std::string& prefix : {std::string("key"), std::string(1024, 'x')}) {
    const auto keys = numbered(prefix, 40'000);
    expect_rate(batch_of(keys).slice(0, 20'000), batch_of(keys).slice(20'000, 20'000));
  }
}

TEST_P(EveryType, DuplicatesTakeNoRoom) {
  const auto keys = random_keys(100, 5);
  const auto filter = holding(keys, 0.01);
  const std::uint64_t size = filter->size_in_bytes();
  for (int round = 0; round < 1000; ++round) filter->insert(integers(keys), {});
  EXPECT_EQ(filter->size_in_bytes(), size);
  EXPECT_LE(filter->info().estimated_error_rate, 0.01);
}

TEST_P(EveryType, GoesOnAfterLoadingAsIfNeverSaved) {
  const auto keys = random_keys(1000, 6);
  const auto whole = holding(keys, 0.001);
  const auto half = make(keys.size(), 0.001);
  half->insert(integers(keys).first(500), {});
  const auto loaded = GetParam().open(stored_from(half->to_bytes()));
  EXPECT_TRUE(loaded->equals(*half));
  EXPECT_FALSE(loaded->equals(*whole));
  loaded->insert(integers(keys).subspan(500), {});
  EXPECT_EQ(loaded->to_bytes(), whole->to_bytes());
}

TEST_P(EveryType, ACloneIsIndependentAndClearingGivesANewFilter) {
  const auto keys = random_keys(300, 7);
  const auto filter = holding(keys, 0.01);
  const auto copy = filter->clone();
  filter->clear();
  EXPECT_EQ(filter->to_bytes(), make(keys.size(), 0.01)->to_bytes());
  EXPECT_EQ(count_found(*copy, integers(keys)), keys.size());
}

TEST_P(EveryType, ADamagedMappedFileNeverGivesAWrongNo) {
  const temporary_folder folder;
  const auto keys = random_keys(20'000, 8);
  auto file = holding(keys, 1e-9)->to_bytes();
  for (std::size_t page = 1; page < file.size() / 4096 - 1; page += 5) {
    std::fill_n(&file[page * 4096], 4096, std::byte{0});
  }
  std::ofstream(folder / "f").write(reinterpret_cast<const char*>(file.data()), std::ssize(file));
  const auto open = [&] {
    return GetParam().open(core::read_stored(read_file(folder / "f"), core::open_mode::map, "f"));
  };
  EXPECT_THAT([&] { ask(*open(), integers(keys)); }, fails_with(error_code::damaged));
  EXPECT_THAT(
      [&] {
        const auto mapped = open();
        for (const auto& key : keys) ASSERT_EQ(count_found(*mapped, integers(&key, 1)), 1);
      },
      fails_with(error_code::damaged));
}

TEST_P(SlowEveryType, EveryFlippedBitAndEveryCutIsRefused) {
  auto file = holding(random_keys(5, 12), 0.01)->to_bytes();
  ASSERT_EQ(filter_from_bytes(file)->to_bytes(), file);
  for (std::size_t bit = 0; bit < 8 * file.size(); ++bit) {
    file[bit / 8] ^= std::byte{1} << (bit % 8);
    ASSERT_THROW(GetParam().open(stored_from(file)), error) << bit;
    file[bit / 8] ^= std::byte{1} << (bit % 8);
  }
  while (!file.empty()) {
    file.pop_back();
    ASSERT_THROW(GetParam().open(stored_from(file)), error) << file.size();
  }
}

TEST_P(EveryType, AFileOfAnotherTypeIsRefused) {
  const auto file = with_lie(make(10, 0.01)->to_bytes(),
                             [](auto& stored) { stored.header.type = core::filter_type::fixed; });
  EXPECT_THROW(GetParam().open(stored_from(file)), error);
}

TEST_P(EveryMergeableType, AUnionEqualsOneFilterOfAllTheKeys) {
  const auto keys = random_keys(2000, 9);
  const auto left = make(keys.size(), 0.01);
  const auto right = make(keys.size(), 0.01);
  left->insert(integers(keys).first(1200), {});
  right->insert(integers(keys).subspan(1200), {});
  left->merge(*right);
  EXPECT_EQ(left->to_bytes(), holding(keys, 0.01)->to_bytes());
  left->intersect(*right);
  EXPECT_TRUE(left->equals(*right));
}

TEST_P(EveryMergeableType, UnlikeOrOverfullMergesAreRefusedAndChangeNothing) {
  const auto filter = holding(random_keys(2000, 10), 0.01);
  const auto before = filter->to_bytes();
  for (const auto& other : {make(3000, 0.01), make(2000, 0.02), make(2000, 0.01, key_kind::text),
                            make(2000, 0.01, key_kind::integer, 1)}) {
    EXPECT_THROW(filter->merge(*other), error);
    EXPECT_THROW(filter->intersect(*other), error);
    EXPECT_FALSE(filter->equals(*other));
  }
  EXPECT_THAT([&] { filter->merge(*holding(random_keys(2000, 11), 0.01)); },
              fails_with(error_code::full, "capacity"));
  EXPECT_EQ(filter->to_bytes(), before);
}

std::vector<type_under_test> mergeable_types() {
  return {type_of<core::classic>("classic"), type_of<core::counting>("counting"),
          type_of<core::concurrent>("concurrent")};
}

std::vector<type_under_test> all_types() {
  auto types = mergeable_types();
  types.push_back(type_of<core::window>("window"));
  return types;
}

INSTANTIATE_TEST_SUITE_P(, EveryType, testing::ValuesIn(all_types()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, SlowEveryType, testing::ValuesIn(all_types()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, EveryMergeableType, testing::ValuesIn(mergeable_types()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace maybeset::test
