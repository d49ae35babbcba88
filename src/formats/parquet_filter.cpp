// A bare Parquet filter: a Thrift header, then split blocks.

#include "formats/parquet_filter.hpp"

#include <array>
#include <bit>

#include "formats/sizing.hpp"
#include "formats/thrift.hpp"
#include "kernels/foreign_hashes.hpp"
#include "kernels/split_blocks.hpp"
#include "layout/split_block.hpp"
#include "maybeset/foreign_shapes.hpp"

namespace maybeset::formats {
namespace {

namespace split_block = core::split_block;
using split_block::block_bytes;

/// Arrow refuses a larger filter, and one whose size is not a power of two.
constexpr std::uint64_t max_portable_bytes = std::uint64_t{128} << 20;

class parquet_filter final : public foreign_filter {
 public:
  parquet_filter(std::uint64_t size_in_bytes, key_encoding encoding, rate_promise promise = {})
      : foreign_filter(parquet_format, {size_in_bytes / 8, size_in_bytes * 8, 8}, encoding,
                       promise) {}

  std::span<std::byte> writable_blocks() { return std::as_writable_bytes(writable_words()); }

  std::unique_ptr<any_filter> clone() const override {
    return std::make_unique<parquet_filter>(*this);
  }
  void write(const byte_sink& sink) const override {
    // Field 1 is the size, as a zigzag varint. Fields 2 to 4 each choose their union's first
    // member.
    std::string header = '\x15' + thrift::varint(2 * blocks().size());
    for (int field = 2; field <= 4; ++field) header.append("\x1c\x1c\0\0", 4);
    header += '\0';
    sink(std::as_bytes(std::span(header)));
    sink(blocks());
  }

 private:
  using hash_chunk = std::array<std::uint64_t, max_chunk_keys>;

  byte_span blocks() const { return std::as_bytes(words()); }
  named_numbers shape() const override { return {{"blocks", blocks().size() / block_bytes}}; }
  bit_usage usage_of(std::span<const std::uint64_t> words) const override {
    return usage_of_split_blocks(std::as_bytes(words));
  }
  /// Every filter has eight hashes, so they imply nothing. This is parquet-java's default too.
  double implied_error_rate() const override { return default_error_rate; }
  /// Blocks fill unevenly, so below 0.1% the rate rises faster than the mean fill would have it.
  double keys_that_fit(double rate) const override {
    const double if_even = foreign_filter::keys_that_fit(rate);
    return rate_limit() >= 1e-3 ? if_even : std::min(if_even, 1 + if_even / 4);
  }

  /// The kernels hash integers themselves, while they wait for memory.
  static core::split_block_keys for_kernel(const key_chunk& keys, hash_chunk& hashes) {
    if (keys.integers != nullptr) return {{keys.integers, keys.size}, false};
    core::hash_for_parquet({keys.strings, keys.size}, hashes.data());
    return {{hashes.data(), keys.size}};
  }

  void add(const key_chunk& keys) override {
    hash_chunk scratch;
    core::insert_in_split_blocks(writable_blocks(), for_kernel(keys, scratch));
  }
  void find(const key_chunk& keys, bool* answers) const override {
    hash_chunk scratch;
    core::find_in_split_blocks(blocks(), for_kernel(keys, scratch), answers);
  }
  void try_add(const key_chunk& keys, bool* is_new) override {
    hash_chunk scratch;
    core::try_insert_in_split_blocks(writable_blocks(), for_kernel(keys, scratch), is_new);
  }
};

bool is_valid_size(std::uint64_t size_in_bytes) {
  return size_in_bytes != 0 && size_in_bytes <= INT32_MAX && size_in_bytes % block_bytes == 0;
}

struct filter_header {
  byte_span rest;  // All that follows it.
  std::uint64_t size = 0;
};

/// Nothing if the algorithm, hash or compression is unknown.
std::optional<filter_header> header_of(byte_span bytes) {
  thrift_reader header(bytes);
  std::uint64_t size = 0;
  std::array<std::int64_t, 3> choices{};  // Of algorithm, hash and compression.
  header.fields([&](std::int64_t field) {
    if (field == 1) size = static_cast<std::uint64_t>(header.integer());
    if (field >= 2 && field <= 4) header.fields([&](std::int64_t id) { choices[field - 2] = id; });
  });
  if (std::ranges::count(choices, 0) != 0) throw_damaged("a filter's header is incomplete");
  if (std::ranges::count(choices, 1) != 3) return std::nullopt;
  if (!is_valid_size(size)) throw_damaged("a filter's header gives an impossible size");
  return filter_header{header.rest(), size};
}

bool starts(byte_span file) { return as_text(file).starts_with('\x15'); }

std::uint64_t length_of_bare(byte_span start) {
  const std::optional<filter_header> header = header_of(start);
  if (!header) throw_damaged("its algorithm, hash or compression is unknown");
  return start.size() - header->rest.size() + header->size;
}

std::uint64_t max_length(byte_span start) {
  // Today's headers have at most 19 bytes, but Thrift lets writers add fields.
  constexpr std::size_t longest_header = 1024;
  return start.size() < longest_header ? unknown_length : length_of_bare(start);
}

byte_span blocks_in_bare(byte_span file) {
  require_length(file, length_of_bare(file));
  return split_blocks_in(file).value_or(byte_span());
}

std::unique_ptr<foreign_filter> read(const shared_bytes& file, key_encoding encoding) {
  const byte_span blocks = blocks_in_bare(file.bytes);
  auto filter = std::make_unique<parquet_filter>(blocks.size(), encoding);
  std::ranges::copy(blocks, filter->writable_blocks().begin());
  return filter;
}

std::unique_ptr<any_filter> make(rate_promise promise, key_encoding encoding) {
  const auto blocks = split_blocks_for(promise, max_portable_bytes / block_bytes);
  if (!blocks) parquet_format.throw_too_large("Parquet's readers take at most 128 MiB");
  return std::make_unique<parquet_filter>(*blocks * block_bytes, encoding, promise);
}

constexpr std::array encodings{key_encoding::text, key_encoding::integer, key_encoding::int32,
                               key_encoding::hex};

}  // namespace

constinit const foreign_format parquet_format{.name = "parquet",
                                              .title = "bare Parquet filter",
                                              .type = "split-block",
                                              .encodings = encodings,
                                              .starts = starts,
                                              .max_length = max_length,
                                              .check = [](byte_span file) { blocks_in_bare(file); },
                                              .read = read,
                                              .make = make};

std::optional<byte_span> split_blocks_in(byte_span bytes) {
  const std::optional<filter_header> header = header_of(bytes);
  if (!header) return std::nullopt;
  if (header->size > header->rest.size()) {
    throw_damaged("a filter's header asks for " + std::to_string(header->size) +
                  " bytes, and only " + std::to_string(header->rest.size()) + " follow");
  }
  return header->rest.first(header->size);
}

bit_usage usage_of_split_blocks(byte_span blocks) {
  std::uint64_t set_bits = 0;
  double passing_patterns = 0;  // Of 32^8 in each block.
  for (std::size_t at = 0; at < blocks.size(); at += block_bytes) {
    std::uint64_t patterns = 1;
    for (const std::uint32_t word : split_block::block_at(&blocks[at])) {
      const auto set = static_cast<std::uint64_t>(std::popcount(word));
      set_bits += set;
      patterns *= set;
    }
    passing_patterns += static_cast<double>(patterns);
  }
  bit_usage usage = bit_usage::of(set_bits, blocks.size() * 8, 8);
  usage.error_rate = passing_patterns * 0x1p-40 * block_bytes / static_cast<double>(blocks.size());
  return usage;
}

}  // namespace maybeset::formats

std::unique_ptr<maybeset::any_filter> maybeset::make_filter(const parquet_shape& shape,
                                                            std::string_view key_type) {
  formats::parquet_format.require_shape(formats::is_valid_size(shape.size_in_bytes),
                                        "whole blocks of 32 bytes, and less than 2 GiB");
  return std::make_unique<formats::parquet_filter>(
      shape.size_in_bytes, formats::parquet_format.known_encoding_for(key_type));
}
