#include "input/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/record_reader.hpp"
#include "maybeset/open.hpp"
#include "maybeset/parquet_file.hpp"
#include "system/failure.hpp"
#include "system/signals.hpp"

namespace maybeset::cli {
namespace {

class file_source final : public byte_source {
 public:
  file_source(descriptor file, std::atomic<std::uint64_t>& bytes_read)
      : file_(std::move(file)), bytes_read_(bytes_read) {
    // A larger pipe means fewer switches between us and its writer. Other files refuse this.
    ::fcntl(file_.number(), F_SETPIPE_SZ, 1 << 20);
  }

  bool ready(int milliseconds) override { return await(file_.number(), POLLIN, milliseconds); }

  std::size_t read(std::span<char> out) override {
    for (;;) {
      if (stop_is_requested()) throw stopped{};
      const ssize_t count = ::read(file_.number(), out.data(), out.size());
      if (count >= 0) {
        // Ctrl-C also ends the writer, perhaps in the middle of a line.
        if (count == 0 && stop_is_requested()) throw stopped{};
        bytes_read_ += count;
        return count;
      }
      if (errno == EAGAIN) {
        ready(-1);
      } else if (errno != EINTR) {
        throw bad_input("cannot read it: " + os_message());
      }
    }
  }

 private:
  descriptor file_;
  std::atomic<std::uint64_t>& bytes_read_;
};

void refuse_filters(std::string_view contents) {
  const auto bytes = std::as_bytes(std::span(contents));
  // Text can start with PAR1 too, but has no NUL byte in a footer's length.
  if (is_parquet_file(bytes) && contents.ends_with(std::string_view("\0PAR1", 5))) {
    throw bad_input("it is a Parquet file, and keys are read from text; export the column as CSV");
  }
  if (is_filter_file(bytes)) {
    throw bad_input("it is a filter, not a list of keys; check the order of the arguments");
  }
}

}  // namespace

std::string name_of_input(const std::string& path) {
  return path == "-" ? "standard input" : in_quotes(path);
}

std::optional<std::uint64_t> inspect_input(const std::string& path) {
  struct stat input {};
  if ((path == "-" ? ::fstat(STDIN_FILENO, &input) : ::stat(path.c_str(), &input)) != 0) {
    fail("cannot read {}: {}; check the path", name_of_input(path), os_message());
  }
  if (S_ISDIR(input.st_mode)) fail("{} is a folder; name the files in it", name_of_input(path));
  if (!S_ISREG(input.st_mode)) return {};
  struct stat output {};
  if (::fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == input.st_dev &&
      output.st_ino == input.st_ino) {
    fail("{} is also the output; write to another file", name_of_input(path));
  }
  return input.st_size;
}

input_file::input_file(const std::string& path, const input_options& options) {
  descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.number() < 0) throw bad_input("cannot open it: " + os_message());

  const auto size = file.size();
  const auto start = size ? file.map(*size, PROT_READ) : nullptr;
  if (start) {
    const std::string_view contents(start.get(), *size);
    text = open_text(byte_stream(contents), options);
    if (text.is_in_memory()) {
      refuse_filters(contents);
      mapping = start;
      ::lseek(file.number(), 0, SEEK_END);  // As if it had been read.
      return;
    }
  }
  text =
      open_text(byte_stream(std::make_unique<file_source>(std::move(file), bytes_read)), options);
}

}  // namespace maybeset::cli
