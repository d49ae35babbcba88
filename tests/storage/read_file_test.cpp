#include <sys/stat.h>

#include <thread>

#include "storage/support.hpp"

namespace maybeset::test {
namespace {

void expect_holds(const shared_bytes& file, const std::string& text) {
  EXPECT_TRUE(std::ranges::equal(file.bytes, std::as_bytes(std::span(text))));
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(file.bytes.data()) % 64, 0U);
}

TEST(ReadFile, GivesTheSameAlignedBytesFromFilesAndPipes) {
  const temporary_folder folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  for (const std::size_t size : {0, 1, 65535, 65536, 65537, 1'000'000}) {
    std::string text(size, '\0');
    for (std::size_t i = 0; i < size; ++i) text[i] = static_cast<char>(i % 251);
    save_text(folder / "file", text);
    expect_holds(read_file(folder / "file"), text);
    const std::jthread writer([&] { std::ofstream(folder / "pipe", std::ios::binary) << text; });
    expect_holds(read_file(folder / "pipe"), text);
  }
}

TEST(ReadFile, KeepsItsBytesWhenTheFileIsReplaced) {
  const temporary_folder folder;
  save_text(folder / "f", "old");
  const shared_bytes before = read_file(folder / "f");
  save_text(folder / "f", "newer");
  expect_holds(before, "old");
}

TEST(ReadFile, DoesNotWaitForAWriter) {
  const temporary_folder folder;
  save_text(folder / "f", "old");
  const locked_file writer(folder / "f", locked_file::hold::indefinitely);
  expect_holds(read_file(folder / "f"), "old");
}

TEST(ReadFile, NamesTheFileAndTheCause) {
  const temporary_folder folder;
  EXPECT_THAT([&] { read_file(folder / "gone"); },
              fails_with(error_code::io, "gone': No such file or directory; check the path"));
  EXPECT_THAT([&] { read_file(folder.path()); }, fails_with(error_code::io, "not a folder"));
  EXPECT_THAT([] { read_file("/dev/zero"); }, fails_with(error_code::io, "it is a device"));
  EXPECT_THAT([] { read_file(""); }, fails_with(error_code::io, "the name is empty"));
}

}  // namespace
}  // namespace maybeset::test
