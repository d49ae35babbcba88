// strace lists the system calls of a real save, then fails each in turn, or kills the writer there.

#include <map>

#include "maybeset/filter.hpp"
#include "storage/support.hpp"

namespace maybeset::test {
namespace {

namespace fs = std::filesystem;
using testing::AnyOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

struct system_call {
  std::string name;
  int occurrence;  // Among the process's calls of that name, from 1.
  std::string line;
};

struct scenario {
  const char* name;
  const char* action;
  bool file_exists;
};

class SlowSystemCalls : public testing::TestWithParam<scenario> {
 protected:
  void SetUp() override {
    start_over();
    old_ = contents();
    ASSERT_EQ(run_writer(), 0) << "is strace installed?";
    new_ = contents();
    ASSERT_TRUE(filter<std::string>::load(file_).may_contain("new"));

    std::map<std::string, int> seen;
    std::ifstream trace(scratch_ / "trace");
    for (std::string line; std::getline(trace, line) && seen["getppid"] < 2;) {
      const std::string name = line.substr(0, line.find('('));
      ++seen[name];
      // Memory is the subject of allocations_test.cpp.
      const bool allocates = name == "brk" || line.find("MAP_ANONYMOUS") != std::string::npos;
      if (seen["getppid"] == 1 && name != "getppid" && !allocates) {
        calls_.push_back({name, seen[name], line});
      }
    }
    ASSERT_GT(calls_.size(), 10U);
  }

  void start_over() const {
    for (const std::string& name : names_in(folder_)) fs::remove(folder_ / name);
    if (!GetParam().file_exists) return;
    filter<std::string> old(1000);
    old.insert("old");
    old.save(file_);
  }

  int run_writer(const std::string& fault = "--trace=all") const {
    const fs::path trace = scratch_ / "trace";
    const pid_t id = fork();
    if (id == 0) {
      if (std::freopen((scratch_ / "message").c_str(), "w", stdout) == nullptr) _exit(126);
      execlp("strace", "strace", "--decode-fds=path", "-o", trace.c_str(), fault.c_str(),
             MAYBESET_WRITER, GetParam().action, file_.c_str(), "new", nullptr);
      _exit(127);
    }
    int status = 0;
    waitpid(id, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }

  int run_with_fault(const system_call& call, const std::string& fault) const {
    start_over();
    return run_writer("--inject=" + call.name + ":" + fault +
                      ":when=" + std::to_string(call.occurrence));
  }

  std::string contents() const { return fs::exists(file_) ? text_of(file_) : "no file"; }

  const temporary_folder folder_;
  const temporary_folder scratch_;
  const fs::path file_ = folder_ / "f";
  std::string old_;
  std::string new_;
  std::vector<system_call> calls_;
};

TEST_P(SlowSystemCalls, DataIsSyncedBeforeTheRenameAndTheFolderAfterAllUnderTheLock) {
  std::vector<std::string> steps;
  std::string previous;
  for (const system_call& call : calls_) {
    const bool locks = call.line.find("F_OFD_SETLK") != std::string::npos;
    const bool unlocks = call.name == "close" && call.line.find("-lock") != std::string::npos;
    const bool stores = call.name == "fsync" || call.name.starts_with("rename") ||
                        (call.name == "write" && previous != "write");
    if (locks || unlocks || stores) {
      steps.push_back(call.line);
      previous = call.name;
    }
  }
  EXPECT_THAT(steps, ElementsAre(HasSubstr("F_OFD_SETLK"), ContainsRegex("^write.*maybeset-new"),
                                 ContainsRegex("^fsync.*maybeset-new"), ContainsRegex("^rename"),
                                 HasSubstr(folder_.path().filename().string() + ">)"),
                                 ContainsRegex("^close.*maybeset-lock")));
}

TEST_P(SlowSystemCalls, AFailureOfAnyLeavesAWholeFileAndATrueReport) {
  for (const system_call& call : calls_) {
    SCOPED_TRACE(call.line);
    const int status = run_with_fault(call, "error=ENOSPC");
    ASSERT_THAT(text_of(scratch_ / "trace"), HasSubstr("(INJECTED)"));
    ASSERT_THAT(status, AnyOf(0, 2));
    const std::string message = text_of(scratch_ / "message");
    const bool says_saved = status == 0 || message.find("the file is saved") != std::string::npos;
    EXPECT_TRUE(contents() == (says_saved ? new_ : old_)) << message;
    if (status == 2) {
      EXPECT_THAT(message, testing::AllOf(HasSubstr(file_), HasSubstr("No space left")));
    } else {
      EXPECT_THAT(call.line, Not(ContainsRegex("^(write|fsync|rename|close.*maybeset-new)")));
    }
    // The lock file can stay only if locking or unlocking is what failed.
    if (call.line.find("maybeset-lock") == std::string::npos) {
      EXPECT_THAT(names_in(folder_), testing::Each("f"));
    }
    EXPECT_FALSE(fs::exists(folder_ / ".f.maybeset-new"));
  }
}

TEST_P(SlowSystemCalls, ASignalThatInterruptsOneIsNoFailure) {
  for (const system_call& call : calls_) {
    if (!testing::Value(call.name, AnyOf("openat", "write", "fsync", "fcntl"))) continue;
    EXPECT_EQ(run_with_fault(call, "error=EINTR"), 0) << call.line;
    EXPECT_TRUE(contents() == new_) << call.line;
  }
}

TEST_P(SlowSystemCalls, AKillAtAnyLeavesAWholeFileAndTheNextSaveTidiesUp) {
  bool renamed = false;
  for (const system_call& call : calls_) {
    SCOPED_TRACE(call.line);
    ASSERT_EQ(run_with_fault(call, "signal=KILL"), -SIGKILL);
    EXPECT_TRUE(contents() == (renamed ? new_ : old_));
    renamed = renamed || call.name.starts_with("rename");
    save_text(file_, "next");
    EXPECT_THAT(names_in(folder_), ElementsAre("f"));
  }
}

INSTANTIATE_TEST_SUITE_P(Of, SlowSystemCalls,
                         testing::Values(scenario{"FirstSave", "save", false},
                                         scenario{"Save", "save", true},
                                         scenario{"Update", "update", true}),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace maybeset::test
