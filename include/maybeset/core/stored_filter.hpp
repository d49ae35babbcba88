#pragma once

// What a file holds, for every type of filter. docs/file-format.md gives the bytes.

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "maybeset/core/bit_memory.hpp"
#include "maybeset/core/hash.hpp"
#include "maybeset/files.hpp"

namespace maybeset::core {

enum class filter_type : std::uint8_t {
  growing = 1,
  fixed = 2,
  classic = 3,
  counting = 4,
  window = 5,
};

std::string_view name_of(filter_type type);

struct filter_header {
  filter_type type = filter_type::growing;
  key_hasher hasher{key_kind::unset};
  std::uint64_t capacity = 0;
  double error_rate = 0;    // 0: none was promised.
  std::uint64_t state = 0;  // The type's own.
};

/// An array is blocks x sections x block_bits bits, rounded up to whole words.
struct array_header {
  std::uint64_t blocks = 0;
  std::uint32_t sections = 0;
  std::uint32_t block_bits = 0;
  std::uint64_t tag = 0;  // The type's own.
};

struct stored_array {
  array_header header;
  bit_memory memory;
};

struct array_view {
  array_header header;
  std::span<const std::uint64_t> words;
};

struct stored_filter {
  filter_header header;
  std::vector<stored_array> arrays;  // At least one.
};

enum class open_mode { copy, map };

bool has_native_magic(std::span<const std::byte> bytes);
/// The length_rule of our format.
std::uint64_t stored_length(std::span<const std::byte> start, std::string_view origin);

/// The one validator. It checks lengths and checksums; what the fields mean is for the type's
/// constructor to check. `origin` names the file in messages.
stored_filter read_stored(const shared_bytes& file, open_mode mode, std::string_view origin);

void write_stored(const filter_header& header, std::span<const array_view> arrays,
                  const byte_sink& sink);

/// For constructors from a stored_filter: throws `damaged` with `what` unless `holds`.
void require_stored(bool holds, std::string_view what);
/// Throws unless the file holds this type, and says which type opens it.
void require_type(const stored_filter& stored, filter_type type);

}  // namespace maybeset::core
