#include "input/byte_stream.hpp"

#include <algorithm>
#include <cstring>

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

void byte_stream::read_more(std::size_t size) {
  if (ended_ || size <= pending_.size()) return;
  move_to_front(size);
  const std::size_t held = pending_.size();
  const std::size_t count = source_->read({buffer().data() + held, size - held});
  pending_ = {buffer().data(), held + count};
  ended_ = count == 0;
}

void byte_stream::top_up(std::size_t size, int milliseconds) {
  while (!ended_ && pending_.size() < size && ready(milliseconds)) read_more(size);
}

bool byte_stream::starts_with(std::string_view prefix) {
  constexpr std::size_t first_read = 4096;
  while (!ended_ && pending_.size() < prefix.size() && prefix.starts_with(pending_)) {
    read_more(first_read);
  }
  return pending_.starts_with(prefix);
}

}  // namespace maybeset::cli
