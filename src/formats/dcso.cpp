// DCSO's bloom, version 1: six little-endian fields, the words, then attached data to the end. The
// whole file may be gzip.

#include <array>
#include <bit>
#include <cmath>

#include "formats/gzip.hpp"
#include "formats/probed_filter.hpp"
#include "formats/sizing.hpp"
#include "kernels/foreign_hashes.hpp"
#include "maybeset/core/hash.hpp"
#include "maybeset/foreign_shapes.hpp"

namespace maybeset::formats {
namespace {

struct file_header {
  std::uint64_t version;
  std::uint64_t capacity;
  double error_rate;
  std::uint64_t hashes;
  std::uint64_t bits;
  std::uint64_t count;
};

constexpr std::uint64_t max_bits = std::uint64_t{1} << 48;
/// No header bounds the attached data, so gzip could make it a thousand times the file, and a
/// pipe endless.
constexpr std::size_t max_attached_data = std::size_t{64} << 20;
/// Its extra field alone may have 64 KiB.
constexpr std::size_t max_gzip_header = std::size_t{128} << 10;

std::uint64_t words_for(std::uint64_t bits) { return (bits + 63) / 64; }

/// The low bits of a key's hash decide those of all its probes. So a size that is mostly factors of
/// two ties the probes together, and its rate is far above what the fill suggests.
bool ties_probes(std::uint64_t bits) {
  return bits % 16 == 0 && bits >> std::countr_zero(bits) < 256;
}

/// DCSO's own formula comes within a few percent of the rate.
bool can_hold_capacity(const dcso_shape& shape) {
  const auto hashes = static_cast<double>(shape.hashes);
  const double load =
      hashes * static_cast<double>(shape.capacity) / static_cast<double>(shape.bits);
  return !ties_probes(shape.bits) &&
         std::pow(-std::expm1(-load), hashes) <= 1.25 * shape.error_rate;
}

struct dcso_probes {
  using cursor = std::uint64_t;

  std::uint64_t hashes;
  modulus bits;

  static std::uint64_t modulo_prime(std::uint64_t value) {
    constexpr std::uint64_t prime = 0 - std::uint64_t{59};
    return value >= prime ? value - prime : value;
  }
  template <class Use>
  void with_start(const key_chunk& keys, Use use) const {
    std::array<std::uint64_t, max_chunk_keys> starts;
    core::hash_for_dcso({keys.strings, keys.size}, starts.data());
    use([&](std::size_t i) { return modulo_prime(starts[i]); });
  }
  std::uint64_t probes() const { return hashes; }
  std::uint64_t next(cursor& at) const {
    at = modulo_prime(at * (0 - std::uint64_t{1469}));
    return bits.of(at);
  }
};

class dcso_filter final : public probed_filter<dcso_probes> {
 public:
  dcso_filter(dcso_shape shape, key_encoding encoding, std::uint64_t count = 0)
      : probed_filter(dcso_format, {words_for(shape.bits), shape.bits, shape.hashes}, encoding,
                      {shape.capacity, shape.error_rate}, {shape.hashes, modulus(shape.bits)}),
        shape_(std::move(shape)) {
    count_ = count;
  }

  std::string& attached_data() { return shape_.attached_data; }
  const std::string& attached_data() const { return shape_.attached_data; }

  filter_info info() const override {
    filter_info about = probed_filter::info();
    about.details.insert(about.details.end(), {{"recorded_count", count_},
                                               {"attached_bytes", attached_data().size()},
                                               {"gzip", shape_.gzip}});
    return about;
  }
  std::unique_ptr<any_filter> clone() const override {
    return std::make_unique<dcso_filter>(*this);
  }
  void write(const byte_sink& sink) const override {
    const auto write_plain = [this](const byte_sink& plain) {
      write_little(plain, file_header{1, shape_.capacity, shape_.error_rate, shape_.hashes,
                                      shape_.bits, count_});
      plain(std::as_bytes(words()));
      plain(std::as_bytes(std::span(attached_data())));
    };
    shape_.gzip ? write_gzip(sink, write_plain) : write_plain(sink);
  }

 private:
  named_numbers shape() const override {
    return {{"bits", shape_.bits}, {"hashes", shape_.hashes}};
  }
  bool records_promise() const override { return true; }

  double keys_that_fit(double rate) const override {
    const double usual = probed_filter::keys_that_fit(rate);
    if (!ties_probes(shape_.bits)) return usual;
    // At worst the size is all that is left of the hash, and each new bit lets k more values pass.
    const auto hashes = static_cast<double>(shape_.hashes);
    return std::min(usual,
                    (rate_limit() - rate) * static_cast<double>(shape_.bits) / (hashes * hashes));
  }

  /// Where the probes are tied, only asking shows the rate.
  bit_usage usage_of(std::span<const std::uint64_t> words) const override {
    bit_usage usage = probed_filter::usage_of(words);
    if (!ties_probes(shape_.bits)) return usage;
    // Bounded in probes, since a tiny file can claim thousands of hashes.
    const std::uint64_t samples = (1 << 20) / std::max<std::uint64_t>(shape_.hashes, 16);
    double passed = 0;
    for (std::uint64_t i = 0; i < samples; ++i) {
      passed += core::find_probes_of_one(scheme(), core::salt_of(i), [&](std::uint64_t at) {
        return core::test_bit(words.data(), at);
      });
    }
    const double expected = usage.error_rate * samples;
    if (passed > expected + 4 * std::sqrt(expected) + 1) usage.error_rate = passed / samples;
    return usage;
  }

  dcso_shape shape_;
};

bool is_valid(const dcso_shape& shape) {
  return shape.bits >= 1 && shape.bits <= max_bits && shape.hashes >= 1 &&
         shape.hashes <= max_hashes && shape.error_rate >= 0 && shape.error_rate <= 1;
}

/// Gzip that does not show its first field yet counts too, since no other format may be gzip.
bool starts(byte_span file) {
  if (!is_gzip(file)) return file.size() >= 8 && load_little<std::uint64_t>(file.data()) == 1;
  std::uint64_t version = 0;
  const std::size_t size = peek_inflated(file, std::as_writable_bytes(std::span(&version, 1)));
  return size == 0 || version == 1;
}

dcso_shape shape_of(const file_header& header, bool gzip) {
  dcso_shape shape{header.bits, header.hashes, header.capacity, header.error_rate, gzip};
  if (header.version != 1 || !is_valid(shape)) {
    throw_damaged("its header gives an impossible version, size, rate or number of hashes");
  }
  return shape;
}

std::uint64_t max_length(byte_span start) {
  file_header header{};
  if (peek_inflated(start, std::as_writable_bytes(std::span(&header, 1))) < sizeof header) {
    if (start.size() > max_gzip_header) throw_damaged("its gzip stream is damaged");
    return unknown_length;
  }
  const std::uint64_t plain =
      sizeof header + 8 * words_for(shape_of(header, false).bits) + max_attached_data;
  // Deflate's fixed codes take up to nine bits a byte.
  return is_gzip(start) ? plain + plain / 8 : plain;
}

std::pair<dcso_shape, std::uint64_t> read_shape_and_count(inflating_reader& reader, bool gzip) {
  file_header header{};
  if (reader.read(std::as_writable_bytes(std::span(&header, 1))) != sizeof header) {
    throw_damaged("it ends within the header");
  }
  const dcso_shape shape = shape_of(header, gzip);
  const std::uint64_t claimed = sizeof header + 8 * words_for(shape.bits);
  if (claimed > reader.max_size()) {
    throw_damaged("its header asks for " + std::to_string(claimed) + " bytes, more than it has");
  }
  return {shape, header.count};
}

void check(byte_span file) {
  inflating_reader reader(file);
  read_shape_and_count(reader, is_gzip(file));
}

std::unique_ptr<foreign_filter> read(const shared_bytes& file, key_encoding encoding) {
  inflating_reader reader(file.bytes);
  const auto [shape, count] = read_shape_and_count(reader, is_gzip(file.bytes));
  auto filter = std::make_unique<dcso_filter>(shape, encoding, count);
  if (!can_hold_capacity(shape)) filter->distrust_capacity();
  if (file.owner && !shape.gzip) {
    const byte_span words = file.bytes.subspan(sizeof(file_header), 8 * words_for(shape.bits));
    filter->use_in_place({words, file.owner});
    filter->attached_data() = as_text(file.bytes.subspan(sizeof(file_header) + words.size()));
    return filter;
  }
  const auto bits = std::as_writable_bytes(filter->writable_words());
  if (reader.read(bits) != bits.size()) throw_damaged("it ends within the bits");

  std::array<std::byte, 4096> piece;
  while (const std::size_t size = reader.read(piece)) {
    filter->attached_data() += as_text(std::span(piece).first(size));
    if (shape.gzip && filter->attached_data().size() > max_attached_data) {
      throw error(error_code::invalid_argument,
                  "it has more than 64 MiB of attached data inside gzip; decompress it first");
    }
  }
  return filter;
}

std::uint64_t next_prime(std::uint64_t from) {
  for (std::uint64_t candidate = from | 1;; candidate += 2) {
    std::uint64_t factor = 3;
    while (factor * factor <= candidate && candidate % factor != 0) factor += 2;
    if (factor * factor > candidate) return candidate;
  }
}

std::unique_ptr<any_filter> make(rate_promise promise, key_encoding encoding) {
  const auto size = classic_size_for(promise, probing::independent, max_bits / 2);
  if (!size) dcso_format.throw_too_large("its hash has only 64 bits");
  // Keys that differ in their last byte have probes a small multiple of 1469^i apart, and the
  // factors of two tie probes together. A prime above 1469 shares a factor with none of these.
  const std::uint64_t bits = next_prime(std::max<std::uint64_t>(size->bits, 1470));
  return std::make_unique<dcso_filter>(
      dcso_shape{bits, size->hashes, promise.capacity, promise.error_rate}, encoding);
}

constexpr std::array encodings{key_encoding::text, key_encoding::hex};

}  // namespace

constinit const foreign_format dcso_format{.name = "dcso",
                                           .title = "DCSO filter",
                                           .encodings = encodings,
                                           .default_encoding = key_encoding::text,
                                           .starts = starts,
                                           .max_length = max_length,
                                           .check = check,
                                           .read = read,
                                           .make = make};

}  // namespace maybeset::formats

std::unique_ptr<maybeset::any_filter> maybeset::make_filter(const dcso_shape& shape,
                                                            std::string_view key_type) {
  formats::dcso_format.require_shape(formats::is_valid(shape),
                                     "1 to 2^48 bits, 1 to 65535 hashes and a rate from 0 to 1");
  return std::make_unique<formats::dcso_filter>(shape,
                                                formats::dcso_format.known_encoding_for(key_type));
}

std::string_view maybeset::attached_data(const any_filter& filter) {
  const auto* const dcso = dynamic_cast<const formats::dcso_filter*>(&filter);
  return dcso != nullptr ? dcso->attached_data() : std::string_view();
}
