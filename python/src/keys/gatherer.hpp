#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "keys/key.hpp"
#include "keys/slices.hpp"

namespace maybeset::python {

/// Copies keys out of Python objects, which only the GIL keeps still, and visits them in slices.
class gatherer {
 public:
  /// Calls `feed(gatherer)`, then visits what is left, even if `feed` throws: keys taken from an
  /// iterator cannot be taken again.
  static void run(const slice_visitor& visit, const std::function<void(gatherer&)>& feed);

  [[gnu::always_inline]] void operator()(std::string_view key) {
    if (kind_ == key_kind::text && key.size() <= text_.size() - text_used_) [[likely]] {
      append(key);
    } else {
      make_room_and_append(key);
    }
  }

  [[gnu::always_inline]] void operator()(integer_key key) {
    if (kind_ != key_kind::integer) [[unlikely]] {
      switch_to(key_kind::integer);
    }
    if (key.above_int64) [[unlikely]] {
      mark_above_int64();
    }
    push(key.bits);
  }

  void operator()(null_key);

 private:
  explicit gatherer(const slice_visitor& visit);

  [[gnu::always_inline]] void append(std::string_view key) {
    std::memcpy(text_.data() + text_used_, key.data(), key.size());
    text_used_ += key.size();
    push(text_used_);
  }
  [[gnu::always_inline]] void push(std::uint64_t word) {
    words_[++count_] = word;
    if (count_ + 1 == words_.size()) [[unlikely]] {
      make_room();
    }
  }
  void make_room();
  void make_room_and_append(std::string_view key);
  void mark_above_int64();
  void switch_to(key_kind kind);
  key_batch batch() const;
  void flush();

  const slice_visitor& visit_;
  key_kind kind_ = key_kind::unset;
  std::size_t count_ = 0;
  std::vector<std::uint64_t> words_;  // A zero, then each integer, or where each text ends.
  std::size_t text_used_ = 0;
  std::vector<char> text_;
  std::vector<std::uint8_t> above_int64_;  // Empty unless some integer is.
  std::vector<std::uint32_t> nulls_;
};

}  // namespace maybeset::python
