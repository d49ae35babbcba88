#include <sys/socket.h>

#include <array>
#include <future>
#include <list>
#include <optional>
#include <thread>

#include "maybeset/filter.hpp"
#include "storage/support.hpp"
#include "storage/system.hpp"

namespace maybeset::test {
namespace {

namespace fs = std::filesystem;
using hold = locked_file::hold;
using namespace std::chrono_literals;

/// Lets a parent and its child wait for each other.
class meeting {
 public:
  meeting() {
    std::array<int, 2> ends{};
    EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
    sender_ = storage::descriptor(ends[0]);
    receiver_ = storage::descriptor(ends[1]);
  }
  void announce() const { EXPECT_EQ(write(sender_.get(), "!", 1), 1); }
  void await() const {
    char signal = 0;
    EXPECT_EQ(read(receiver_.get(), &signal, 1), 1);
  }

 private:
  storage::descriptor sender_;
  storage::descriptor receiver_;
};

struct Lock : testing::Test {
  Lock() { fs::create_symlink("f", link); }

  /// Each turn makes the file a byte longer, so a lost update leaves it short.
  void take_turns(int writer) const {
    for (int turn = 0; turn < turns; ++turn) {
      locked_file locked(writer % 2 == 0 ? file : link);
      replace_text(locked, text_of(file) + 'x');
    }
  }

  static constexpr int writers = 4;
  static constexpr int turns = 10;
  const temporary_folder folder;
  const fs::path file = folder / "f";
  const fs::path link = folder / "link";
};
using ConcurrentLock = Lock;

TEST_F(ConcurrentLock, ThreadsTakeTurns) {
  {
    std::list<std::jthread> all;
    for (int i = 0; i < writers; ++i) all.emplace_back([this, i] { take_turns(i); });
  }
  EXPECT_EQ(text_of(file).size(), writers * turns);
  EXPECT_THAT(names_in(folder), testing::UnorderedElementsAre("f", "link"));
}

TEST_F(Lock, ProcessesTakeTurns) {
  std::list<child> all;
  for (int i = 0; i < writers; ++i) all.emplace_back([this, i] { take_turns(i); });
  for (child& writer : all) EXPECT_TRUE(writer.succeeds());
  EXPECT_EQ(text_of(file).size(), writers * turns);
  EXPECT_THAT(names_in(folder), testing::UnorderedElementsAre("f", "link"));
}

TEST_F(Lock, SimultaneousUpdatesOfAFilterLoseNoKey) {
  filter<int>(1000, 1e-9).save(file);
  std::list<child> all;
  for (int i = 0; i < writers; ++i) {
    all.emplace_back([this, i] {
      for (int key = i * turns; key < (i + 1) * turns; ++key) {
        filter<int>::update(file, [&](filter<int>& keys) { keys.insert(key); });
      }
    });
  }
  for (child& writer : all) EXPECT_TRUE(writer.succeeds());
  const auto keys = filter<int>::load(file);
  for (int key = 0; key < writers * turns; ++key) EXPECT_TRUE(keys.may_contain(key)) << key;
}

TEST_F(ConcurrentLock, AWriterWaitsThroughEverySaveOfABriefHolder) {
  std::optional<locked_file> first(file);
  auto second = std::async(std::launch::async, [&] { save_text(file, "second"); });
  replace_text(*first, "first");
  EXPECT_EQ(second.wait_for(50ms), std::future_status::timeout);
  first.reset();
  second.get();
  EXPECT_EQ(text_of(file), "second");
}

TEST_F(ConcurrentLock, AWaitingWriterCanGiveUp) {
  locked_file first(file);
  auto second = std::async(std::launch::async, [&] {
    const locked_file never(file, hold::briefly, [] { throw std::logic_error("given up"); });
  });
  EXPECT_THROW(second.get(), std::logic_error);
  replace_text(first, "still held");
  EXPECT_EQ(text_of(file), "still held");
}

TEST_F(Lock, AnIndefiniteHolderIsNamedUntilItIsKilled) {
  const meeting locked;
  child holder([&] {
    locked_file state(file, hold::indefinitely);
    replace_text(state, "held");
    locked.announce();
    pause();
  });
  locked.await();
  for (const hold duration : {hold::briefly, hold::indefinitely}) {
    EXPECT_THAT(
        [&] { const locked_file other(link, duration); },
        fails_with(error_code::locked, "process " + std::to_string(holder.id()) + " holds"));
  }
  holder.kill_and_wait();
  save_text(file, "free");
  EXPECT_THAT(names_in(folder), testing::UnorderedElementsAre("f", "link"));
}

TEST_F(Lock, LockingTwiceOnOneThreadIsAnError) {
  locked_file first(file);
  EXPECT_THAT([&] { const locked_file again(link); },
              fails_with(error_code::locked, "this thread"));
  replace_text(first, "still held");
  EXPECT_EQ(text_of(file), "still held");
}

TEST_F(Lock, AForkedChildCanNeitherUseNorReleaseIt) {
  std::optional<locked_file> parent(std::in_place, file, hold::indefinitely);
  EXPECT_TRUE(child([&] {
                EXPECT_THAT([&] { replace_text(*parent, "child"); },
                            fails_with(error_code::locked, "parent"));
                parent.reset();
                EXPECT_THAT([&] { save_text(file, "child"); },
                            fails_with(error_code::locked, "as long as it runs"));
              }).succeeds());
  replace_text(*parent, "parent");
  EXPECT_EQ(text_of(file), "parent");
}

TEST_F(Lock, AForkedChildDoesNotKeepItAlive) {
  const meeting forked;
  const meeting done;
  child holder([&] {
    const locked_file state(file, hold::indefinitely);
    const child orphan([&] {
      forked.announce();
      done.await();
    });
    pause();
  });
  forked.await();
  holder.kill_and_wait();
  EXPECT_NO_THROW(save_text(file, "free"));
  done.announce();
}

TEST_F(Lock, AHolderWhoseLockFileWasRemovedDoesNotOverwriteTheNextWriter) {
  locked_file first(file);
  ASSERT_TRUE(fs::remove(folder / ".f.maybeset-lock"));
  save_text(file, "second");
  EXPECT_THAT([&] { replace_text(first, "first"); }, fails_with(error_code::locked, "was removed"));
  EXPECT_EQ(text_of(file), "second");
}

}  // namespace
}  // namespace maybeset::test
