#pragma once

#include <sys/stat.h>

#include <string>
#include <thread>

#include "maybeset/files.hpp"
#include "storage/destination.hpp"
#include "storage/system.hpp"

namespace maybeset::storage {

/// A kernel lock on a hidden file beside the destination, which is itself replaced at each save and
/// may not exist. The holder removes the hidden file; one left by a killed holder locks nothing.
class writer_lock {
 public:
  writer_lock(const destination& target, locked_file::hold duration,
              const std::function<void()>& while_waiting);
  writer_lock(const writer_lock&) = delete;
  writer_lock& operator=(const writer_lock&) = delete;
  ~writer_lock();

  /// Throws in a forked child, or if someone removed the hidden file: another writer may be at
  /// work.
  void require_held() const;

 private:
  bool try_lock(locked_file::hold duration);
  bool open_lock_file();
  bool lock_file_is_current() const;
  static void drop_all_in_child();

  const destination& target_;
  std::string name_;
  descriptor file_;
  struct stat identity_ {};
  std::thread::id thread_ = std::this_thread::get_id();
  int refusals_ = 0;
};

}  // namespace maybeset::storage
