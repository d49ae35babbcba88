#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "system/descriptor.hpp"

namespace maybeset::cli {

/// Notices that a regular file changes while it is read. It may grow, as a log does.
class file_watch {
 public:
  /// How much is read again if the file's times have changed.
  enum class effort {
    ends,     // Its first and last few bytes.
    bounded,  // Also every piece, but for a file that keeps growing only a tenth of the time.
    full,
  };

  explicit file_watch(const descriptor& file);

  /// Takes a checksum of these bytes of the file. Safe from many threads at once.
  void remember(std::uint64_t offset, std::string_view bytes);

  /// Throws bad_input unless the file is as it was, or has been appended to.
  void require_same(effort how);

 private:
  struct piece {
    std::uint64_t offset;
    std::size_t size;
    std::uint64_t checksum;
  };

  piece read_piece(std::uint64_t offset, std::size_t size) const;
  void require_pieces(const std::vector<piece>& pieces) const;

  const descriptor& file_;
  std::optional<file_state> first_;
  std::vector<piece> ends_;

  std::mutex mutex_;
  std::vector<piece> pieces_;
  std::optional<file_state> trusted_;  // In which all the pieces were as remembered.
  std::chrono::steady_clock::time_point rests_until_;
};

}  // namespace maybeset::cli
