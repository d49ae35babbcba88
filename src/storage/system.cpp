#include "storage/system.hpp"

#include <string>
#include <system_error>

#include "maybeset/error.hpp"

namespace maybeset::storage {
namespace {

std::string_view way_out(int os_error) {
  switch (os_error) {
    case ENOENT:
    case ENOTDIR:
    case ELOOP:
    case ENAMETOOLONG:
      return "check the path";
    case EISDIR:
      return "name a file, not a folder";
    case EACCES:
    case EPERM:
      return "check the permissions of the file and its folder";
    case ENOSPC:
    case EDQUOT:
      return "free some space or use another disk";
    case EFBIG:
      return "raise the limit on file size (ulimit -f) or use another disk";
    case EROFS:
    case ENOLCK:
      return "use another disk";
    case EBUSY:
      return "in a container, mount the file's folder rather than the file";
    case EMFILE:
    case ENFILE:
      return "close some files or raise the limit (ulimit -n)";
    case ENOMEM:
      return "free some memory or raise the limit (ulimit -v)";
    default:
      return "check the disk and try again";
  }
}

}  // namespace

void fail(std::string_view verb, const std::filesystem::path& path, int os_error) {
  fail(verb, path, os_error,
       std::generic_category().message(os_error).append("; ").append(way_out(os_error)));
}

void fail(std::string_view verb, const std::filesystem::path& path, int os_error,
          std::string_view cause_and_way_out) {
  std::string message = "cannot ";
  message.append(verb).append(" ").append(in_quotes(path.native()));
  message.append(": ").append(cause_and_way_out);
  throw error(os_error == ENOMEM ? error_code::out_of_memory : error_code::io, message, os_error);
}

void require_usable_name(std::string_view verb, const std::filesystem::path& path) {
  if (path.empty()) fail(verb, path, ENOENT, "the name is empty; name a file");
  if (path.native().find('\0') != std::string::npos) {
    fail(verb, path, EINVAL, "the name holds a NUL byte; check the path");
  }
}

}  // namespace maybeset::storage
