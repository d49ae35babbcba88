#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace maybeset::cli {

/// Read-only text, and whatever keeps it alive.
struct shared_text {
  std::string_view text;
  std::shared_ptr<const void> owner;
};

struct file_state {
  std::uint64_t size = 0;
  std::chrono::nanoseconds written{};
  std::chrono::nanoseconds changed{};  // Also by a new name or owner; nobody can set it back.
  bool operator==(const file_state&) const = default;
};

/// An open file.
class descriptor {
 public:
  explicit descriptor(int number) : number_(number) {}
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  descriptor& operator=(descriptor&&) = delete;
  ~descriptor();

  int number() const { return number_; }
  /// Only of a regular file that is not empty.
  std::optional<file_state> state() const;
  /// The first `size` bytes of the file. Null if they cannot be mapped.
  std::shared_ptr<char> map(std::size_t size, int protection) const;

 private:
  int number_;
};

/// How many files may be open and mapped at once.
std::size_t most_mapped_files();

/// A file in $TMPDIR that has no name: nobody else can open it, and no crash leaves it behind.
class temporary_file {
 public:
  temporary_file();

  std::size_t size() const { return size_; }
  void append(std::string_view text);
  /// Everything appended.
  shared_text map() const;
  /// Instead of appending: `size` writable bytes, for which the disk has room.
  std::shared_ptr<char> allocate(std::size_t size);

 private:
  descriptor file_;
  std::size_t size_ = 0;
};

/// Waits until a read (POLLIN) or a write (POLLOUT) would not block. -1 sets no time limit.
bool await(int descriptor, short event, int milliseconds);

/// Returns how much was written. If that is not everything, errno says why.
std::size_t write_fully(int descriptor, std::string_view text);

}  // namespace maybeset::cli
