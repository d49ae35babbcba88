#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "storage/system.hpp"

namespace maybeset::storage {

/// Where a path leads once symlinks are followed: a name in an open folder. The file need not
/// exist.
class destination {
 public:
  /// Throws unless the file may be replaced.
  explicit destination(std::filesystem::path path);

  /// As the user gave it.
  const std::filesystem::path& path() const { return path_; }
  int folder() const { return folder_.get(); }
  const char* name() const { return name_.c_str(); }

  /// The name of a hidden file beside this one, the same for every writer.
  std::string companion(std::string_view role) const;
  /// The file's status, if it exists. Throws unless it may be replaced.
  std::optional<struct stat> replaceable_status() const;

 private:
  std::filesystem::path path_;
  std::string name_;
  descriptor folder_;
};

}  // namespace maybeset::storage
