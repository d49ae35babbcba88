#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <string>

#include "input/byte_stream.hpp"
#include "maybeset/error.hpp"

namespace maybeset::cli {
namespace {

using namespace std::string_view_literals;

struct byte_order_mark {
  std::string_view bytes;
  std::string_view encoding;
};

constexpr std::array<byte_order_mark, 5> marks{{{"\xef\xbb\xbf", ""},
                                                {"\xff\xfe\0\0"sv, "UTF-32LE"},
                                                {"\0\0\xfe\xff"sv, "UTF-32BE"},
                                                {"\xff\xfe", "UTF-16LE"},
                                                {"\xfe\xff", "UTF-16BE"}}};

class transcoder final : public byte_source {
 public:
  transcoder(byte_stream bytes, std::string_view encoding)
      : bytes_(std::move(bytes)), name_(encoding), converter_(iconv_open("UTF-8", name_.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      throw bad_input(fmt::format("unknown --encoding {}; `iconv -l` lists the known ones",
                                  in_quotes(encoding)));
    }
  }
  ~transcoder() override { iconv_close(converter_); }

  bool ready(int milliseconds) override {
    return !text_.empty() || (!starved_ && !bytes_.pending().empty()) || bytes_.ready(milliseconds);
  }

  std::size_t read(std::span<char> out) override {
    while (text_.empty() && !is_flushed_) convert();
    const std::size_t count = text_.copy(out.data(), out.size());
    text_.remove_prefix(count);
    return count;
  }

 private:
  static constexpr std::size_t read_size = std::size_t{64} << 10;

  void convert() {
    if (starved_ || bytes_.pending().empty()) bytes_.read_more(read_size);
    const std::string_view in = bytes_.pending();
    // At the end, no input makes iconv give up a letter that it held back for an accent to follow.
    is_flushed_ = in.empty();
    char* next_in = is_flushed_ ? nullptr : const_cast<char*>(in.data());
    char* next_out = buffer_.data();
    std::size_t left_in = in.size();
    std::size_t left_out = buffer_.size();
    const bool stopped = iconv(converter_, &next_in, &left_in, &next_out, &left_out) == SIZE_MAX;
    starved_ = stopped && errno == EINVAL;
    offset_ += in.size() - left_in;
    if ((stopped && errno == EILSEQ) || (starved_ && bytes_.ended())) {
      throw bad_input(
          fmt::format("it is not valid {} near byte {}; check --encoding, or whether "
                      "the file was cut short",
                      printable(name_), offset_));
    }
    bytes_.consume(in.size() - left_in);
    text_ = {buffer_.data(), buffer_.size() - left_out};
  }

  byte_stream bytes_;
  std::string name_;
  iconv_t converter_;
  std::array<char, read_size> buffer_{};
  std::string_view text_;  // Converted and not yet read.
  std::uint64_t offset_ = 0;
  bool is_flushed_ = false;
  bool starved_ = false;  // The pending bytes are only part of a character.
};

}  // namespace

byte_stream decode(byte_stream bytes, std::string_view encoding) {
  const auto* mark = std::ranges::find_if(
      marks, [&](const byte_order_mark& known) { return bytes.starts_with(known.bytes); });
  if (mark != marks.end()) {
    bytes.consume(mark->bytes.size());
    encoding = mark->encoding;
  }
  if (encoding.empty()) return bytes;
  return byte_stream(std::make_unique<transcoder>(std::move(bytes), encoding));
}

}  // namespace maybeset::cli
