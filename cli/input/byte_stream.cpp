#include "input/byte_stream.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "input/options.hpp"
#include "input/text.hpp"

namespace maybeset::cli {

void byte_stream::move_to_front(std::size_t room) {
  const std::size_t size = pending_.size();
  std::vector<char> larger(buffer().size() < room ? room : 0);
  char* front = larger.empty() ? buffer().data() : larger.data();
  if (size != 0 && front != pending_.data()) std::memmove(front, pending_.data(), size);
  if (!larger.empty()) buffer().swap(larger);
  pending_ = {front, size};
}

void byte_stream::move_to(std::vector<char>& buffer) {
  if (is_in_memory()) return;
  borrowed_ = &buffer;
  move_to_front(pending_.size());
}

std::string_view byte_stream::take(std::size_t size, std::vector<char>& buffer) {
  if (buffer.size() < size) buffer.resize(size);
  std::memmove(buffer.data(), pending_.data(), size);
  consume(size);
  return {buffer.data(), size};
}

void byte_stream::read_more(std::size_t size) {
  if (ended_ || size <= pending_.size()) return;
  move_to_front(size);
  const std::size_t held = pending_.size();
  const std::size_t count = source_->read({buffer().data() + held, size - held});
  pending_ = {buffer().data(), held + count};
  ended_ = count == 0;
  test_for_text(pending_.substr(held));
}

void byte_stream::top_up(std::size_t size, int milliseconds) {
  while (!ended_ && pending_.size() < size && ready(milliseconds)) read_more(size);
}

void byte_stream::read_past(std::size_t offset) {
  constexpr std::size_t first_read = 4096;
  const std::size_t doubled = std::clamp(std::bit_ceil(offset + 1), first_read, max_record_size);
  const std::size_t room = offset < doubled ? doubled : (offset / first_read + 1) * first_read;
  while (!ended_ && pending_.size() <= offset) read_more(room);
}

bool byte_stream::starts_with(std::string_view prefix) {
  std::size_t offset = 0;
  return std::ranges::all_of(prefix, [&](unsigned char c) { return peek(offset++) == c; });
}

void byte_stream::require_text() {
  untested_ = 8192;
  test_for_text(pending_);
}

void byte_stream::test_for_text(std::string_view arrived) {
  arrived = arrived.substr(0, untested_);
  untested_ -= arrived.size();
  if (!has(arrived, '\0')) return;
  throw bad_input(
      "it has a NUL byte, so it is not text. Unpack a zip, 7z or tar archive; save a workbook or a "
      "Parquet file as CSV; if it is a filter, check the order of the arguments. Or add --encoding "
      "utf-16le, -z if NUL ends its records, or -a to take any bytes");
}

}  // namespace maybeset::cli
