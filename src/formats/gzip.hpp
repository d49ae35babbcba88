#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "formats/bytes.hpp"

struct z_stream_s;

namespace maybeset::formats {

bool is_gzip(byte_span file);

/// Fills `out` with the first bytes of what is in a file, or in the start of one, inflated if it is
/// gzip. Returns how many there were before any damage.
std::size_t peek_inflated(byte_span file, std::span<std::byte> out);

/// Reads a file from its start, inflating it if it is gzip, and never more than is asked for.
class inflating_reader {
 public:
  explicit inflating_reader(byte_span file);
  inflating_reader(const inflating_reader&) = delete;
  inflating_reader& operator=(const inflating_reader&) = delete;
  ~inflating_reader();

  /// The most bytes that the whole file can give.
  std::uint64_t max_size() const { return max_size_; }
  /// Fills `out` unless the file ends first, and returns how many bytes that was.
  std::size_t read(std::span<std::byte> out);

 private:
  byte_span rest_;
  std::uint64_t max_size_;
  std::unique_ptr<z_stream_s> stream_;  // Null if the file is plain.
  bool member_ended_ = false;
};

/// Sends what `write` produces to `sink` as one gzip stream.
void write_gzip(const byte_sink& sink, const std::function<void(const byte_sink&)>& write);

}  // namespace maybeset::formats
