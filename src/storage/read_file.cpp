#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <tuple>

#include "maybeset/files.hpp"
#include "storage/system.hpp"

namespace maybeset {
namespace {

using storage::descriptor;
using storage::fail;
using storage::uninterrupted;

shared_bytes map_whole(const descriptor& file, std::size_t size,
                       const std::filesystem::path& path) {
  void* const start = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.get(), 0);
  if (start == MAP_FAILED) fail("read", path);
  return {{static_cast<const std::byte*>(start), size},
          std::shared_ptr<void>(start, [size](void* pages) { munmap(pages, size); })};
}

shared_bytes read_to_end(const descriptor& file, const std::filesystem::path& path) {
  constexpr std::size_t alignment = 64;
  // realloc moves a large block's pages rather than its bytes, so the peak is the file's size.
  std::unique_ptr<char, decltype(&std::free)> buffer(nullptr, std::free);
  std::size_t capacity = 0;
  std::size_t size = 0;
  for (;;) {
    if (size == capacity) {
      capacity += capacity / 2 + 65536;
      auto* const larger = static_cast<char*>(std::realloc(buffer.get(), capacity + alignment));
      if (larger == nullptr) fail("read", path, ENOMEM);
      std::ignore = buffer.release();
      buffer.reset(larger);
    }
    const ssize_t count =
        uninterrupted([&] { return read(file.get(), buffer.get() + size, capacity - size); });
    if (count < 0) fail("read", path);
    if (count == 0) break;
    size += static_cast<std::size_t>(count);
  }
  char* const start = buffer.get() + -reinterpret_cast<std::uintptr_t>(buffer.get()) % alignment;
  std::memmove(start, buffer.get(), size);
  return {std::as_bytes(std::span(start, size)), std::move(buffer)};
}

}  // namespace

shared_bytes read_file(const std::filesystem::path& path) {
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
  if (S_ISFIFO(status.st_mode) || status.st_size == 0) return read_to_end(file, path);
  return map_whole(file, static_cast<std::size_t>(status.st_size), path);
}

}  // namespace maybeset
