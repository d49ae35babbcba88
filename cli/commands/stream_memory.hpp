#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/record_batch.hpp"
#include "maybeset/any_filter.hpp"
#include "maybeset/core/fixed.hpp"

namespace maybeset::cli {

/// What `dedup --state` has seen. A key is a repeat as soon as it has been marked, but is held back
/// from the filter until its record has reached the reader.
class stream_memory {
 public:
  stream_memory(any_filter& filter, key_kind kind);

  /// Sets each answer to whether the key has been seen. hold() must follow for each key, in order.
  void mark(record_batch& batch);
  /// The key goes into the filter once the reader has taken `end` bytes.
  void hold(std::string_view key, bool is_repeat, std::uint64_t end);
  void release(std::uint64_t taken);

  std::size_t held_bytes() const { return held_text_.size() + held_.size() * sizeof(held_key); }
  /// At least the size of the filter's file once it has every held key.
  std::uint64_t room_to_save() const;

 private:
  struct held_key {
    std::size_t begin;
    std::size_t size;
    std::uint64_t end;
  };

  key_batch held_keys(std::size_t count) const;

  any_filter& filter_;
  key_kind kind_;
  /// What a window forgets depends on every insert, so a copy of it runs ahead.
  std::unique_ptr<any_filter> window_ahead_;
  std::optional<core::fixed> recent_;  // Otherwise, the held keys and the batch's.
  std::vector<char> is_first_;
  std::vector<held_key> held_;
  std::string held_text_;
};

}  // namespace maybeset::cli
