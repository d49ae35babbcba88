#include "storage/destination.hpp"

#include <fcntl.h>
#include <xxhash.h>

#include <system_error>
#include <utility>

namespace maybeset::storage {
namespace {

namespace fs = std::filesystem;

std::optional<struct stat> replaceable(int folder, const char* name, const fs::path& shown) {
  struct stat status {};
  if (fstatat(folder, name, &status, 0) != 0) {
    if (errno != ENOENT) fail("write", shown);
    return std::nullopt;
  }
  if (S_ISDIR(status.st_mode)) fail("write", shown, EISDIR);
  if (!S_ISREG(status.st_mode)) {
    fail("write", shown, EINVAL, "it is a device or a pipe; name a regular file");
  }
  // A rename asks only the folder's permission, and root needs none, so we ask for the file.
  if ((status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0) {
    fail("write", shown, EACCES, "it is read-only; allow writing (chmod u+w) or use another name");
  }
  if (faccessat(folder, name, W_OK, AT_EACCESS) != 0) fail("write", shown);
  return status;
}

/// Unlike fs::canonical, this follows a link to a file that does not exist yet. A relative path
/// stays so, since we may have no right to search the folders above the working one.
fs::path follow_links(const fs::path& path) {
  constexpr int most_links = 40;  // The kernel's own limit.
  std::error_code failure;
  fs::path real = path;
  for (int links = 0; !failure && links <= most_links; ++links) {
    const fs::file_status status = fs::symlink_status(real, failure);
    if (fs::is_symlink(status)) {
      real = real.parent_path() / fs::read_symlink(real, failure);
    } else if (fs::status_known(status)) {
      return real;
    }
  }
  fail("write", path, failure ? failure.value() : ELOOP);
}

}  // namespace

destination::destination(fs::path path) : path_(std::move(path)) {
  require_usable_name("write", path_);
  // The kernel goes first: it sees where /dev/stdout leads, and refuses links planted in /tmp.
  replaceable(AT_FDCWD, path_.c_str(), path_);
  const fs::path real = follow_links(path_);
  name_ = real.filename();
  const fs::path parent = real.has_parent_path() ? real.parent_path() : ".";
  const auto open_folder = [&](int access) {
    return descriptor(
        uninterrupted([&] { return open(parent.c_str(), access | O_DIRECTORY | O_CLOEXEC); }));
  };
  folder_ = open_folder(O_RDONLY);
  if (!folder_ && errno == EACCES) folder_ = open_folder(O_PATH);  // It need not be listable.
  if (folder_) return;
  if (errno == ENOENT) fail("write", path_, ENOENT, "its folder does not exist; create it first");
  fail("write", path_);
}

std::string destination::companion(std::string_view role) const {
  constexpr std::size_t longest_kept = 100;  // Some file systems stop at 143 bytes.
  std::string hidden = ".";
  hidden += name_.size() <= longest_kept ? name_ : std::to_string(XXH64(name(), name_.size(), 0));
  return hidden.append(".maybeset-").append(role);
}

std::optional<struct stat> destination::replaceable_status() const {
  return replaceable(folder(), name(), path_);
}

}  // namespace maybeset::storage
