#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "formats/support.hpp"
#include "maybeset/filter.hpp"
#include "maybeset/parquet_file.hpp"

namespace maybeset::test {
namespace {

using namespace std::string_literals;
using text_filter = filter<std::string>;

/// A pipe that a thread writes to, until it has no more to say or nobody reads.
class fed_pipe {
 public:
  /// After `start`, so many blocks of zeroes. Unless it `ends`, a reader that wants more hangs.
  fed_pipe(const std::string& start, bool ends, std::size_t zero_blocks = 0) : ends_(ends) {
    std::signal(SIGPIPE, SIG_IGN);
    if (pipe(descriptors_.data()) != 0) throw std::runtime_error("cannot make a pipe");
    writer_ = std::thread([=, this] {
      // Byte by byte, so that the reader meets headers that are not whole yet.
      for (std::size_t at = 0; at < start.size(); at += at < 200 ? 1 : 4096) {
        if (!send(start.substr(at, at < 200 ? 1 : 4096))) break;
        std::this_thread::yield();
      }
      const std::string zeroes(1 << 16, '\0');
      for (std::size_t sent = 0; sent < zero_blocks && send(zeroes);) ++sent;
      if (ends) close(descriptors_[1]);
    });
  }
  fed_pipe(const fed_pipe&) = delete;
  fed_pipe& operator=(const fed_pipe&) = delete;
  ~fed_pipe() {
    close(descriptors_[0]);
    writer_.join();
    if (!ends_) close(descriptors_[1]);
  }

  std::string path() const { return "/dev/fd/" + std::to_string(descriptors_[0]); }

 private:
  bool send(const std::string& bytes) const {
    return write(descriptors_[1], bytes.data(), bytes.size()) > 0;
  }

  bool ends_;
  std::array<int, 2> descriptors_{};
  std::thread writer_;
};

std::string file_in(std::string_view format) {
  return file_of(*filter_with(std::string(format), 1000, numbered("key", 1000)));
}

TEST(Pipe, GivesAWholeFilterOfAnyFormat) {
  texts files{golden_file("dcso/string_gzip_data.filter")};
  for (const std::string_view format : format_names()) files.push_back(file_in(format));
  for (const std::string& file : files) {
    EXPECT_EQ(text_of(read_filter_file(fed_pipe(file, true).path()).bytes), file);
  }
  EXPECT_TRUE(text_filter::load(fed_pipe(file_in("maybeset"), true).path()).may_contain("key7"));
  EXPECT_GT(parquet_file(fed_pipe(golden_file("parquet/java.parquet"), true).path()).row_groups(),
            0U);
}

TEST(Pipe, IsRefusedAtTheFirstBytesThatShowItHoldsNoFilter) {
  std::string bad_checksum = file_in("maybeset").substr(0, 128);
  bad_checksum[24] ^= 1;
  for (const std::string& start :
       {"y\ny\ny\ny\n"s, std::string(8, '\0'), "\1\5\xff\xff\xff\xff--"s,
        "\0\0\0\1\0\0\0\0\0\0\0\1"s, std::string("\1").append(47, '\0'), std::string(1024, '\x15'),
        gzipped("y\ny\ny\ny\ny\n"), bad_checksum}) {
    const auto refused = fails_with(error_code::damaged);
    EXPECT_THAT([&] { open_filter(fed_pipe(start, false).path()); }, refused);
    EXPECT_THAT([&] { text_filter::load(fed_pipe(start, false).path()); }, refused);
    EXPECT_THAT([&] { text_filter::map(fed_pipe(start, false).path()); }, refused);
    EXPECT_THAT([&] { return parquet_file(fed_pipe(start, false).path()); }, refused);
  }
}

TEST(Pipe, IsRefusedAtTheFirstBytePastTheLengthInItsHeader) {
  const auto refused = fails_with(error_code::damaged, "goes on past");
  for (const char* format : {"maybeset", "parquet", "guava", "spark"}) {
    EXPECT_THAT([&] { open_filter(fed_pipe(file_in(format) + "y", false).path()); }, refused);
  }
  EXPECT_THAT([] { text_filter::load(fed_pipe(file_in("maybeset") + "y", false).path()); },
              refused);
}

TEST(SlowPipe, IsRefusedIfWhatNoHeaderBoundsNeverEnds) {
  for (const std::string& start : {file_in("dcso"), gzipped(file_in("dcso")), "\x1f\x8b"s}) {
    EXPECT_THAT([&] { open_filter(fed_pipe(start, false, SIZE_MAX).path()); },
                fails_with(error_code::damaged));
  }
}

}  // namespace
}  // namespace maybeset::test
