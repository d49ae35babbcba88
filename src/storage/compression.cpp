#include "storage/compression.hpp"

#include <string_view>

#include "maybeset/error.hpp"

namespace maybeset::storage {
namespace {

std::string_view compression_of(std::string_view start) {
  if (start.starts_with("\x1f\x8b")) return "gzip";
  if (start.starts_with("\x28\xb5\x2f\xfd")) return "zstd";
  if (start.starts_with("\xfd\x37zXZ")) return "xz";
  if (start.starts_with("BZh")) return "bzip2";
  if (start.starts_with("\x04\x22\x4d\x18")) return "lz4";
  if (start.starts_with("PK\3\4")) return "zip";
  if (start.starts_with("7z\xbc\xaf")) return "7z";
  // A skippable frame, which pzstd writes first.
  if (start.size() >= 4 && (start[0] & 0xf0) == 0x50 && start.substr(1, 3) == "\x2a\x4d\x18") {
    return "zstd or lz4";
  }
  return {};
}

}  // namespace

void require_uncompressed(std::span<const std::byte> file, const std::string& file_name) {
  const std::string_view name =
      compression_of({reinterpret_cast<const char*>(file.data()), file.size()});
  if (name.empty()) return;
  throw error(error_code::damaged, file_name + " is compressed with " + std::string(name) +
                                       "; if it holds a filter, decompress it first");
}

}  // namespace maybeset::storage
