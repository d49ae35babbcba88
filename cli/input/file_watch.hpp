#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "system/descriptor.hpp"

namespace maybeset::cli {

/// Notices that a regular file changes while it is read. It may grow, as a log does.
/// The checks throw bad_input, and pass for anything but a regular file.
class file_watch {
 public:
  explicit file_watch(const descriptor& file);

  /// Quick: it is not shorter, and has not been written to unless it is longer.
  void require_not_rewritten() const;
  /// Not even appended to.
  void require_unwritten() const;

  /// Takes a checksum of mapped text, before that is used. Safe from many threads at once.
  void remember(std::string_view piece);
  /// Also that each piece is what it was. Quick only if the file's times vouch for it.
  void require_same_text();

 private:
  const descriptor& file_;
  std::optional<file_state> first_;
  std::optional<file_state> trusted_;
  std::mutex mutex_;
  std::vector<std::pair<std::string_view, std::uint64_t>> pieces_;
};

}  // namespace maybeset::cli
