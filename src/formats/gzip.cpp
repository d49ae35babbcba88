#include "formats/gzip.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <vector>

namespace maybeset::formats {
namespace {

constexpr int gzip_window = MAX_WBITS + 16;
constexpr std::uint64_t max_deflate_ratio = 1032;

/// zlib counts in 32 bits.
uInt piece_of(std::size_t size) { return static_cast<uInt>(std::min<std::size_t>(size, 1U << 30)); }

void require_started(int status) {
  if (status != Z_OK) throw error(error_code::out_of_memory, "there is no memory for gzip");
}

/// One call of inflate or deflate, which takes what it uses off the front of both spans.
int advance(int (*step)(z_streamp, int), z_stream& stream, int flush, byte_span& in,
            std::span<std::byte>& out) {
  stream.next_in = reinterpret_cast<const Bytef*>(in.data());
  stream.avail_in = piece_of(in.size());
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = piece_of(out.size());
  const int status = step(&stream, flush);
  in = in.subspan(piece_of(in.size()) - stream.avail_in);
  out = out.subspan(piece_of(out.size()) - stream.avail_out);
  return status;
}

}  // namespace

bool is_gzip(byte_span file) { return as_text(file).starts_with("\x1f\x8b"); }

std::size_t peek_inflated(byte_span file, std::span<std::byte> out) {
  inflating_reader reader(file);
  std::size_t size = 0;
  try {
    while (size < out.size() && reader.read(out.subspan(size, 1)) == 1) ++size;
  } catch (const error&) {
    return size;  // Reading the whole file reports the damage.
  }
  return size;
}

inflating_reader::inflating_reader(byte_span file) : rest_(file), max_size_(file.size()) {
  if (!is_gzip(file)) return;
  max_size_ *= max_deflate_ratio;
  stream_ = std::make_unique<z_stream>();
  require_started(inflateInit2(stream_.get(), gzip_window));
}

inflating_reader::~inflating_reader() {
  if (stream_) inflateEnd(stream_.get());
}

std::size_t inflating_reader::read(std::span<std::byte> out) {
  if (!stream_) {
    const std::size_t count = std::min(out.size(), rest_.size());
    std::ranges::copy(rest_.first(count), out.begin());
    rest_ = rest_.subspan(count);
    return count;
  }
  const std::size_t wanted = out.size();
  while (!out.empty() && !(member_ended_ && rest_.empty())) {
    if (member_ended_) inflateReset(stream_.get());
    const int status = advance(inflate, *stream_, Z_NO_FLUSH, rest_, out);
    member_ended_ = status == Z_STREAM_END;
    if (status == Z_BUF_ERROR) throw_damaged("its gzip stream is cut short");
    if (status != Z_OK && !member_ended_) throw_damaged("its gzip stream is damaged");
  }
  return wanted - out.size();
}

void write_gzip(const byte_sink& sink, const std::function<void(const byte_sink&)>& write) {
  z_stream stream{};
  // Random bits have no repeats to search for, but the zeros of a sparse filter come in runs.
  require_started(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, 8, Z_RLE));
  const std::unique_ptr<z_stream, int (*)(z_streamp)> ending(&stream, deflateEnd);
  std::vector<std::byte> buffer(std::size_t{1} << 16);
  const auto compress_some = [&](byte_span& in, int flush) {
    std::span<std::byte> space = buffer;
    const int status = advance(deflate, stream, flush, in, space);
    sink(std::span(buffer).first(buffer.size() - space.size()));
    return status;
  };
  write([&](byte_span in) {
    while (!in.empty()) compress_some(in, Z_NO_FLUSH);
  });
  byte_span nothing;
  while (compress_some(nothing, Z_FINISH) == Z_OK) {
  }
}

}  // namespace maybeset::formats
