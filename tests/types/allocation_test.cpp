// These limit the address space, which sanitizers and emulators do not survive.

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <numeric>

#include "maybeset/classic_filter.hpp"
#include "maybeset/concurrent_filter.hpp"
#include "maybeset/counting_filter.hpp"
#include "maybeset/window_filter.hpp"
#include "support/helpers.hpp"

namespace maybeset::test {
namespace {

constexpr std::uint64_t megabyte = 1 << 20;

/// While it lives, the process can map only so many more bytes.
class memory_allowance {
 public:
  explicit memory_allowance(std::uint64_t bytes) {
    std::uint64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &original_);
    const rlimit lowered{pages * getpagesize() + bytes, original_.rlim_max};
    setrlimit(RLIMIT_AS, &lowered);
  }
  memory_allowance(const memory_allowance&) = delete;
  memory_allowance& operator=(const memory_allowance&) = delete;
  ~memory_allowance() { setrlimit(RLIMIT_AS, &original_); }

 private:
  rlimit original_{};
};

template <class Filter>
void expect_whole_after_failed_growth(Filter filter) {
  std::uint64_t inserted = 0;
  EXPECT_THAT(
      [&] {
        const memory_allowance allowance(megabyte);
        for (; inserted < 100'000'000; ++inserted) filter.insert(inserted);
      },
      fails_with(error_code::out_of_memory));
  filter.insert(inserted);
  const Filter loaded = Filter::from_bytes(filter.to_bytes());
  std::vector<int> keys(inserted + 1);
  std::iota(keys.begin(), keys.end(), 0);
  EXPECT_EQ(count_found(loaded, keys), keys.size());
  EXPECT_LE(loaded.estimated_error_rate(), loaded.error_rate());
}

template <class Filter>
void expect_whole_after_failed_assignment() {
  const Filter large(20'000'000, 0.001, seed{1});
  Filter small(100);
  small.insert(7);
  const auto before = small.to_bytes();
  EXPECT_THAT(
      [&] {
        // Enough for some of its arrays, but not for all.
        const memory_allowance allowance(large.size_in_bytes() * 3 / 4);
        small = large;
      },
      fails_with(error_code::out_of_memory));
  EXPECT_EQ(small.to_bytes(), before);
}

TEST(SlowAllocation, AFilterThatCannotGrowKeepsItsKeysAndGoesOnLater) {
  expect_whole_after_failed_growth(concurrent_filter<int>(100'000, 1e-9));
  expect_whole_after_failed_growth(window_filter<int>::by_clock(100'000, 1e-9));
}

TEST(SlowAllocation, AFailedAssignmentChangesNothing) {
  expect_whole_after_failed_assignment<classic_filter<int>>();
  expect_whole_after_failed_assignment<concurrent_filter<int>>();
  expect_whole_after_failed_assignment<counting_filter<int>>();
  expect_whole_after_failed_assignment<window_filter<int>>();
}

}  // namespace
}  // namespace maybeset::test
