#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "maybeset/files.hpp"
#include "storage/destination.hpp"
#include "storage/system.hpp"
#include "storage/writer_lock.hpp"

namespace maybeset {
namespace {

using storage::descriptor;
using storage::destination;
using storage::fail;
using storage::uninterrupted;

constexpr const char* access_list = "system.posix_acl_access";
constexpr std::size_t max_attribute_size = 65536;  // Of a value, and of the list of names.

/// The file's next contents, hidden beside it. Only the lock's holder makes one, so its name can be
/// fixed, and each save clears away what a killed one left.
class draft {
 public:
  draft(const destination& target, mode_t mode) : target_(target), name_(target.companion("new")) {
    remove();
    file_ = descriptor(uninterrupted([&] {
      return openat(target.folder(), name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }));
    check(static_cast<bool>(file_));
  }
  draft(const draft&) = delete;
  draft& operator=(const draft&) = delete;
  ~draft() {
    if (!published_) remove();
  }

  void append(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
      const ssize_t count =
          uninterrupted([&] { return write(file_.get(), bytes.data(), bytes.size()); });
      check(count >= 0);
      bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
  }

  /// Takes the old file's attributes, and gives access to those who had it, and to nobody else.
  void inherit(const struct stat& old) {
    const descriptor old_file = open_old_file();
    inherit_attributes(old_file);
    mode_t mode = old.st_mode & 07777;
    const bool keeps_group = change_owner(old.st_uid, old.st_gid) || change_owner(-1, old.st_gid);
    // Our own group gets no more than strangers had.
    if (!keeps_group) mode &= ~S_IRWXG | ((mode & S_IRWXO) << 3);
    inherit_access_list(old_file);
    // File systems without permissions, such as FAT, refuse.
    check(fchmod(file_.get(), mode) == 0 || errno == EPERM || errno == ENOTSUP);
  }

  /// The file stays open, and loses its name when the draft ends.
  descriptor take_file() && { return std::move(file_); }

  void sync_and_close() {
    check(uninterrupted([&] { return fsync(file_.get()); }) == 0);
    check(file_.close());
  }

  void publish() {
    check(renameat(target_.folder(), name_.c_str(), target_.folder(), target_.name()) == 0);
    published_ = true;
    // EINVAL: this file system has no way to sync a folder.
    if (uninterrupted([&] { return fsync(target_.folder()); }) == 0 || errno == EINVAL) return;
    // A folder that we may not list cannot be synced alone.
    if (errno == EBADF) return sync();
    const int cause = errno;
    fail("sync the folder of", target_.path(), cause,
         std::generic_category().message(cause) +
             "; the file is saved, but a power cut could bring back the old one; check the disk");
  }

 private:
  void check(bool succeeded) const {
    if (!succeeded) fail("write", target_.path());
  }

  void remove() const { unlinkat(target_.folder(), name_.c_str(), 0); }

  /// False if that is not for us to do.
  bool change_owner(uid_t user, gid_t group) {
    if (fchown(file_.get(), user, group) == 0) return true;
    check(errno == EPERM || errno == EINVAL || errno == ENOTSUP);
    return false;
  }

  /// Only for its attributes, so either kind of access will do.
  descriptor open_old_file() const {
    const auto open_with = [&](int access) {
      return descriptor(uninterrupted([&] {
        return openat(target_.folder(), target_.name(), access | O_NONBLOCK | O_CLOEXEC);
      }));
    };
    descriptor old_file = open_with(O_RDONLY);
    if (!old_file && errno == EACCES) old_file = open_with(O_WRONLY);
    check(static_cast<bool>(old_file));
    return old_file;
  }

  /// If it fails, errno says why.
  bool copy_attribute(const descriptor& old_file, const char* name) {
    std::vector<char> value(max_attribute_size);
    const ssize_t size = fgetxattr(old_file.get(), name, value.data(), value.size());
    return size >= 0 &&
           fsetxattr(file_.get(), name, value.data(), static_cast<std::size_t>(size), 0) == 0;
  }

  /// Those that are for us to set, and that do not vouch for the old contents.
  void inherit_attributes(const descriptor& old_file) {
    std::vector<char> names(max_attribute_size);
    const ssize_t size = flistxattr(old_file.get(), names.data(), names.size());
    check(size >= 0 || errno == ENOTSUP);
    for (const char* at = names.data(); at - names.data() < size; at += std::strlen(at) + 1) {
      const std::string_view name = at;
      if (name == access_list || name == "security.capability" || name == "security.ima" ||
          name == "security.evm") {
        continue;
      }
      check(copy_attribute(old_file, at) || errno == EPERM || errno == EACCES || errno == ENOTSUP ||
            errno == ENODATA);
    }
  }

  /// With an ACL, the mode's group bits are only a mask: the mode alone would let others in.
  void inherit_access_list(const descriptor& old_file) {
    if (copy_attribute(old_file, access_list) || errno == ENOTSUP) return;
    check(errno == ENODATA);
    // The draft may have taken the folder's default list.
    check(fremovexattr(file_.get(), access_list) == 0 || errno == ENODATA);
  }

  const destination& target_;
  std::string name_;
  descriptor file_;
  bool published_ = false;
};

}  // namespace

struct locked_file::state {
  state(const std::filesystem::path& path, hold duration,
        const std::function<void()>& while_waiting)
      : target(path), lock(target, duration, while_waiting) {}

  destination target;
  storage::writer_lock lock;
  descriptor room;  // Nameless, so that no crash leaves it behind.
  std::uint64_t room_size = 0;
};

locked_file::locked_file(const std::filesystem::path& path, hold duration,
                         const std::function<void()>& while_waiting)
    : state_(std::make_unique<state>(path, duration, while_waiting)) {}

locked_file::~locked_file() = default;

const std::filesystem::path& locked_file::path() const { return state_->target.path(); }

void locked_file::reserve(std::uint64_t size) {
  while (state_->room_size < size) {
    state_->lock.require_held();
    if (!state_->room) state_->room = draft(state_->target, 0600).take_file();
    const int code = posix_fallocate(state_->room.get(), 0, static_cast<off_t>(size));
    if (code != 0 && code != EINTR) fail("write", path(), code);
    if (code == 0) state_->room_size = size;
  }
}

void locked_file::replace(const std::function<void(const byte_sink&)>& write) {
  state_->room = descriptor();
  state_->room_size = 0;
  state_->lock.require_held();
  const auto old = state_->target.replaceable_status();
  // The old file may be private, so the draft is too until it has the old file's permissions.
  draft next(state_->target, old ? 0600 : 0666);
  write([&](std::span<const std::byte> bytes) { next.append(bytes); });
  if (old) next.inherit(*old);
  next.sync_and_close();
  state_->lock.require_held();
  next.publish();
}

}  // namespace maybeset
