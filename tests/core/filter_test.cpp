#include "maybeset/filter.hpp"

#include <cmath>
#include <deque>
#include <limits>

#include "maybeset/fixed_filter.hpp"
#include "support/helpers.hpp"

namespace maybeset::test {
namespace {

using integers = filter<std::uint64_t>;

integers filled(integers empty, const std::vector<std::uint64_t>& keys) {
  empty.insert(keys);
  return empty;
}

TEST(Filter, FindsWhatWasInsertedAndTellsWhatIsNew) {
  filter<std::string> seen(1000, 1e-6);
  seen.insert("apple");
  EXPECT_TRUE(seen.may_contain("apple"));
  EXPECT_FALSE(seen.may_contain("Apple"));
  EXPECT_TRUE(seen.try_insert(""));
  EXPECT_FALSE(seen.try_insert(""));
  EXPECT_FALSE(seen.may_contain(std::string("apple\0", 6)));
  seen.clear();
  EXPECT_EQ(seen, filter<std::string>(1000, 1e-6));
}

TEST(Filter, TakesAnyRandomAccessRange) {
  const std::vector<std::string> keys = numbered("k", 100);
  filter<std::string> from_strings(100);
  filter<std::string> from_views(100);
  filter<std::string> from_deque(100);
  from_strings.insert(keys);
  from_views.insert(std::vector<std::string_view>(keys.begin(), keys.end()));
  from_deque.insert(std::deque<std::string>(keys.begin(), keys.end()));
  EXPECT_EQ(count_found(from_strings, keys), 100);
  EXPECT_TRUE(from_strings == from_views && from_strings == from_deque);
}

TEST(Filter, AnIntegerIsItsValueWhateverItsWidth) {
  filter<std::int8_t> narrow(100, 1e-9);
  narrow.insert(std::vector<std::int8_t>{-7, -1, 100});
  const auto wide = filter<std::int64_t>::from_bytes(narrow.to_bytes());
  EXPECT_TRUE(wide.may_contain(-7));
  EXPECT_THAT(ask(wide, std::vector<std::int64_t>{-7, 249, -1, 100}),
              testing::ElementsAre(true, false, true, true));
  EXPECT_FALSE(wide.may_contain(std::numeric_limits<std::uint64_t>::max()));
  EXPECT_THAT(ask(wide, std::vector<std::uint64_t>{~0ULL, 100}), testing::ElementsAre(false, true));
}

TEST(Filter, FoldsAsciiLettersOnlyWhenAsked) {
  filter<std::string, ignoring_case> digests(100, 1e-9);
  digests.insert(std::vector<std::string>{"AB12", "\xc3\x89", "@[", std::string(1000, 'Q')});
  EXPECT_TRUE(digests.may_contain("aB12") && digests.may_contain(std::string(1000, 'q')));
  EXPECT_FALSE(digests.may_contain("\xc3\xa9") || digests.may_contain("`{"));
}

struct point {
  std::uint32_t x, y;
};
struct point_hash {
  static constexpr std::string_view name = "point-v1";
  std::uint64_t operator()(const point& at) const { return std::uint64_t{at.x} << 32 | at.y; }
};
struct renamed_hash : point_hash {
  static constexpr std::string_view name = "point-v2";
};

TEST(Filter, RefusesToOpenAsAnotherKindOfKey) {
  filter<point, point_hash> points(100, 1e-9);
  points.insert(std::vector<point>{{1, 2}});
  const auto bytes = points.to_bytes();
  EXPECT_TRUE(decltype(points)::from_bytes(bytes).may_contain({1, 2}));
  EXPECT_FALSE(points.may_contain({2, 1}));
  using renamed = filter<point, renamed_hash>;
  EXPECT_THAT([&] { renamed::from_bytes(bytes); },
              fails_with(error_code::wrong_key_kind, "point-v1"));
  EXPECT_THAT([&] { integers::from_bytes(bytes); }, fails_with(error_code::wrong_key_kind));
  const auto folded = filter<std::string, ignoring_case>(1).to_bytes();
  EXPECT_THAT([&] { filter<std::string>::from_bytes(folded); },
              fails_with(error_code::wrong_key_kind));
}

TEST(Filter, EstimatesItsCountAndRateFromTheBits) {
  for (const double rate : {0.1, 0.01, 1e-6}) {
    for (const std::size_t count : {5'000, 40'000}) {
      const integers some = filled(integers(10'000, rate), random_keys(count, 1));
      EXPECT_NEAR(some.estimated_count(), count, count * 0.03);
      const double expected = some.estimated_error_rate() * 50'000;
      EXPECT_NEAR(count_found(some, random_keys(50'000, 2)), expected, 4 * std::sqrt(expected) + 1);
    }
  }
  EXPECT_EQ(integers(10).estimated_count(), 0);
}

TEST(Growth, EveryPathGivesTheSameBytesAndAnswers) {
  for (const std::size_t capacity : {0, 1, 300, 12'000}) {
    // Many repeats at first, so that room is spent without filling anything.
    std::vector<std::uint64_t> keys = random_keys(capacity * 3 + 3000, capacity);
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] %= i < capacity ? 10 : i * 2 + 1;
    integers single(capacity);
    std::vector<bool> is_new;
    is_new.reserve(keys.size());
    for (const std::uint64_t key : keys) is_new.push_back(single.try_insert(key));
    EXPECT_GT(single.capacity(), capacity);
    EXPECT_EQ(count_found(single, keys), keys.size());

    integers tried(capacity);
    EXPECT_EQ(answers_of(keys.size(), [&](auto out) { tried.try_insert(keys, out); }), is_new);
    integers in_pieces(capacity);
    for (std::size_t first = 0, size = 0; first < keys.size(); first += size) {
      size = std::min((size + 1) % 66, keys.size() - first);
      size == 1 ? in_pieces.insert(keys[first])
                : in_pieces.insert(std::span(keys).subspan(first, size));
    }
    EXPECT_TRUE(single == tried && single == in_pieces &&
                single == filled(integers(capacity), keys));
  }
}

TEST(Growth, DuplicatesCauseNone) {
  for (const std::size_t count : {100, 1000, 5000}) {
    const std::vector<std::uint64_t> keys = random_keys(count, 3);
    integers some = filled(integers(1000), keys);
    const integers before = some;
    for (int round = 0; round < 20; ++round) some.insert(keys);
    EXPECT_EQ(some, before);
  }
}

TEST(Growth, StartsGently) {
  const integers just_over = filled(integers(20'000), random_keys(21'500, 4));
  EXPECT_GT(just_over.capacity(), 20'000);
  EXPECT_LT(just_over.size_in_bytes(), integers(20'000).size_in_bytes() * 1.6);
}

TEST(Growth, WaitsForTheCapacityEvenAfterReloading) {
  for (std::uint64_t trial = 0; trial < 60; ++trial) {
    const std::size_t capacity = 1 + trial * trial;
    const std::vector<std::uint64_t> keys = random_keys(capacity, trial);
    integers some(capacity, trial % 2 == 0 ? 0.01 : 1e-6);
    some.insert(std::span(keys).first(capacity - 1));
    some = integers::from_bytes(some.to_bytes());
    some.insert(keys.back());
    EXPECT_EQ(some.capacity(), capacity);
  }
}

TEST(Merging, AUnionEqualsOneFilterOfAllTheKeys) {
  const std::vector<std::uint64_t> keys = random_keys(2000, 5);
  integers first = filled(integers(2000), {keys.begin(), keys.begin() + 1200});
  const integers second = filled(integers(2000), {keys.begin() + 800, keys.end()});
  integers both = first;
  both &= second;
  EXPECT_EQ(count_found(both, std::span(keys).subspan(800, 400)), 400);
  EXPECT_LT(count_found(both, keys), 430);
  first |= second;
  EXPECT_EQ(first, filled(integers(2000), keys));
  first.insert(random_keys(2000, 6));  // The merged keys have used up its room.
  EXPECT_LE(first.estimated_error_rate(), 0.01);
}

TEST(Merging, RefusesWhatItCannotPromiseAndChangesNothing) {
  const integers original = filled(integers(1000), random_keys(1000, 7));
  integers target = original;
  const integers grown = filled(integers(1000), random_keys(3000, 8));
  for (const auto& [unlike, cause] : {std::pair{integers(999), "capacity (1000 and 999)"},
                                      {integers(1000, 0.02), "error rate (0.01 and 0.02)"},
                                      {integers(1000, 0.01, seed{1}), "seed"},
                                      {grown, "grown"}}) {
    const integers& other = unlike;
    EXPECT_THAT([&] { target |= other; }, fails_with(error_code::mismatch, cause));
    EXPECT_THAT([&] { target &= other; }, fails_with(error_code::mismatch, "total number of keys"));
  }
  EXPECT_THAT([&] { target |= filled(integers(1000), random_keys(1000, 9)); },
              fails_with(error_code::full, "total number of keys"));
  core::growing untyped = target.untyped();
  EXPECT_THAT([&] { untyped.merge(filter<std::string>(1000).untyped()); },
              fails_with(error_code::mismatch, "kind of key"));
  EXPECT_EQ(target, original);
}

TEST(FixedFilter, ReportsItsTrueRateWhenOverfull) {
  fixed_filter<std::uint64_t> some(1000);
  const std::uint64_t size = some.size_in_bytes();
  const std::vector<std::uint64_t> keys = random_keys(3000, 10);
  some.insert(keys);
  EXPECT_EQ(some.size_in_bytes(), size);
  EXPECT_EQ(count_found(some, keys), keys.size());
  EXPECT_GT(some.estimated_error_rate(), 0.1);
  EXPECT_NEAR(count_found(some, random_keys(20'000, 11)) / 20'000.0, some.estimated_error_rate(),
              0.015);
}

TEST(FixedFilter, WorksInTheCallersBuffer) {
  using fixed = fixed_filter<std::uint64_t>;
  const std::vector<std::uint64_t> keys = random_keys(500, 12);
  for (const double rate : {0.1, 1e-6}) {
    std::vector<std::uint64_t> storage(fixed::size_for(500, rate) / 8 + 2);
    const std::span<std::byte> buffer = std::as_writable_bytes(std::span(storage)).subspan(8);
    fixed writer = fixed::over(buffer, rate);
    EXPECT_GE(writer.capacity(), 500);
    writer.insert(keys);
    EXPECT_EQ(storage.front() | storage.back(), 0);

    fixed reader = fixed::view(buffer, rate);
    EXPECT_EQ(count_found(reader, keys), keys.size());
    EXPECT_TRUE(reader.may_contain(keys[0]));
    EXPECT_THAT([&] { reader.insert(1); }, fails_with(error_code::read_only));
    EXPECT_THAT([&] { fixed::over(buffer.subspan(1), rate); },
                fails_with(error_code::invalid_argument, "aligned"));
    EXPECT_THAT([&] { fixed::over(buffer.first(8), rate); },
                fails_with(error_code::invalid_argument, "bytes"));
    EXPECT_EQ(fixed::of_size(buffer.size(), rate).size_in_bytes(), writer.size_in_bytes());
  }
}

template <class Filter>
constexpr bool assumes_a_buffers_rate = requires(std::span<std::byte> buffer) {
  Filter::over(buffer);
}
|| requires(std::span<std::byte> buffer) { Filter::view(buffer); };

TEST(FixedFilter, NeverAssumesTheRateOfABuffer) {
  EXPECT_FALSE(assumes_a_buffers_rate<fixed_filter<int>>);
}

TEST(FixedFilter, LeavesABufferOnlyByAnExplicitCopy) {
  using fixed = fixed_filter<int>;
  std::vector<std::byte> buffer(fixed::size_for(100, 1e-6));
  auto made = fixed::over(buffer, 1e-6);
  const auto reader = fixed::view(buffer, 1e-6);
  EXPECT_FALSE(std::is_copy_constructible_v<decltype(made)> ||
               std::is_copy_assignable_v<decltype(made)>);

  fixed moved = std::move(made);
  fixed own = moved.copy();
  moved.insert(1);
  own.insert(2);
  EXPECT_TRUE(reader.may_contain(1) && !reader.may_contain(2));
  EXPECT_TRUE(fixed(own) == own);

  const auto refused = fails_with(error_code::invalid_argument, "call copy()");
  EXPECT_THAT([&] { return fixed(moved); }, refused);
  EXPECT_THAT([&] { own = moved; }, refused);
  EXPECT_THAT([&] { moved = own; }, refused);
  EXPECT_FALSE((std::is_constructible_v<fixed, decltype(reader)&>));
  EXPECT_TRUE(own.may_contain(2));
}

TEST(FixedFilter, LaysOutACallersBufferAsItAlwaysHas) {
  struct layout {
    double rate;
    unsigned sections;
    unsigned block_words;
    bool wide;
  };
  std::vector<std::uint64_t> buffer(960);
  // Each pair stands on both sides of a threshold.
  for (const layout& pinned : {layout{0.02302, 1, 4, false},
                               {0.02301, 1, 8, false},
                               {9.373e-4, 1, 8, false},
                               {9.372e-4, 2, 8, false},
                               {9.373e-7, 2, 8, false},
                               {9.372e-7, 3, 8, false},
                               {7.451e-7, 3, 8, false},
                               {7.450e-7, 3, 8, true},
                               {9.373e-10, 3, 8, true},
                               {9.372e-10, 4, 8, true},
                               {9.373e-13, 4, 8, true},
                               {9.372e-13, 5, 8, true}}) {
    const auto some =
        fixed_filter<std::string>::view(std::as_bytes(std::span(buffer)), pinned.rate);
    const core::layer_shape shape{960U / pinned.sections / pinned.block_words, pinned.sections,
                                  pinned.block_words};
    EXPECT_EQ(some.untyped().bits().shape(), shape) << pinned.rate;
    EXPECT_EQ(some.untyped().hasher().wide(), pinned.wide) << pinned.rate;
  }
}

TEST(Filter, LosesNothingByBeingMoved) {
  const integers grown = filled(integers(10), random_keys(1000, 13));
  std::vector<integers> places{grown, integers(1)};
  integers& same = places.front();
  places[0] = std::move(same);
  places[1] = std::move(places[0]);
  EXPECT_EQ(places[1], grown);
  EXPECT_THAT([&] { places[0].to_bytes(); }, fails_with(error_code::invalid_argument, "moved"));
}

TEST(Messages, ShowUsersTextWithoutActingOnIt) {
  EXPECT_EQ(printable("caf\xc3\xa9 \x1b[2J\n\xc2\x9b\xff\xe2\x82"),
            "caf\xc3\xa9 \\x1b[2J\\x0a\\xc2\\x9b\\xff\\xe2\\x82");
}

}  // namespace
}  // namespace maybeset::test
