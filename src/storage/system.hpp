#pragma once

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <utility>

namespace maybeset::storage {

/// Owns a file descriptor. Negative means none.
class descriptor {
 public:
  explicit descriptor(int number = -1) : number_(number) {}
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  descriptor& operator=(descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~descriptor() { close(); }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  /// False if the system reports a write that failed late.
  bool close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

/// Repeats a system call for as long as signals interrupt it.
template <class Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

/// Throws "cannot VERB 'PATH': CAUSE; WAY OUT" for this errno.
[[noreturn]] void fail(std::string_view verb, const std::filesystem::path& path,
                       int os_error = errno);
/// The same, where we know better than errno does.
[[noreturn]] void fail(std::string_view verb, const std::filesystem::path& path, int os_error,
                       std::string_view cause_and_way_out);

/// The system would cut a name at a NUL byte, and so reach another file.
void require_usable_name(std::string_view verb, const std::filesystem::path& path);

}  // namespace maybeset::storage
