#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <cstdio>
#include <string>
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

  /// Gives access to those who had it to the old file, and to nobody else.
  void inherit_access(const struct stat& old) {
    mode_t mode = old.st_mode & 07777;
    const bool keeps_group = change_owner(old.st_uid, old.st_gid) || change_owner(-1, old.st_gid);
    // Our own group gets no more than strangers had.
    if (!keeps_group) mode &= ~S_IRWXG | ((mode & S_IRWXO) << 3);
    inherit_access_list();
    // File systems without permissions, such as FAT, refuse.
    check(fchmod(file_.get(), mode) == 0 || errno == EPERM || errno == ENOTSUP);
  }

  void sync_and_close() {
    check(uninterrupted([&] { return fsync(file_.get()); }) == 0);
    check(file_.close());
  }

  void publish() {
    check(renameat(target_.folder(), name_.c_str(), target_.folder(), target_.name()) == 0);
    published_ = true;
    // EINVAL: this file system has no way to sync a folder.
    if (uninterrupted([&] { return fsync(target_.folder()); }) == 0 || errno == EINVAL) return;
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

  /// With an ACL, the mode's group bits are only a mask: the mode alone would let others in.
  void inherit_access_list() {
    constexpr const char* attribute = "system.posix_acl_access";
    std::vector<char> list(65536);  // The most that an attribute holds.
    const ssize_t size = getxattr(target_.real_path().c_str(), attribute, list.data(), list.size());
    if (size >= 0) {
      check(fsetxattr(file_.get(), attribute, list.data(), static_cast<std::size_t>(size), 0) == 0);
    } else if (errno != ENOTSUP) {
      check(errno == ENODATA);
      // The draft may have taken the folder's default list.
      check(fremovexattr(file_.get(), attribute) == 0 || errno == ENODATA);
    }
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
};

locked_file::locked_file(const std::filesystem::path& path, hold duration,
                         const std::function<void()>& while_waiting)
    : state_(std::make_unique<state>(path, duration, while_waiting)) {}

locked_file::~locked_file() = default;

const std::filesystem::path& locked_file::path() const { return state_->target.path(); }

void locked_file::replace(const std::function<void(const byte_sink&)>& write) {
  state_->lock.require_held();
  const auto old = state_->target.replaceable_status();
  // The old file may be private, so the draft is too until it has the old file's permissions.
  draft next(state_->target, old ? 0600 : 0666);
  write([&](std::span<const std::byte> bytes) { next.append(bytes); });
  if (old) next.inherit_access(*old);
  next.sync_and_close();
  state_->lock.require_held();
  next.publish();
}

}  // namespace maybeset
