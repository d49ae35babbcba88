#include <grp.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <array>
#include <csignal>
#include <map>

#include "storage/support.hpp"

namespace maybeset::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

constexpr uid_t other_user = 54321;
constexpr gid_t other_group = 54322;

struct stat status_of(const fs::path& path) {
  struct stat status {};
  EXPECT_EQ(stat(path.c_str(), &status), 0);
  return status;
}

mode_t mode_of(const fs::path& path) { return status_of(path).st_mode & 07777; }

struct Replace : testing::Test {
  void give_old_file(mode_t mode) {
    save_text(file, "old");
    ASSERT_EQ(chmod(file.c_str(), mode), 0);
  }

  const temporary_folder folder;
  const fs::path file = folder / "f";
};

TEST_F(Replace, CreatesThenReplacesAndLeavesNothingElse) {
  {
    locked_file locked(file);
    replace_text(locked, "first");
    EXPECT_EQ(text_of(file), "first");
    replace_text(locked, "2nd");
  }
  EXPECT_EQ(text_of(file), "2nd");
  EXPECT_THAT(names_in(folder), ElementsAre("f"));
}

TEST_F(Replace, ReservedRoomHasNoNameAndRoomThatIsRefusedChangesNothing) {
  give_old_file(0644);
  locked_file locked(file);
  const auto names = names_in(folder);
  locked.reserve(1 << 20);
  EXPECT_THROW(locked.reserve(UINT64_MAX), error);
  EXPECT_EQ(names_in(folder), names);
  EXPECT_EQ(text_of(file), "old");
  replace_text(locked, "new");
  EXPECT_EQ(text_of(file), "new");
}

TEST_F(Replace, AWriterThatThrowsChangesNothing) {
  give_old_file(0644);
  const auto give_up = [](const byte_sink& sink) {
    sink(std::as_bytes(std::span("half")));
    throw std::logic_error("given up");
  };
  EXPECT_THROW(locked_file(file).replace(give_up), std::logic_error);
  EXPECT_EQ(text_of(file), "old");
  EXPECT_THAT(names_in(folder), ElementsAre("f"));
}

TEST_F(Replace, AWriteCutShortIsReportedAndChangesNothing) {
  give_old_file(0644);
  EXPECT_TRUE(child([&] {
                std::signal(SIGXFSZ, SIG_IGN);
                const rlimit room{1000, 1000};
                setrlimit(RLIMIT_FSIZE, &room);
                EXPECT_THAT([&] { save_text(file, std::string(2000, 'x')); },
                            fails_with(error_code::io, "File too large"));
              }).succeeds());
  EXPECT_EQ(text_of(file), "old");
  EXPECT_THAT(names_in(folder), ElementsAre("f"));
}

TEST_F(Replace, KeepsTheModeAndGivesNewFilesTheUmask) {
  const mode_t mask = umask(027);
  save_text(file, "new");
  EXPECT_EQ(mode_of(file), 0640U);
  for (const mode_t mode : {0600, 0666, 0751}) {
    give_old_file(mode);
    save_text(file, "new");
    EXPECT_EQ(mode_of(file), mode);
  }
  umask(mask);
}

TEST_F(Replace, NeverShowsAPrivateFileToOthers) {
  give_old_file(0600);
  locked_file(file).replace([&](const byte_sink& sink) {
    sink(std::as_bytes(std::span("secret")));
    int with_contents = 0;
    for (const std::string& name : names_in(folder)) {
      if (fs::is_empty(folder / name)) continue;
      ++with_contents;
      EXPECT_EQ(mode_of(folder / name), 0600U) << name;
    }
    EXPECT_EQ(with_contents, 2);
  });
}

TEST_F(Replace, KeepsTheAccessListAndGainsNoneFromTheFolder) {
  // The kernel's form of user::rw-, user:54321:r--, group::---, mask::r--, other::---.
  using access_list = std::array<std::uint32_t, 11>;
  const access_list list{2,   0x60001, ~0U, 0x40002, other_user, 0x00004,
                         ~0U, 0x40010, ~0U, 0x00020, ~0U};
  const char* const access = "system.posix_acl_access";
  give_old_file(0640);
  if (setxattr(file.c_str(), access, &list, sizeof list, 0) != 0) GTEST_SKIP() << "no ACLs here";
  save_text(file, "new");
  access_list kept{};
  getxattr(file.c_str(), access, &kept, sizeof kept);
  EXPECT_EQ(kept, list);

  ASSERT_EQ(removexattr(file.c_str(), access), 0);
  ASSERT_EQ(setxattr(folder.path().c_str(), "system.posix_acl_default", &list, sizeof list, 0), 0);
  save_text(file, "newer");
  EXPECT_EQ(getxattr(file.c_str(), access, &kept, sizeof kept), -1);
}

TEST_F(Replace, KeepsExtendedAttributes) {
  const std::map<std::string, std::string> attributes{{"user.origin", std::string("a\0b", 3)},
                                                      {"user.empty", ""}};
  give_old_file(0644);
  for (const auto& [name, value] : attributes) {
    if (setxattr(file.c_str(), name.c_str(), value.data(), value.size(), 0) != 0) {
      GTEST_SKIP() << "no extended attributes here";
    }
  }
  save_text(file, "new");
  for (const auto& [name, value] : attributes) {
    std::string kept(value.size(), '-');
    EXPECT_EQ(getxattr(file.c_str(), name.c_str(), kept.data(), kept.size()), std::ssize(value));
    EXPECT_EQ(kept, value);
  }
}

TEST_F(Replace, WritesThroughChainsOfSymlinksEvenDanglingOnes) {
  fs::create_directories(folder / "deep/er");
  fs::create_symlink("deep/er", folder / "shortcut");
  fs::create_symlink("../../f", folder / "deep/er/second");
  fs::create_symlink("shortcut/second", folder / "first");
  for (const char* text : {"created", "replaced"}) {
    save_text(folder / "first", text);
    EXPECT_EQ(text_of(file), text);
    EXPECT_TRUE(fs::is_symlink(folder / "first") && fs::is_symlink(folder / "deep/er/second"));
  }
  EXPECT_THAT(names_in(folder), UnorderedElementsAre("deep", "shortcut", "first", "f"));
}

TEST_F(Replace, TakesTheLongestNames) {
  const std::string a = std::string(254, 'n') + 'a';
  const std::string b = std::string(254, 'n') + 'b';
  {
    locked_file first(folder / a);
    save_text(folder / b, "b");
    replace_text(first, "a");
  }
  EXPECT_EQ(text_of(folder / a) + text_of(folder / b), "ab");
  EXPECT_THAT(names_in(folder), UnorderedElementsAre(a, b));
}

TEST_F(Replace, StaysWithItsFileWhenTheWorkingFolderChanges) {
  const fs::path original = fs::current_path();
  fs::current_path(folder.path());
  locked_file locked("f");
  fs::current_path(original);
  replace_text(locked, "new");
  EXPECT_EQ(text_of(file), "new");
}

TEST_F(Replace, RefusesWhatItShouldNotReplace) {
  give_old_file(0444);
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  fs::create_symlink("loop", folder / "loop");
  const std::vector<std::pair<fs::path, std::string>> cases{
      {file, "f': it is read-only"},
      {folder / "pipe", "name a regular file"},
      {folder.path(), "not a folder"},
      {folder / "loop", "symbolic links"},
      {folder / "missing/f", "its folder does not exist"},
      {folder / "missing/", "its folder does not exist"},
      {folder / std::string("g\0h", 3), "NUL"},
      {"", "the name is empty"}};
  for (const auto& refused : cases) {
    EXPECT_THAT([&] { save_text(refused.first, "new"); },
                fails_with(error_code::io, refused.second));
  }
  EXPECT_EQ(text_of(file), "old");
  EXPECT_THAT(names_in(folder), UnorderedElementsAre("f", "pipe", "loop"));
}

TEST_F(Replace, RefusesAFileMadeReadOnlyWhileLocked) {
  locked_file locked(file);
  replace_text(locked, "old");
  ASSERT_EQ(chmod(file.c_str(), 0444), 0);
  EXPECT_THAT([&] { replace_text(locked, "new"); }, fails_with(error_code::io, "read-only"));
}

struct ReplaceBetweenUsers : Replace {
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "only root can act as other users";
    ASSERT_EQ(chmod(folder.path().c_str(), 0777), 0);
  }

  template <class Body>
  void as_other_user(Body body) {
    EXPECT_TRUE(child([&] {
                  ASSERT_TRUE(setgroups(0, nullptr) == 0 && setgid(other_group) == 0 &&
                              setuid(other_user) == 0);
                  body();
                }).succeeds());
  }
};

TEST_F(ReplaceBetweenUsers, RootKeepsTheOwner) {
  give_old_file(0640);
  ASSERT_EQ(chown(file.c_str(), other_user, other_group), 0);
  save_text(file, "new");
  EXPECT_EQ(status_of(file).st_uid, other_user);
  EXPECT_EQ(status_of(file).st_gid, other_group);
}

TEST_F(ReplaceBetweenUsers, AGroupThatCannotBeKeptDoesNotPassItsRightsOn) {
  give_old_file(0664);
  ASSERT_EQ(chown(file.c_str(), other_user, 0), 0);
  as_other_user([&] { save_text(file, "new"); });
  EXPECT_EQ(mode_of(file), 0644U);
}

TEST_F(ReplaceBetweenUsers, AWritableFolderIsNoRightToAnothersFile) {
  give_old_file(0644);
  as_other_user([&] {
    EXPECT_THAT([&] { save_text(file, "new"); }, fails_with(error_code::io, "Permission denied"));
  });
}

TEST_F(ReplaceBetweenUsers, NeedsNoRightToTheFoldersAboveTheWorkingOne) {
  const fs::path original = fs::current_path();
  fs::create_directory(folder / "inner");
  ASSERT_EQ(chmod((folder / "inner").c_str(), 0777), 0);
  ASSERT_EQ(chmod(folder.path().c_str(), 0700), 0);
  fs::current_path(folder / "inner");
  fs::create_symlink("f", "link");
  as_other_user([] {
    for (const char* name : {"f", "./f", "link"}) save_text(name, name);
  });
  fs::current_path(original);
  EXPECT_EQ(text_of(folder / "inner/f"), "link");
}

TEST_F(ReplaceBetweenUsers, NeedsNoRightToListTheFolderOrToReadTheFile) {
  give_old_file(0622);
  ASSERT_EQ(chmod(folder.path().c_str(), 0733), 0);
  as_other_user([&] { save_text(file, "new"); });
  EXPECT_EQ(text_of(file), "new");
}

TEST_F(ReplaceBetweenUsers, OneUsersKilledSaveDoesNotBlockAnother) {
  give_old_file(0666);
  EXPECT_FALSE(child([&] {
                 umask(077);
                 locked_file(file).replace([](const byte_sink&) { raise(SIGKILL); });
               }).succeeds());
  as_other_user([&] { save_text(file, "new"); });
  EXPECT_THAT(names_in(folder), ElementsAre("f"));
}

}  // namespace
}  // namespace maybeset::test
