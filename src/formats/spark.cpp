// Spark's BloomFilter.writeTo: version, hashes, a seed (version 2), a word count and the words, all
// big-endian.

#include <array>

#include "formats/probed_filter.hpp"
#include "formats/sizing.hpp"
#include "kernels/foreign_hashes.hpp"
#include "maybeset/foreign_shapes.hpp"

namespace maybeset::formats {
namespace {

constexpr std::uint64_t max_words = INT32_MAX;

template <class Unsigned>
struct spark_probes : complementing_probes<Unsigned> {
  using typename complementing_probes<Unsigned>::cursor;

  std::uint32_t seed;

  template <class Use>
  void with_start(const key_chunk& keys, Use use) const {
    std::array<std::uint32_t, max_chunk_keys> first;
    std::array<std::uint32_t, max_chunk_keys> second;
    const auto hash = [&](const auto* all) {
      core::hash_for_spark(std::span(all, keys.size), seed, {first.data(), second.data()});
    };
    keys.integers != nullptr ? hash(keys.integers) : hash(keys.strings);
    const auto with_sign = [](std::uint32_t value) {
      return static_cast<Unsigned>(static_cast<std::int32_t>(value));
    };
    constexpr Unsigned factor = sizeof(Unsigned) == 8 ? INT32_MAX : 1;
    use([&](std::size_t i) { return cursor{with_sign(first[i]) * factor, with_sign(second[i])}; });
  }
};

using version_1 = spark_probes<std::uint32_t>;
using version_2 = spark_probes<std::uint64_t>;

template <class Version>
class spark_filter final : public probed_filter<Version> {
 public:
  spark_filter(const spark_shape& shape, key_encoding encoding, rate_promise promise)
      : probed_filter<Version>(
            spark_format, {shape.words, std::min(64 * shape.words, Version::reach), shape.hashes},
            encoding, promise,
            {{shape.hashes, 64 * shape.words}, static_cast<std::uint32_t>(shape.seed)}),
        shape_(shape) {}

  std::unique_ptr<any_filter> clone() const override {
    return std::make_unique<spark_filter>(*this);
  }
  void write(const byte_sink& sink) const override {
    write_big32(sink, shape_.version);
    write_big32(sink, shape_.hashes);
    if (shape_.version == 2) write_big32(sink, this->scheme().seed);
    write_big32(sink, shape_.words);
    write_big_words(sink, this->words());
  }

 private:
  foreign_filter::named_numbers shape() const override {
    return {{"version", shape_.version},
            {"bits", 64 * shape_.words},
            {"hashes", shape_.hashes},
            {"seed", this->scheme().seed}};
  }

  spark_shape shape_;
};

std::unique_ptr<foreign_filter> filter_of(const spark_shape& shape, key_encoding encoding,
                                          rate_promise promise = {}) {
  if (shape.version == 1)
    return std::make_unique<spark_filter<version_1>>(shape, encoding, promise);
  return std::make_unique<spark_filter<version_2>>(shape, encoding, promise);
}

bool is_valid(const spark_shape& shape) {
  return (shape.version == 2 || (shape.version == 1 && shape.seed == 0)) && shape.hashes >= 1 &&
         shape.hashes <= max_hashes && shape.words >= 1 && shape.words <= max_words;
}

bool starts(byte_span file) {
  return file.size() >= 4 && (load_big32(file.data()) == 1 || load_big32(file.data()) == 2);
}

std::size_t header_size(byte_span file) { return load_big32(file.data()) == 1 ? 12 : 16; }

spark_shape header_of(byte_span file) {
  const std::uint32_t version = load_big32(file.data());
  const spark_shape shape{load_big32(&file[header_size(file) - 4]), load_big32(&file[4]), version,
                          version == 1 ? 0 : static_cast<std::int32_t>(load_big32(&file[8]))};
  if (!is_valid(shape)) throw_damaged("its header gives an impossible size or number of hashes");
  return shape;
}

std::uint64_t max_length(byte_span start) {
  if (start.size() < header_size(start)) return unknown_length;
  return header_size(start) + 8 * header_of(start).words;
}

spark_shape shape_in(byte_span file) {
  require_length(file, max_length(file));
  return header_of(file);
}

std::unique_ptr<foreign_filter> read(const shared_bytes& file, key_encoding encoding) {
  const spark_shape shape = shape_in(file.bytes);
  auto filter = filter_of(shape, encoding);
  read_big_words(file.bytes.last(8 * shape.words), filter->writable_words());
  return filter;
}

std::unique_ptr<any_filter> make(rate_promise promise, key_encoding encoding) {
  // The JVM's longest array is a little short of 2^31.
  const auto size = classic_size_for(promise, probing::double_hashing, 64 * (max_words - 8));
  if (!size) spark_format.throw_too_large("it has at most 16 GiB");
  const std::uint64_t words = (size->bits + 63) / 64;
  constexpr std::uint64_t narrow_words = version_1::reach / 64;
  if (words > narrow_words) return filter_of({words, size->hashes, 2}, encoding, promise);
  // Every Spark reads version 1. Its 31-bit probes spread evenly only over a size that goes into
  // 2^31 a nearly whole number of times.
  return filter_of({narrow_words / (narrow_words / words), size->hashes, 1}, encoding, promise);
}

// Spark widens every integer to 64 bits, so it has no use for int32.
constexpr std::array encodings{key_encoding::text, key_encoding::integer, key_encoding::hex};

}  // namespace

constinit const foreign_format spark_format{.name = "spark",
                                            .title = "Spark filter",
                                            .encodings = encodings,
                                            .starts = starts,
                                            .max_length = max_length,
                                            .check = [](byte_span file) { shape_in(file); },
                                            .read = read,
                                            .make = make};

}  // namespace maybeset::formats

std::unique_ptr<maybeset::any_filter> maybeset::make_filter(const spark_shape& shape,
                                                            std::string_view key_type) {
  formats::spark_format.require_shape(
      formats::is_valid(shape),
      "version 1 (with no seed) or 2, 1 to 65535 hashes and 1 to 2^31 - 1 words");
  return formats::filter_of(shape, formats::spark_format.known_encoding_for(key_type));
}
