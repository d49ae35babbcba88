#include "storage/writer_lock.hpp"

#include <fcntl.h>
#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <vector>

#include "maybeset/error.hpp"

namespace maybeset::storage {
namespace {

/// This process's locks. Lock files are open only under the mutex or on the list, so a fork knows
/// them all.
struct held_locks {
  std::mutex mutex;
  std::vector<writer_lock*> list;
};

held_locks& held() {
  static auto* const locks = new held_locks;  // Outlives any static locked_file.
  return *locks;
}

bool same_file(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/// A brief holder locks one byte, and an indefinite one a byte more than its process id. So the
/// lock itself tells others whether to wait, and the news ends with the holder.
struct flock byte_range(short type, off_t length) {
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_len = length;
  return range;
}

[[noreturn]] void refuse(const destination& target, const std::string& why) {
  throw error(error_code::locked, "cannot write " + in_quotes(target.path().native()) + ": " + why);
}

}  // namespace

writer_lock::writer_lock(const destination& target, locked_file::hold duration,
                         const std::function<void()>& while_waiting)
    : target_(target), name_(target.companion("lock")) {
  [[maybe_unused]] static const int watching_forks =
      pthread_atfork([] { held().mutex.lock(); }, [] { held().mutex.unlock(); }, drop_all_in_child);

  // We poll, because a blocked call would never learn that an indefinite holder had got in first.
  using namespace std::chrono_literals;
  for (auto pause = 100us;; pause = std::min(2 * pause, 10'000us)) {
    {
      const std::scoped_lock guard(held().mutex);
      held().list.reserve(held().list.size() + 1);
      if (try_lock(duration)) {
        held().list.push_back(this);
        return;
      }
      file_.close();
    }
    if (while_waiting) while_waiting();
    std::this_thread::sleep_for(pause);
  }
}

writer_lock::~writer_lock() {
  const std::scoped_lock guard(held().mutex);
  std::erase(held().list, this);
  if (file_ && lock_file_is_current()) unlinkat(target_.folder(), name_.c_str(), 0);
  file_.close();
}

void writer_lock::require_held() const {
  if (!file_) refuse(target_, "its lock stayed with the parent of this process; save it there");
  if (lock_file_is_current()) return;
  if (errno != ENOENT) fail("lock", target_.path());
  refuse(target_, "its lock file " + in_quotes(name_) +
                      " was removed, so another writer may have changed it; start again");
}

bool writer_lock::try_lock(locked_file::hold duration) {
  if (!open_lock_file()) return false;
  if (fstat(file_.get(), &identity_) != 0) fail("lock", target_.path());
  for (const writer_lock* other : held().list) {
    if (other->thread_ == thread_ && same_file(other->identity_, identity_)) {
      refuse(target_, "this thread has already locked it; finish that update first");
    }
  }

  // These locks belong to the open file, not the process, so they keep threads apart too.
  auto range = byte_range(F_WRLCK, duration == locked_file::hold::briefly ? 1 : 1 + getpid());
  if (fcntl(file_.get(), F_OFD_SETLK, &range) == 0) {
    if (lock_file_is_current()) return true;
    if (errno != ENOENT) fail("lock", target_.path());
    return false;  // The last holder removed it after we opened it.
  }
  if (errno != EAGAIN && errno != EACCES && errno != EINTR) fail("lock", target_.path());

  range = byte_range(F_WRLCK, 1);
  if (fcntl(file_.get(), F_OFD_GETLK, &range) != 0) fail("lock", target_.path());
  if (range.l_type != F_UNLCK && range.l_len > 1) {
    refuse(target_, "process " + std::to_string(range.l_len - 1) +
                        " holds it for as long as it runs; stop that process or use another file");
  }
  return false;
}

/// False: try again.
bool writer_lock::open_lock_file() {
  const auto open_with = [&](int flags) {
    file_ = descriptor(uninterrupted([&] {
      return openat(target_.folder(), name_.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC | flags, 0666);
    }));
    return static_cast<bool>(file_);
  };
  if (open_with(O_CREAT | O_EXCL)) {
    // Whatever our umask, other users of a shared folder must be able to queue behind us.
    fchmod(file_.get(), 0666);
    return true;
  }
  if (errno != EEXIST) fail("write", target_.path());
  if (open_with(0)) return true;
  // It has just been removed, or its maker has yet to reach the fchmod above.
  if (errno == ENOENT || (errno == EACCES && ++refusals_ < 100)) return false;
  const int cause = errno;
  fail("lock", target_.path(), cause,
       in_quotes(name_) + " beside it cannot be opened (" + std::generic_category().message(cause) +
           "); remove that if no other writer is running");
}

/// If not, errno says why: ENOENT if it was removed or replaced.
bool writer_lock::lock_file_is_current() const {
  struct stat named {};
  if (fstatat(target_.folder(), name_.c_str(), &named, AT_SYMLINK_NOFOLLOW) != 0) return false;
  errno = ENOENT;
  return same_file(named, identity_);
}

/// A child's copy of a descriptor would keep the lock alive after the parent had died.
void writer_lock::drop_all_in_child() {
  for (writer_lock* lock : held().list) lock->file_.close();
  held().list.clear();
  held().mutex.unlock();
}

}  // namespace maybeset::storage
