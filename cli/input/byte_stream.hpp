#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace maybeset::cli {

/// A fault of the input. scan() and its callers add the file's name.
struct bad_input : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class byte_source {
 public:
  virtual ~byte_source() = default;
  /// Waits for at least one byte. Returns 0 at the end.
  virtual std::size_t read(std::span<char> out) = 0;
  /// Whether a read would return at once, after waiting up to this long.
  virtual bool ready(int milliseconds) = 0;
};

/// Bytes that can be looked at before they are consumed: all in memory, or buffered from a source.
class byte_stream {
 public:
  explicit byte_stream(std::string_view all) : pending_(all), ended_(true) {}
  explicit byte_stream(std::unique_ptr<byte_source> source) : source_(std::move(source)) {}

  bool is_in_memory() const { return source_ == nullptr; }
  std::string_view pending() const { return pending_; }
  /// Nothing follows pending().
  bool ended() const { return ended_; }
  bool ready(int milliseconds) { return ended_ || source_->ready(milliseconds); }
  void consume(std::size_t size) { pending_.remove_prefix(size); }

  /// Reads once, into room for `size` pending bytes in all, and so may move them.
  void read_more(std::size_t size);
  /// Reads until `size` bytes are pending, or the source ends or is idle for this long.
  void top_up(std::size_t size, int milliseconds);
  /// The pending byte at this offset, or EOF. It waits for that byte and no later one.
  int peek(std::size_t offset) {
    if (offset >= pending_.size()) read_past(offset);
    return offset < pending_.size() ? static_cast<unsigned char>(pending_[offset]) : EOF;
  }
  bool starts_with(std::string_view prefix);
  /// Keeps pending and later bytes in `buffer`, leaving those consumed so far where they are.
  void move_to(std::vector<char>& buffer);
  /// Consumes `size` bytes and copies them to `buffer`, leaving the others where they are.
  std::string_view take(std::size_t size, std::vector<char>& buffer);

  /// grep's test for text: throws bad_input if one of the next 8 KiB is a NUL, once that arrives.
  void require_text();

 private:
  std::vector<char>& buffer() { return borrowed_ != nullptr ? *borrowed_ : own_; }
  void move_to_front(std::size_t room);
  void read_past(std::size_t offset);
  void test_for_text(std::string_view arrived);

  std::unique_ptr<byte_source> source_;
  std::vector<char> own_;
  std::vector<char>* borrowed_ = nullptr;
  std::string_view pending_;
  bool ended_ = false;
  std::size_t untested_ = 0;
};

/// `raw` itself, or what it holds if it is gzip, zstd, xz, bzip2 or lz4.
byte_stream decompress(byte_stream raw, int window_log);

/// `bytes` without a byte-order mark, and as UTF-8 if such a mark or `encoding` says what they are.
byte_stream decode(byte_stream bytes, std::string_view encoding);

}  // namespace maybeset::cli
