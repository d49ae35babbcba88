#include "input/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/record_reader.hpp"
#include "system/failure.hpp"
#include "system/signals.hpp"

namespace maybeset::cli {
namespace {

class file_source final : public byte_source {
 public:
  file_source(input_file& input, bool is_exact) : input_(input), is_exact_(is_exact) {
    // A larger pipe means fewer switches between us and its writer. Other files refuse this.
    ::fcntl(input_.file.number(), F_SETPIPE_SZ, 1 << 20);
  }

  bool ready(int milliseconds) override {
    return await(input_.file.number(), POLLIN, milliseconds);
  }

  std::size_t read(std::span<char> out) override {
    for (;;) {
      if (stop_is_requested()) throw stopped{};
      const ssize_t count = ::read(input_.file.number(), out.data(), out.size());
      if (count >= 0) {
        // Ctrl-C also ends the writer, perhaps in the middle of a line.
        if (count == 0 && stop_is_requested()) throw stopped{};
        input_.bytes_read += count;
        if (const off_t end = is_exact_ ? ::lseek(input_.file.number(), 0, SEEK_CUR) : -1;
            end >= count) {
          input_.watch.remember(end - count, {out.data(), static_cast<std::size_t>(count)});
        }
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
  input_file& input_;
  bool is_exact_;
};

descriptor open_input(const std::string& path) {
  descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.number() < 0) throw bad_input("cannot open it: " + os_message());
  return file;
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

input_file::input_file(const std::string& path, const input_options& options, bool may_map,
                       bool is_exact)
    : file(open_input(path)) {
  const auto state = file.state();
  const bool is_at_start = may_map && state && ::lseek(file.number(), 0, SEEK_CUR) == 0;
  if (const auto start = is_at_start ? file.map(state->size, PROT_READ) : nullptr) {
    text = open_text(byte_stream({start.get(), state->size}), options);
    if (text.is_in_memory()) {
      mapping = start;
      ::lseek(file.number(), 0, SEEK_END);  // As if it had been read.
      return;
    }
  }
  text = open_text(byte_stream(std::make_unique<file_source>(*this, is_exact)), options);
}

}  // namespace maybeset::cli
