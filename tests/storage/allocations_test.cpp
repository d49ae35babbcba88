// The linker routes the library's allocations through here, and each large one is failed in turn.
// Mappings of files come this way too.

#include <sys/mman.h>

#include <atomic>
#include <functional>
#include <new>

#include "maybeset/classic_filter.hpp"
#include "maybeset/concurrent_filter.hpp"
#include "maybeset/counting_filter.hpp"
#include "maybeset/filter.hpp"
#include "maybeset/fixed_filter.hpp"
#include "maybeset/open.hpp"
#include "maybeset/window_filter.hpp"
#include "storage/support.hpp"

namespace {

/// Counts down the large allocations. The one that takes it from 1 to 0 fails.
std::atomic<long> countdown = 0;

/// As on a file system that maps nothing.
bool refuses_files = false;

bool refuses(std::size_t size) {
  if (size < 2048 || countdown-- != 1) return false;
  errno = ENOMEM;
  return true;
}

}  // namespace

extern "C" {
void* __real_mmap(void*, std::size_t, int, int, int, off_t);
void* __real_calloc(std::size_t, std::size_t);
void* __real__Znwm(std::size_t);  // operator new
void* __real__Znam(std::size_t);  // operator new[]

void* __wrap_mmap(void* at, std::size_t size, int access, int flags, int file, off_t offset) {
  if (refuses_files && file >= 0) {
    errno = ENODEV;
    return MAP_FAILED;
  }
  return refuses(size) ? MAP_FAILED : __real_mmap(at, size, access, flags, file, offset);
}
void* __wrap_calloc(std::size_t count, std::size_t size) {
  return refuses(count * size) ? nullptr : __real_calloc(count, size);
}
void* __wrap__Znwm(std::size_t size) {
  return refuses(size) ? throw std::bad_alloc() : __real__Znwm(size);
}
void* __wrap__Znam(std::size_t size) {
  return refuses(size) ? throw std::bad_alloc() : __real__Znam(size);
}
}

namespace maybeset::test {
namespace {

using key = std::uint64_t;
using step = std::function<void()>;

/// Runs `action` once for each large allocation that it makes, and returns how often it failed.
int fail_each_allocation(const step& prepare, const step& action, const step& after_failure) {
  int failures = 0;
  for (long victim = 1;; ++victim) {
    SCOPED_TRACE("allocation " + std::to_string(victim));
    prepare();
    bool failed = true;
    countdown = victim;
    try {
      action();
      failed = false;
    } catch (const error& failure) {
      EXPECT_EQ(failure.code(), error_code::out_of_memory) << failure.what();
    } catch (const std::bad_alloc&) {
    }
    if (countdown.exchange(0) > 0) return failures;
    if (failed) {
      ++failures;
      after_failure();
    }
  }
}

constexpr std::size_t capacity = 5000;

template <class Filter>
struct OutOfMemory : testing::Test {
  OutOfMemory() { original.insert(old_keys); }

  const std::vector<key> old_keys = random_keys(1000, 1);
  Filter original{capacity, 1e-3};
};

using every_type = testing::Types<filter<key>, fixed_filter<key>, classic_filter<key>,
                                  concurrent_filter<key>, counting_filter<key>, window_filter<key>>;
TYPED_TEST_SUITE(OutOfMemory, every_type);

TYPED_TEST(OutOfMemory, AFailedAssignmentLeavesTheTargetAsItWas) {
  // Large enough for mapped pages, where the original has ordinary memory.
  const TypeParam large(3'000'000, 1e-3);
  TypeParam target = this->original;
  const int failures = fail_each_allocation([] {}, [&] { target = large; },
                                            [&] { EXPECT_TRUE(target == this->original); });
  EXPECT_GT(failures, 0);
  EXPECT_TRUE(target == large);
}

TYPED_TEST(OutOfMemory, AFailedUpdateLeavesTheFileAsItWas) {
  const temporary_folder folder;
  const auto update = [&] { TypeParam::update(folder / "f", [](auto& f) { f.insert(7); }); };
  const int failures =
      fail_each_allocation([&] { this->original.save(folder / "f"); }, update,
                           [&] {
                             EXPECT_TRUE(TypeParam::load(folder / "f") == this->original);
                             EXPECT_THAT(names_in(folder), testing::ElementsAre("f"));
                           });
  EXPECT_GT(failures, 1);
  EXPECT_TRUE(TypeParam::load(folder / "f").may_contain(7));
}

template <class Filter>
void expect_survives_failed_growth(Filter original) {
  const auto old_keys = random_keys(1000, 1);
  const auto new_keys = random_keys(8 * capacity, 2);
  const auto answers = std::make_unique<bool[]>(new_keys.size());
  original.insert(old_keys);
  Filter grown = original;
  const std::vector<step> ways_to_insert{
      [&] { std::ranges::for_each(new_keys, [&](key one) { grown.insert(one); }); },
      [&] { grown.insert(new_keys); }, [&] { grown.insert(new_keys, threads{2}); },
      [&] { grown.try_insert(new_keys, std::span(answers.get(), new_keys.size())); }};
  for (const step& insert : ways_to_insert) {
    const int failures =
        fail_each_allocation([&] { grown = original; }, insert,
                             [&] {
                               EXPECT_EQ(count_found(grown, old_keys), old_keys.size());
                               EXPECT_TRUE(Filter::from_bytes(grown.to_bytes()) == grown);
                               insert();
                               EXPECT_EQ(count_found(grown, new_keys), new_keys.size());
                               EXPECT_LE(grown.estimated_error_rate(), grown.error_rate());
                             });
    EXPECT_GT(failures, 0);
  }
}

TEST(FailedGrowth, LeavesAWholeFilterThatCanGoOn) {
  expect_survives_failed_growth(filter<key>(capacity, 1e-3));
}

TEST(FailedGrowth, LeavesAWholeConcurrentFilterThatCanGoOn) {
  expect_survives_failed_growth(concurrent_filter<key>(capacity, 1e-3));
}

TEST(FailedGrowth, LeavesAWholeWindowThatCanGoOn) {
  expect_survives_failed_growth(window_filter<key>::by_clock(capacity, 1e-3));
}

TEST(Mapping, AFileThatCannotBeMappedIsRead) {
  const temporary_folder folder;
  const std::filesystem::path path = folder / "f";
  filter<key>(100'000).save(path);
  EXPECT_TRUE(child([&] {
                refuses_files = true;
                filter<key>::update(path, [](filter<key>& keys) { keys.insert(7); });
                EXPECT_TRUE(filter<key>::load(path).may_contain(7));
                EXPECT_TRUE(filter<key>::map(path).may_contain(7));
                EXPECT_TRUE(may_contain(*open_filter(path, {.map = true}), 7));
              }).succeeds());
}

}  // namespace
}  // namespace maybeset::test
