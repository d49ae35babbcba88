#include "system/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "system/failure.hpp"
#include "system/signals.hpp"

namespace maybeset::cli {
namespace {

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

[[noreturn]] void fail_temporary(int code) {
  fail("cannot keep a temporary file in {}: {}; set TMPDIR to a folder with room for the input",
       in_quotes(temporary_folder()), os_message(code));
}

descriptor open_nameless() {
  std::string path = temporary_folder() + "/maybeset.XXXXXX";
  descriptor file(::mkstemp(path.data()));
  if (file.number() < 0 || ::unlink(path.c_str()) != 0) fail_temporary(errno);
  return file;
}

std::chrono::nanoseconds since_epoch(const timespec& time) {
  return std::chrono::nanoseconds(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 +
                                  time.tv_nsec);
}

}  // namespace

std::size_t most_mapped_files() {
  static const std::size_t most = [] {
    constexpr rlim_t most_maps = 30'000;  // Linux allows a process 65,530 of every kind.
    constexpr rlim_t for_other_files = 32;
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = std::max(files.rlim_cur, std::min(files.rlim_max, most_maps));
    ::setrlimit(RLIMIT_NOFILE, &files);
    return std::clamp(files.rlim_cur, for_other_files, most_maps) - for_other_files;
  }();
  return most;
}

descriptor::~descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::optional<file_state> descriptor::state() const {
  struct stat status {};
  // Files under /proc claim to be empty.
  if (::fstat(number_, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return {};
  return file_state{static_cast<std::uint64_t>(status.st_size), since_epoch(status.st_mtim),
                    since_epoch(status.st_ctim)};
}

std::shared_ptr<char> descriptor::map(std::size_t size, int protection) const {
  void* address = ::mmap(nullptr, size, protection, MAP_SHARED, number_, 0);
  if (address == MAP_FAILED) return nullptr;
  return {static_cast<char*>(address), [size](char* start) { ::munmap(start, size); }};
}

temporary_file::temporary_file() : file_(open_nameless()) {}

void temporary_file::append(std::string_view text) {
  if (write_fully(file_.number(), text) != text.size()) fail_temporary(errno);
  size_ += text.size();
}

shared_text temporary_file::map() const {
  if (size_ == 0) return {};
  const auto mapping = file_.map(size_, PROT_READ);
  if (!mapping) fail_temporary(errno);
  return {{mapping.get(), size_}, mapping};
}

std::shared_ptr<char> temporary_file::allocate(std::size_t size) {
  const int code = ::posix_fallocate(file_.number(), 0, static_cast<off_t>(size));
  if (code != 0) fail_temporary(code);
  auto mapping = file_.map(size, PROT_READ | PROT_WRITE);
  if (!mapping) fail_temporary(errno);
  return mapping;
}

bool await(int descriptor, short event, int milliseconds) {
  pollfd request{.fd = descriptor, .events = event, .revents = 0};
  return ::poll(&request, 1, milliseconds) > 0;
}

std::size_t write_fully(int descriptor, std::string_view text) {
  std::size_t done = 0;
  while (done < text.size()) {
    if (stop_is_overdue()) {
      errno = EINTR;
      break;
    }
    const ssize_t written = ::write(descriptor, text.data() + done, text.size() - done);
    if (written >= 0) {
      done += static_cast<std::size_t>(written);
    } else if (errno == EAGAIN) {
      await(descriptor, POLLOUT, -1);
    } else if (errno != EINTR) {
      break;
    }
  }
  return done;
}

}  // namespace maybeset::cli
