// CI runs every suite named Concurrent* under ThreadSanitizer.

#include <atomic>
#include <thread>

#include "maybeset/concurrent_filter.hpp"
#include "maybeset/filter.hpp"
#include "support/helpers.hpp"

namespace maybeset::test {
namespace {

using concurrent = concurrent_filter<std::uint64_t>;

void on_threads(unsigned count, const std::function<void(unsigned)>& work) {
  std::vector<std::jthread> workers;
  workers.reserve(count);
  for (unsigned i = 0; i < count; ++i) workers.emplace_back(work, i);
}

TEST(Concurrent, ExactlyOneThreadIsToldThatAKeyIsNew) {
  const auto keys = random_keys(10'000, 1);
  for (const std::size_t capacity : {10'000, 10}) {
    concurrent filter(capacity, 1e-9);
    std::vector<std::atomic<int>> winners(keys.size());
    // Each thread takes the key that the others are working on, so that they do collide.
    std::atomic<std::size_t> turn = 0;
    on_threads(8, [&](unsigned thread) {
      for (std::size_t first = 0; (first = turn++ / 8 * 10) < keys.size();) {
        const auto ten = std::span(keys).subspan(first, 10);
        if (thread % 2 == 0) {
          for (std::size_t i = 0; i < 10; ++i) winners[first + i] += filter.try_insert(ten[i]);
        } else {
          const auto is_new = answers_of(10, [&](auto out) { filter.try_insert(ten, out); });
          for (std::size_t i = 0; i < 10; ++i) winners[first + i] += is_new[i];
        }
      }
    });
    EXPECT_EQ(std::count(winners.begin(), winners.end(), 1), keys.size());
    EXPECT_EQ(count_found(filter, keys), keys.size());
  }
}

TEST(Concurrent, ReadersAndSavesSeeEveryFinishedInsertWhileItGrows) {
  const auto keys = random_keys(20'000, 2);
  concurrent shared(20);
  std::atomic<std::size_t> inserted = 0;
  on_threads(4, [&](unsigned thread) {
    if (thread == 0) {
      for (const auto key : keys) {
        shared.insert(key);
        ++inserted;
      }
    } else if (thread == 1) {
      shared.insert(random_keys(20'000, 3));
    }
    for (std::size_t count = 0; count < keys.size(); std::this_thread::yield()) {
      count = inserted;
      const auto done = std::span(keys).first(count);
      if (thread == 2) {
        ASSERT_EQ(count_found(filter<std::uint64_t>::from_bytes(shared.to_bytes()), done), count);
        ASSERT_LE(shared.estimated_error_rate(), 0.01);
        ASSERT_GE(shared.capacity(), 20);
      } else {
        ASSERT_EQ(count_found(shared, done), count);
      }
    }
  });
}

TEST(Concurrent, KeepsTheRateAtAThousandTimesItsCapacity) {
  concurrent filter(20, 0.01);
  on_threads(4, [&](unsigned thread) {
    for (unsigned step = 0; step < 10; ++step) {
      filter.insert(random_keys(500, 100 * thread + step));
      ASSERT_LE(filter.estimated_error_rate(), 0.01);
    }
  });
  EXPECT_LE(count_found(filter, random_keys(20'000, 999)), 250);

  const auto before = filter.to_bytes();
  on_threads(4, [&](unsigned thread) { filter.insert(random_keys(500, 100 * thread)); });
  EXPECT_EQ(filter.to_bytes(), before);
}

TEST(Concurrent, WithinItsCapacityItIsTheFileOfAPlainFilter) {
  const auto keys = random_keys(40'000, 4);
  concurrent shared(keys.size());
  on_threads(40, [&](unsigned i) { shared.insert(std::span(keys).subspan(1000 * i, 1000)); });
  filter<std::uint64_t> plain(keys.size());
  plain.insert(keys);
  EXPECT_EQ(shared.to_bytes(), plain.to_bytes());
}

TEST(Concurrent, TakesOverAGrownFilterButDoesNotCombineIt) {
  const auto keys = random_keys(6000, 5);
  filter<std::uint64_t> plain(100);
  plain.insert(std::span(keys).first(1000));
  auto shared = concurrent::from_bytes(plain.to_bytes());
  EXPECT_EQ(shared.capacity(), plain.capacity());
  shared.insert(std::span(keys).subspan(1000));
  EXPECT_THAT([&] { shared &= concurrent(100); }, fails_with(error_code::mismatch, "grown"));
  EXPECT_EQ(count_found(shared, keys), keys.size());
  EXPECT_LE(shared.estimated_error_rate(), 0.01);
}

}  // namespace
}  // namespace maybeset::test
