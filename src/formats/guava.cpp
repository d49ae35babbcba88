// Guava's BloomFilter.writeTo: strategy, hashes, a big-endian word count, big-endian words.

#include <array>
#include <utility>

#include "formats/murmur3.hpp"
#include "formats/probed_filter.hpp"
#include "formats/sizing.hpp"
#include "maybeset/foreign_shapes.hpp"

namespace maybeset::formats {
namespace {

constexpr std::size_t header_size = 6;
constexpr std::uint64_t max_words = INT32_MAX;

/// Calls `use(start)`, where `start(i)` is `cursor_of(hash of key i)`.
template <class Use, class CursorOf>
void with_hashes(const key_chunk& keys, Use use, CursorOf cursor_of) {
  const auto use_on = [&](const auto* all) {
    use([=](std::size_t i) { return cursor_of(murmur3_128(all[i])); });
  };
  keys.integers != nullptr ? use_on(keys.integers) : use_on(keys.strings);
}

struct strategy_32 : complementing_probes<std::uint32_t> {
  using complementing_probes::complementing_probes;

  template <class Use>
  void with_start(const key_chunk& keys, Use use) const {
    with_hashes(keys, use, [](murmur3_128 hash) {
      return cursor{static_cast<std::uint32_t>(hash.low()),
                    static_cast<std::uint32_t>(hash.low() >> 32)};
    });
  }
};

/// It clears the sign where the older strategy complements, and counts its probes from 0.
struct strategy_64 : complementing_probes<std::uint64_t> {
  using complementing_probes::complementing_probes;

  template <class Use>
  void with_start(const key_chunk& keys, Use use) const {
    with_hashes(keys, use, [](murmur3_128 hash) { return cursor{hash.low(), hash.high()}; });
  }
  std::uint64_t next(cursor& at) const {
    return bits.of(std::exchange(at.sum, at.sum + at.step) & INT64_MAX);
  }
};

template <class Strategy>
class guava_filter final : public probed_filter<Strategy> {
 public:
  guava_filter(const guava_shape& shape, key_encoding encoding, rate_promise promise)
      : probed_filter<Strategy>(
            guava_format, {shape.words, std::min(64 * shape.words, Strategy::reach), shape.hashes},
            encoding, promise, {shape.hashes, 64 * shape.words}),
        shape_(shape) {}

  std::unique_ptr<any_filter> clone() const override {
    return std::make_unique<guava_filter>(*this);
  }
  void write(const byte_sink& sink) const override {
    write_little(sink, static_cast<std::uint8_t>(shape_.strategy));
    write_little(sink, static_cast<std::uint8_t>(shape_.hashes));
    write_big32(sink, shape_.words);
    write_big_words(sink, this->words());
  }

 private:
  foreign_filter::named_numbers shape() const override {
    return {{"strategy", shape_.strategy}, {"bits", 64 * shape_.words}, {"hashes", shape_.hashes}};
  }

  guava_shape shape_;
};

std::unique_ptr<foreign_filter> filter_of(const guava_shape& shape, key_encoding encoding,
                                          rate_promise promise = {}) {
  if (shape.strategy == 0)
    return std::make_unique<guava_filter<strategy_32>>(shape, encoding, promise);
  return std::make_unique<guava_filter<strategy_64>>(shape, encoding, promise);
}

bool is_valid(const guava_shape& shape) {
  return shape.strategy <= 1 && shape.hashes >= 1 && shape.hashes <= 255 && shape.words >= 1 &&
         shape.words <= max_words;
}

bool starts(byte_span file) {
  return file.size() >= 2 && file[0] <= std::byte{1} && file[1] != std::byte{0};
}

guava_shape header_of(byte_span file) {
  const guava_shape shape{load_big32(&file[2]), std::to_integer<unsigned>(file[1]),
                          std::to_integer<unsigned>(file[0])};
  if (!is_valid(shape)) throw_damaged("its header gives an impossible size");
  return shape;
}

std::uint64_t max_length(byte_span start) {
  return start.size() < header_size ? unknown_length : header_size + 8 * header_of(start).words;
}

guava_shape shape_in(byte_span file) {
  require_length(file, max_length(file));
  return header_of(file);
}

std::unique_ptr<foreign_filter> read(const shared_bytes& file, key_encoding encoding) {
  auto filter = filter_of(shape_in(file.bytes), encoding);
  read_big_words(file.bytes.subspan(header_size), filter->writable_words());
  return filter;
}

std::unique_ptr<any_filter> make(rate_promise promise, key_encoding encoding) {
  // The JVM's longest array is a little short of 2^31.
  const auto size = classic_size_for(promise, probing::double_hashing, 64 * (max_words - 8));
  if (!size) guava_format.throw_too_large("it has at most 16 GiB");
  return filter_of({(size->bits + 63) / 64, size->hashes}, encoding, promise);
}

constexpr std::array encodings{key_encoding::text, key_encoding::integer, key_encoding::int32,
                               key_encoding::utf16, key_encoding::hex};

}  // namespace

constinit const foreign_format guava_format{.name = "guava",
                                            .title = "Guava filter",
                                            .encodings = encodings,
                                            .starts = starts,
                                            .max_length = max_length,
                                            .check = [](byte_span file) { shape_in(file); },
                                            .read = read,
                                            .make = make};

}  // namespace maybeset::formats

std::unique_ptr<maybeset::any_filter> maybeset::make_filter(const guava_shape& shape,
                                                            std::string_view key_type) {
  formats::guava_format.require_shape(formats::is_valid(shape),
                                      "strategy 0 or 1, 1 to 255 hashes and 1 to 2^31 - 1 words");
  return formats::filter_of(shape, formats::guava_format.known_encoding_for(key_type));
}
