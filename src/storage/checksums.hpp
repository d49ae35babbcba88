#pragma once

// An array in a file has a checksum for each chunk, so that a mapped one can be believed in part.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "maybeset/core/bit_memory.hpp"

namespace maybeset::core {

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed);
std::uint64_t chunk_count(std::uint64_t size_in_bytes);
std::span<const std::byte> chunk_of(std::span<const std::byte> bytes, std::uint64_t index);

[[noreturn]] void refuse_damaged(const std::string& file_name, std::string_view what);

struct checksummed_array {
  std::span<const std::byte> bytes;
  const std::byte* checksums;
  std::uint64_t first_seed;  // Each chunk has the next seed, so chunks cannot trade places.
  std::string file_name;

  /// Verified now.
  bit_memory copy() const;
  /// Verified as it is read. `owner` keeps the bytes alive.
  bit_memory map(std::shared_ptr<const void> owner) const;

  void verify(std::span<const std::byte> chunk, std::uint64_t index) const;
};

}  // namespace maybeset::core
