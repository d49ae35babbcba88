#include "commands/stream_memory.hpp"

#include <algorithm>

#include "commands/passes.hpp"
#include "maybeset/core/window.hpp"

namespace maybeset::cli {

stream_memory::stream_memory(any_filter& filter, key_kind kind) : filter_(filter), kind_(kind) {
  if (dynamic_cast<const core::window*>(&filter) != nullptr) window_ahead_ = filter.clone();
}

void stream_memory::mark(record_batch& batch) {
  const key_batch keys = batch.keys_as(kind_);
  if (window_ahead_) {
    insert_and_mark_repeats(*window_ahead_, batch, kind_);
  } else {
    const std::size_t count = held_.size() + batch.size();
    if (!recent_ || recent_->capacity() < count) {
      recent_.emplace(core::key_hasher(kind_), 2 * count + 1, min_error_rate);
    }
    recent_->clear();
    recent_->insert(held_keys(held_.size()), {});
    recent_->try_insert(keys, batch.answers());
    is_first_.assign(batch.answers().begin(), batch.answers().end());
    filter_.may_contain(keys, batch.answers(), {});
    for (std::size_t i = 0; i < batch.size(); ++i) batch.answers()[i] |= is_first_[i] == 0;
  }
  batch.mark_former_keys_in(filter_);
}

void stream_memory::hold(std::string_view key, bool is_repeat, std::uint64_t end) {
  if (is_repeat && !window_ahead_) return;
  held_.push_back({held_text_.size(), key.size(), end});
  held_text_ += key;
}

void stream_memory::release(std::uint64_t taken) {
  const auto waiting = std::ranges::upper_bound(held_, taken, {}, &held_key::end);
  if (waiting == held_.begin()) return;
  filter_.insert(held_keys(waiting - held_.begin()), {});
  const std::size_t released = waiting != held_.end() ? waiting->begin : held_text_.size();
  held_text_.erase(0, released);
  held_.erase(held_.begin(), waiting);
  for (held_key& key : held_) key.begin -= released;
}

std::uint64_t stream_memory::room_to_save() const {
  const std::uint64_t bits =
      dynamic_cast<const core::native_filter&>(filter_).size_after(held_.size());
  return bits + bits / 4096 + 8192;  // Checksums, padding and the header.
}

key_batch stream_memory::held_keys(std::size_t count) const {
  const auto text = [this](std::size_t i) {
    return std::string_view(held_text_.data() + held_[i].begin, held_[i].size);
  };
  if (kind_ != key_kind::integer) return key_batch::of_text(count, text);
  return key_batch::of_integers(count, [text](std::size_t i) { return *parse_integer(text(i)); });
}

}  // namespace maybeset::cli
