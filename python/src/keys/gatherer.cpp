#include "keys/gatherer.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <utility>

namespace maybeset::python {
namespace {

constexpr std::size_t max_keys = std::size_t{1} << 16;
constexpr std::size_t max_text = std::size_t{1} << 21;

}  // namespace

gatherer::gatherer(const slice_visitor& visit) : visit_(visit), words_(64), text_(512) {}

void gatherer::run(const slice_visitor& visit, const std::function<void(gatherer&)>& feed) {
  gatherer keys(visit);
  try {
    feed(keys);
  } catch (...) {
    keys.flush();
    throw;
  }
  keys.flush();
}

void gatherer::operator()(null_key) {
  nulls_.push_back(static_cast<std::uint32_t>(count_ + nulls_.size()));
  if (nulls_.size() == max_keys) flush();
}

void gatherer::make_room() {
  if (words_.size() < max_keys) {
    words_.resize(4 * words_.size());
  } else {
    flush();
  }
}

void gatherer::make_room_and_append(std::string_view key) {
  const std::string copy(key);  // During a visit, another thread may free the key's object.
  if (kind_ != key_kind::text || text_.size() >= max_text) switch_to(key_kind::text);
  const std::size_t needed = text_used_ + copy.size();
  if (needed > text_.size()) text_.resize(std::max(4 * text_.size(), needed));
  append(copy);
}

void gatherer::mark_above_int64() {
  above_int64_.resize(words_.size());
  above_int64_[count_] = 1;
}

void gatherer::switch_to(key_kind kind) {
  flush();
  kind_ = kind;
}

key_batch gatherer::batch() const {
  const std::uint64_t* words = words_.data() + 1;
  if (kind_ == key_kind::text) {
    return key_batch::of_text(count_, [ends = words, text = text_.data()](std::size_t i) {
      const std::uint64_t start = (ends - 1)[i];
      return std::string_view(text + start, ends[i] - start);
    });
  }
  if (above_int64_.empty()) return std::span(reinterpret_cast<const std::int64_t*>(words), count_);
  return key_batch::of_integers(count_, [words, above = std::span(above_int64_)](std::size_t i) {
    integer_key key(words[i]);
    key.above_int64 = i < above.size() && above[i] != 0;
    return key;
  });
}

void gatherer::flush() {
  if (count_ == 0 && nulls_.empty()) return;
  // Emptied first, so that a slice that fails is not visited again.
  const key_batch keys = batch();
  const auto above_int64 = std::exchange(above_int64_, {});
  const auto nulls = std::exchange(nulls_, {});
  count_ = 0;
  text_used_ = 0;
  visit_({keys, nulls});
}

}  // namespace maybeset::python
