// Our own file format. docs/file-format.md describes it.

#include "maybeset/core/stored_filter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "maybeset/error.hpp"
#include "maybeset/options.hpp"
#include "storage/checksums.hpp"
#include "storage/compression.hpp"

namespace maybeset::core {
namespace {

static_assert(std::endian::native == std::endian::little, "files hold words as memory does");

using byte_span = std::span<const std::byte>;

constexpr std::array<char, 8> magic{'\x89', 'M', 'A', 'Y', 'B', 'E', '\r', '\n'};
constexpr std::uint32_t format_version = 1;
constexpr std::uint32_t max_arrays = 128;
constexpr std::uint64_t alignment = 64;

struct fixed_fields {
  std::array<char, 8> magic;
  std::uint32_t version;
  filter_type type;
  key_kind kind;
  std::uint8_t wide;
  std::uint8_t name_length;
  std::uint64_t array_count;
  std::uint64_t seed;
  std::uint64_t capacity;
  double error_rate;
  std::uint64_t state;

  std::uint64_t name_offset() const { return sizeof(*this) + array_count * sizeof(array_header); }
};
static_assert(sizeof(fixed_fields) == 56 && sizeof(array_header) == 24);

constexpr std::uint64_t padded(std::uint64_t size) {
  return (size + alignment - 1) / alignment * alignment;
}

/// Its last eight bytes are its checksum.
std::uint64_t header_size(const fixed_fields& fields) {
  return padded(fields.name_offset() + fields.name_length + 8);
}

template <class Value>
Value read_at(byte_span bytes, std::uint64_t offset) {
  Value value;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

/// 0 if it is empty or absurdly large.
std::uint64_t size_of(const array_header& array) {
  const __uint128_t bits = __uint128_t{array.blocks} * array.sections * array.block_bits;
  return bits > (std::uint64_t{1} << 56) ? 0 : static_cast<std::uint64_t>((bits + 63) / 64 * 8);
}

bool is_known(const fixed_fields& fields) {
  return fields.type >= filter_type::growing && fields.type <= filter_type::window &&
         fields.kind <= key_kind::custom && fields.wide <= 1;
}

bool makes_sense(const fixed_fields& fields) {
  const bool rate_is_valid = fields.error_rate == 0 || (fields.error_rate >= min_error_rate &&
                                                        fields.error_rate <= max_error_rate);
  return rate_is_valid && (fields.name_length == 0 || fields.kind == key_kind::custom) &&
         fields.capacity <= key_count::max;
}

/// The checksums hold, so the file is as its writer meant it.
[[noreturn]] void refuse_unknown(const std::string& file_name, std::string_view what) {
  throw error(error_code::damaged,
              file_name + " needs a newer release of maybeset, or was written wrongly: " +
                  std::string(what));
}

/// A file, or its start, whose header is sound as far as it goes.
class file_reader {
 public:
  file_reader(const shared_bytes& file, std::string_view origin)
      : file_(file), name_(origin.empty() ? "the data" : in_quotes(origin)) {
    if (read_header()) measure();
  }

  /// What the header calls for, or unknown_length if the bytes end inside it.
  std::uint64_t length() const { return length_; }

  stored_filter read(open_mode mode) const {
    require(length_ != unknown_length, "it ends inside its header");
    if (file_.bytes.size() != length_) {
      refuse_damaged(name_, "it has " + std::to_string(file_.bytes.size()) +
                                " bytes where its header calls for " + std::to_string(length_));
    }
    const auto* const name = reinterpret_cast<const char*>(&file_.bytes[fields_.name_offset()]);
    key_hasher hasher(fields_.kind, fields_.seed, std::string(name, fields_.name_length));
    hasher.set_wide(fields_.wide != 0);
    stored_filter stored{
        {fields_.type, std::move(hasher), fields_.capacity, fields_.error_rate, fields_.state}, {}};

    std::uint64_t offset = header_size(fields_);
    std::uint64_t chunks_before = 0;
    for (const array_header& array : arrays_) {
      const std::uint64_t size = size_of(array);
      const byte_span padding = file_.bytes.subspan(offset + size, padded(size) - size);
      require(std::ranges::all_of(padding, [](std::byte b) { return b == std::byte{}; }),
              "its padding is not zero");
      const checksummed_array bytes{file_.bytes.subspan(offset, size),
                                    &file_.bytes[checksums_offset_ + 8 * chunks_before],
                                    header_checksum_ + chunks_before, name_};
      stored.arrays.push_back(
          {array, mode == open_mode::map ? bytes.map(file_.owner) : bytes.copy()});
      offset += padded(size);
      chunks_before += chunk_count(size);
    }
    return stored;
  }

 private:
  void require(bool holds, std::string_view what) const {
    if (!holds) refuse_damaged(name_, what);
  }

  /// False if the bytes end inside it.
  bool read_header() {
    const byte_span bytes = file_.bytes;
    if (!has_native_magic(bytes)) {
      storage::require_uncompressed(bytes, name_);
      throw error(error_code::damaged,
                  name_ + (bytes.empty() ? " is empty, and so" : " is") + " not a maybeset filter");
    }
    if (bytes.size() < sizeof fields_) return false;
    fields_ = read_at<fixed_fields>(bytes, 0);
    if (fields_.version != format_version) {
      throw error(error_code::damaged, name_ + " has format version " +
                                           std::to_string(fields_.version) +
                                           ": it needs a newer release of maybeset, or is damaged");
    }
    require(fields_.array_count >= 1 && fields_.array_count <= max_arrays, "its header is invalid");
    const std::uint64_t size = header_size(fields_);
    if (bytes.size() < size) return false;
    header_checksum_ = read_at<std::uint64_t>(bytes, size - 8);
    require(header_checksum_ == checksum(bytes.first(size - 8), 0),
            "its header fails its checksum");
    if (!is_known(fields_)) refuse_unknown(name_, "its type, kind of key or hash is unknown");
    if (!makes_sense(fields_)) refuse_unknown(name_, "a field of its header is out of range");
    for (std::uint64_t i = 0; i < fields_.array_count; ++i) {
      arrays_.push_back(read_at<array_header>(bytes, sizeof fields_ + i * sizeof(array_header)));
    }
    return true;
  }

  void measure() {
    checksums_offset_ = header_size(fields_);
    std::uint64_t chunks = 0;
    for (const array_header& array : arrays_) {
      require(size_of(array) != 0, "its header gives an impossible size");
      checksums_offset_ += padded(size_of(array));
      chunks += chunk_count(size_of(array));
    }
    length_ = checksums_offset_ + 8 * chunks;
  }

  const shared_bytes& file_;
  std::string name_;
  fixed_fields fields_{};
  std::vector<array_header> arrays_;
  std::uint64_t header_checksum_ = 0;
  std::uint64_t checksums_offset_ = 0;
  std::uint64_t length_ = unknown_length;
};

/// All but the checksum.
std::vector<std::byte> encode_header(const filter_header& header,
                                     std::span<const array_view> arrays) {
  const key_hasher& hasher = header.hasher;
  const fixed_fields fields{.magic = magic,
                            .version = format_version,
                            .type = header.type,
                            .kind = hasher.kind(),
                            .wide = static_cast<std::uint8_t>(hasher.wide()),
                            .name_length = static_cast<std::uint8_t>(hasher.name().size()),
                            .array_count = arrays.size(),
                            .seed = hasher.seed(),
                            .capacity = header.capacity,
                            .error_rate = header.error_rate,
                            .state = header.state};
  std::vector<std::byte> bytes(header_size(fields) - 8);
  std::byte* at = bytes.data();
  const auto put = [&at](auto values) { at = std::ranges::copy(std::as_bytes(values), at).out; };
  put(std::span(&fields, 1));
  for (const array_view& array : arrays) put(std::span(&array.header, 1));
  put(std::span(hasher.name()));
  return bytes;
}

}  // namespace

std::string_view name_of(filter_type type) {
  constexpr std::array names{"filter", "fixed", "classic", "counting", "window"};
  return names.at(static_cast<std::size_t>(type) - 1);
}

bool has_native_magic(byte_span bytes) {
  return bytes.size() >= magic.size() && std::memcmp(bytes.data(), magic.data(), magic.size()) == 0;
}

std::uint64_t stored_length(byte_span start, std::string_view origin) {
  if (start.size() < magic.size()) return unknown_length;
  const shared_bytes file{start, nullptr};
  return file_reader(file, origin).length();
}

stored_filter read_stored(const shared_bytes& file, open_mode mode, std::string_view origin) {
  return file_reader(file, origin).read(mode);
}

void write_stored(const filter_header& header, std::span<const array_view> arrays,
                  const byte_sink& sink) {
  if (std::ranges::any_of(arrays, [](const array_view& array) { return array.words.empty(); })) {
    throw error(error_code::invalid_argument,
                "this filter has been moved from, and has no bits to save");
  }
  const std::vector<std::byte> head = encode_header(header, arrays);
  const std::uint64_t header_checksum = checksum(head, 0);
  sink(head);
  sink(std::as_bytes(std::span(&header_checksum, 1)));
  std::vector<std::uint64_t> checksums;
  for (const array_view& array : arrays) {
    const byte_span bytes = std::as_bytes(array.words);
    for (std::uint64_t i = 0; i < chunk_count(bytes.size()); ++i) {
      checksums.push_back(checksum(chunk_of(bytes, i), header_checksum + checksums.size()));
    }
    sink(bytes);
    static constexpr std::array<std::byte, alignment> zeroes{};
    if (bytes.size() % alignment != 0) sink(byte_span(zeroes).subspan(bytes.size() % alignment));
  }
  sink(std::as_bytes(std::span(checksums)));
}

void require_stored(bool holds, std::string_view what) {
  if (!holds) refuse_unknown("the filter", what);
}

void require_type(const stored_filter& stored, filter_type type) {
  const auto class_name = [](filter_type named) {
    return std::string(name_of(named)) + (named == filter_type::growing ? "" : "_filter");
  };
  if (stored.header.type != type) {
    const std::string held = class_name(stored.header.type);
    throw error(error_code::mismatch, "this file holds a " + held + ", not a " + class_name(type) +
                                          "; open it as a " + held);
  }
}

}  // namespace maybeset::core
