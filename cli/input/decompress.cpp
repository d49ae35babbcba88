// Each format's own library does the work. libarchive would wrap them all, but it does not verify
// gzip's checksum, so a damaged file would give wrong keys without a word.

#define ZLIB_CONST
#include <bzlib.h>
#include <fmt/format.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>

#include "input/byte_stream.hpp"

namespace maybeset::cli {
namespace {

using namespace std::string_view_literals;

enum class outcome { going, ended, damaged };

/// A codec decodes one member of a file. step() advances both buffers.
struct buffers {
  std::string_view in;
  std::span<char> out;

  /// For the three libraries that share zlib's interface.
  template <class Stream, class Call>
  auto pass_through(Stream& stream, Call call) {
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(in.data()));
    stream.avail_in = static_cast<unsigned>(in.size());
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data());
    stream.avail_out = static_cast<unsigned>(out.size());
    const auto status = call();
    in.remove_prefix(in.size() - stream.avail_in);
    out = out.last(stream.avail_out);
    return status;
  }
};

void require_memory(bool allocated) {
  if (!allocated) throw std::bad_alloc();
}

struct gzip {
  static constexpr auto name = "gzip";
  explicit gzip(int /*window_log*/) {
    require_memory(inflateInit2(&stream, MAX_WBITS + 16) == Z_OK);
  }
  ~gzip() { inflateEnd(&stream); }
  outcome step(buffers& io) {
    const int status = io.pass_through(stream, [&] { return inflate(&stream, Z_NO_FLUSH); });
    if (status == Z_STREAM_END) return outcome::ended;
    return status == Z_OK || status == Z_BUF_ERROR ? outcome::going : outcome::damaged;
  }
  z_stream stream{};
};

struct bzip2 {
  static constexpr auto name = "bzip2";
  explicit bzip2(int /*window_log*/) {
    require_memory(BZ2_bzDecompressInit(&stream, 0, 0) == BZ_OK);
  }
  ~bzip2() { BZ2_bzDecompressEnd(&stream); }
  outcome step(buffers& io) {
    const int status = io.pass_through(stream, [&] { return BZ2_bzDecompress(&stream); });
    if (status == BZ_STREAM_END) return outcome::ended;
    return status == BZ_OK ? outcome::going : outcome::damaged;
  }
  bz_stream stream{};
};

void require_window(bool is_allowed) {
  if (!is_allowed) throw bad_input("decompressing it takes a window of over 2 GiB");
}

struct xz {
  static constexpr auto name = "xz";
  explicit xz(int window_log) {
    require_memory(lzma_stream_decoder(&stream, std::uint64_t{1} << window_log, 0) == LZMA_OK);
  }
  ~xz() { lzma_end(&stream); }
  outcome step(buffers& io) {
    const lzma_ret status = io.pass_through(stream, [&] { return lzma_code(&stream, LZMA_RUN); });
    require_memory(status != LZMA_MEM_ERROR);
    require_window(status != LZMA_MEMLIMIT_ERROR);
    if (status == LZMA_STREAM_END) return outcome::ended;
    return status == LZMA_OK || status == LZMA_BUF_ERROR ? outcome::going : outcome::damaged;
  }
  lzma_stream stream{};
};

struct zstd {
  static constexpr auto name = "zstd";
  explicit zstd(int window_log) {
    require_memory(stream != nullptr);
    ZSTD_DCtx_setParameter(stream, ZSTD_d_windowLogMax, window_log);
  }
  ~zstd() { ZSTD_freeDCtx(stream); }
  outcome step(buffers& io) const {
    ZSTD_inBuffer in{io.in.data(), io.in.size(), 0};
    ZSTD_outBuffer out{io.out.data(), io.out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream, &out, &in);
    io = {io.in.substr(in.pos), io.out.subspan(out.pos)};
    require_memory(ZSTD_getErrorCode(status) != ZSTD_error_memory_allocation);
    require_window(ZSTD_getErrorCode(status) != ZSTD_error_frameParameter_windowTooLarge);
    if (status == 0) return outcome::ended;
    return ZSTD_isError(status) != 0 ? outcome::damaged : outcome::going;
  }
  ZSTD_DCtx* stream = ZSTD_createDCtx();
};

struct lz4 {
  static constexpr auto name = "lz4";
  explicit lz4(int /*window_log*/) {
    require_memory(LZ4F_isError(LZ4F_createDecompressionContext(&stream, LZ4F_VERSION)) == 0);
  }
  ~lz4() { LZ4F_freeDecompressionContext(stream); }
  outcome step(buffers& io) const {
    std::size_t taken = io.in.size();
    std::size_t given = io.out.size();
    const std::size_t status =
        LZ4F_decompress(stream, io.out.data(), &given, io.in.data(), &taken, nullptr);
    if (LZ4F_isError(status) != 0) return outcome::damaged;
    io = {io.in.substr(taken), io.out.subspan(given)};
    return status == 0 ? outcome::ended : outcome::going;
  }
  LZ4F_dctx* stream = nullptr;
};

/// Any number of members, one after another.
template <class Codec>
class decompressor final : public byte_source {
 public:
  decompressor(byte_stream raw, int window_log) : raw_(std::move(raw)), window_log_(window_log) {}

  bool ready(int milliseconds) override {
    return filled_output_ || !raw_.pending().empty() || raw_.ready(milliseconds);
  }

  std::size_t read(std::span<char> out) override {
    for (;;) {
      if (raw_.pending().empty() && !filled_output_) {
        raw_.read_more(read_size);
        if (raw_.pending().empty()) {
          if (member_) refuse("is cut short");
          return 0;
        }
      }
      if (!member_ && !start_member()) continue;
      if (const std::size_t count = step(out); count != 0) return count;
    }
  }

 private:
  static constexpr std::size_t read_size = std::size_t{128} << 10;

  /// Zeros may pad the members.
  bool start_member() {
    const std::string_view next = raw_.pending();
    raw_.consume(std::min(next.find_first_not_of('\0'), next.size()));
    if (!raw_.pending().empty()) member_ = std::make_unique<Codec>(window_log_);
    return member_ != nullptr;
  }

  std::size_t step(std::span<char> out) {
    const std::string_view in = raw_.pending().substr(0, read_size);
    buffers io{in, out};
    const outcome result = member_->step(io);
    if (result == outcome::damaged) refuse("is damaged");
    if (result == outcome::ended) member_.reset();
    raw_.consume(in.size() - io.in.size());
    filled_output_ = member_ && io.out.empty();
    return out.size() - io.out.size();
  }

  [[noreturn]] static void refuse(std::string_view fault) {
    throw bad_input(fmt::format("its {} data {}; get a whole copy of it", Codec::name, fault));
  }

  byte_stream raw_;
  int window_log_;
  std::unique_ptr<Codec> member_;
  bool filled_output_ = false;  // The codec may hold more.
};

template <class Codec>
byte_stream through(byte_stream& raw, int window_log) {
  return byte_stream(std::make_unique<decompressor<Codec>>(std::move(raw), window_log));
}

/// "BZh" could start a line of text, so the block's own mark must follow, or the end's.
bool is_bzip2(byte_stream& raw) {
  for (char level = '1'; level <= '9'; ++level) {
    const std::string start = std::string("BZh") + level;
    if (raw.starts_with(start + "1AY&SY") || raw.starts_with(start + "\x17rE8P\x90")) return true;
  }
  return false;
}

/// It may start with a skippable frame, of which there are 16 kinds.
bool is_zstd(byte_stream& raw) {
  const bool skips = (raw.peek(0) & 0xf0) == 0x50 && raw.peek(1) == 0x2a && raw.peek(2) == 0x4d &&
                     raw.peek(3) == 0x18;
  return skips || raw.starts_with("\x28\xb5\x2f\xfd");
}

}  // namespace

byte_stream decompress(byte_stream raw, int window_log) {
  if (raw.starts_with("\x1f\x8b")) return through<gzip>(raw, window_log);
  if (is_zstd(raw)) return through<zstd>(raw, window_log);
  if (raw.starts_with("\3757zXZ\0"sv)) return through<xz>(raw, window_log);
  if (is_bzip2(raw)) return through<bzip2>(raw, window_log);
  if (raw.starts_with("\x04\x22\x4d\x18")) return through<lz4>(raw, window_log);
  return raw;
}

}  // namespace maybeset::cli
