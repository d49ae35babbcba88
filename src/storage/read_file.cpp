#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "maybeset/error.hpp"
#include "maybeset/files.hpp"
#include "storage/system.hpp"

namespace maybeset {
namespace {

using storage::descriptor;
using storage::fail;
using storage::uninterrupted;

std::optional<shared_bytes> map_whole(const descriptor& file, std::size_t size) {
  // Pages that are never written are shared all the same, and FUSE often refuses MAP_SHARED.
  void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) return std::nullopt;
  return shared_bytes{{static_cast<const std::byte*>(start), size},
                      std::shared_ptr<void>(start, [size](void* pages) { munmap(pages, size); })};
}

shared_bytes read_to_end(const descriptor& file, const std::filesystem::path& path,
                         length_rule max_length) {
  constexpr std::size_t alignment = 64;
  // realloc moves a large block's pages rather than its bytes, so the peak is the file's size.
  std::unique_ptr<char, decltype(&std::free)> buffer(nullptr, std::free);
  std::size_t capacity = 0;
  std::size_t size = 0;
  std::uint64_t limit = unknown_length;
  for (;;) {
    if (size == capacity) {
      capacity += capacity / 2 + 65536;
      auto* const larger = static_cast<char*>(std::realloc(buffer.get(), capacity + alignment));
      if (larger == nullptr) fail("read", path, ENOMEM);
      std::ignore = buffer.release();
      buffer.reset(larger);
    }
    // One byte past the limit shows that there are too many.
    const std::size_t wanted = std::min<std::uint64_t>(capacity - size - 1, limit - size) + 1;
    const ssize_t count =
        uninterrupted([&] { return read(file.get(), buffer.get() + size, wanted); });
    if (count < 0) fail("read", path);
    if (count == 0) break;
    size += static_cast<std::size_t>(count);
    if (max_length != nullptr && limit == unknown_length) {
      limit = max_length(std::as_bytes(std::span(buffer.get(), size)), path.native());
    }
    if (size > limit) {
      throw error(error_code::damaged, in_quotes(path.native()) + " goes on past the " +
                                           std::to_string(limit) +
                                           " bytes that its header allows; send one filter alone");
    }
  }
  char* const start = buffer.get() + -reinterpret_cast<std::uintptr_t>(buffer.get()) % alignment;
  std::memmove(start, buffer.get(), size);
  return {std::as_bytes(std::span(start, size)), std::move(buffer)};
}

}  // namespace

shared_bytes read_file(const std::filesystem::path& path, length_rule max_length) {
  storage::require_usable_name("read", path);
  const descriptor file(
      uninterrupted([&] { return open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY); }));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) fail("read", path);
  if (S_ISDIR(status.st_mode)) fail("read", path, EISDIR);
  // A terminal would wait, and /dev/zero would fill the memory.
  if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)) {
    fail("read", path, EINVAL, "it is a device; name a file or a pipe");
  }
  if (S_ISREG(status.st_mode) && status.st_size != 0) {
    if (auto mapped = map_whole(file, static_cast<std::size_t>(status.st_size))) return *mapped;
    if (errno == ENOMEM) fail("read", path);
  }
  return read_to_end(file, path, max_length);
}

}  // namespace maybeset
