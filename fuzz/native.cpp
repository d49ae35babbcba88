// Our own file, as it comes and again with its lengths and checksums put right: no mutation would
// pass those, and a hostile writer can.

#include <algorithm>
#include <cstring>
#include <vector>

#include "maybeset/core/stored_filter.hpp"
#include "maybeset/open.hpp"
#include "storage/checksums.hpp"
#include "support.hpp"

namespace maybeset::fuzz {
namespace {

using bytes = std::vector<std::byte>;

// From docs/file-format.md.
constexpr std::size_t name_length_at = 15;
constexpr std::size_t array_count_at = 16;
constexpr std::size_t arrays_at = 56;
constexpr std::size_t array_header_size = 24;

constexpr std::size_t most_bytes = 1 << 17;

template <class Value>
Value value_at(const bytes& file, std::size_t offset) {
  Value value;
  std::memcpy(&value, &file.at(offset), sizeof value);
  return value;
}

void append(bytes& file, std::uint64_t word) {
  std::ranges::copy(std::as_bytes(std::span(&word, 1)), std::back_inserter(file));
}

std::size_t padded(std::size_t size) { return (size + 63) / 64 * 64; }

/// Keeps the input's header, and repeats what follows it to fill the arrays. Empty if too large.
bytes repaired(std::span<const std::byte> input) {
  bytes file(input.begin(), input.end());
  file.resize(std::max(file.size(), arrays_at));
  const std::size_t arrays = value_at<std::uint8_t>(file, array_count_at);
  const std::size_t header_size = padded(arrays_at + arrays * array_header_size +
                                         value_at<std::uint8_t>(file, name_length_at) + 8);
  const auto filling = input.subspan(std::min(header_size, input.size()));
  file.resize(header_size - 8);
  const std::uint64_t header_checksum = core::checksum(file, 0);
  append(file, header_checksum);

  std::vector<std::uint64_t> checksums;
  for (std::size_t i = 0; i < arrays; ++i) {
    const auto array = value_at<core::array_header>(file, arrays_at + i * array_header_size);
    const __uint128_t bits = __uint128_t{array.blocks} * array.sections * array.block_bits;
    const std::size_t start = file.size();
    if (start + bits / 8 > most_bytes) return {};
    const auto size = static_cast<std::size_t>((bits + 63) / 64 * 8);
    file.resize(start + padded(size));
    const std::span body = std::span(file).subspan(start, size);
    for (std::size_t at = 0; at < size && !filling.empty(); at += filling.size()) {
      std::memcpy(&body[at], filling.data(), std::min(filling.size(), size - at));
    }
    for (std::uint64_t chunk = 0; chunk < core::chunk_count(size); ++chunk) {
      checksums.push_back(
          core::checksum(core::chunk_of(body, chunk), header_checksum + checksums.size()));
    }
  }
  for (const std::uint64_t checksum : checksums) append(file, checksum);
  return file;
}

void try_file(const bytes& file) {
  if (!core::has_native_magic(file)) return;
  std::unique_ptr<any_filter> loaded;
  std::unique_ptr<any_filter> mapped;
  accepts([&] { mapped = open_filter({file, nullptr}, "input", {.map = true}); });
  if (mapped) read_from(*mapped);
  if (!accepts([&] { loaded = filter_from_bytes(file); })) return;
  require(mapped && mapped->equals(*loaded), "what loads also maps");
  exercise(*loaded, "");
}

}  // namespace

void try_input(std::span<const std::byte> input) {
  const bytes original(input.begin(), input.end());
  const bytes whole = repaired(input);
  try_file(original);
  if (whole != original) try_file(whole);
}

}  // namespace maybeset::fuzz
