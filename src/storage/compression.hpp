#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace maybeset::storage {

/// For a file that is no filter: throws `damaged`, and says so, if it starts as compressed data do.
void require_uncompressed(std::span<const std::byte> file, const std::string& file_name);

}  // namespace maybeset::storage
