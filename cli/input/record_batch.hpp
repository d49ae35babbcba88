#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "input/byte_stream.hpp"
#include "input/text.hpp"
#include "maybeset/any_filter.hpp"
#include "maybeset/core/hashed_keys.hpp"
#include "maybeset/keys.hpp"

namespace maybeset::cli {

/// A fault of the record at `where`, in a batch's text. scan() adds the line number.
struct bad_record : bad_input {
  bad_record(const char* where, const std::string& message) : bad_input(message), where(where) {}
  const char* where;
};

/// A decimal from -2^63 to 2^64 - 1. Below 2^53 it may end in ".0", as pandas writes it.
std::optional<integer_key> parse_integer(std::string_view text);

/// Some whole records, and the keys of those that have one.
class record_batch {
 public:
  /// Where a record lies in the text, with its line ending.
  struct extent {
    std::uint32_t begin;
    std::uint32_t end;
  };

  std::string_view text;
  char terminator = '\n';
  std::size_t lines = 0;           // The terminators in the text, those inside quotes too.
  std::size_t blank = 0;           // Records with nothing in them.
  std::size_t empty_keys = 0;      // Records with something in them, but no key.
  std::size_t spaced_keys = 0;     // Keys with a space at either end, which no option speaks of.
  bool follows_backslash = false;  // What is_after_backslash(0) says.
  unsigned worker = 0;             // Which of scan()'s threads owns this batch.

  std::size_t size() const { return size_; }
  std::span<const std::string_view> keys() const { return {keys_.data(), size_}; }
  std::span<const extent> extents() const { return {extents_.data(), size_}; }
  std::string_view record(std::size_t i) const {
    return text.substr(extents_[i].begin, extents_[i].end - extents_[i].begin);
  }
  /// Whether the last line before this offset, in this batch or an earlier one, ends with a
  /// backslash, or with one and a quote.
  bool is_after_backslash(std::size_t offset) const;
  /// One for each key, for the command to fill in.
  std::span<bool> answers() { return {answers_.get(), size_}; }
  /// Calls `visit(index)` for each key whose answer is true. No branch depends on one answer: a
  /// filter's are as good as random.
  template <class Visit>
  void for_each_marked(Visit visit) const {
    const std::string_view marks(reinterpret_cast<const char*>(answers_.get()), size_);
    for_each_stretch(marks, {1, 1, 1}, [&](std::size_t start, auto offsets) {
      for (const std::size_t offset : offsets) visit(start + offset);
    });
  }

  /// The keys as a filter of this kind takes them. Spaces alone are text but no integer, so the
  /// first call for integers can make the batch smaller.
  key_batch keys_as(key_kind kind);
  /// Release 1.0 read a few records otherwise, and its filters hold those keys. This sets the
  /// answer of each that the filter may contain.
  void mark_former_keys_in(const any_filter& filter);
  /// From now on, keys_as() gives text with its hashes.
  void hash_ahead(const core::key_hasher& hasher) { hashed_ = hashes_.attach(keys(), hasher); }

  // For parsers.
  void reset(std::string_view new_text);
  /// Makes each line a record whose key is the line, less its terminator and one CR before an LF.
  /// Returns whether all those have plain ends.
  bool split_lines();
  /// Takes the records out, and gives each to `visit(key, begin, end)`, which may add() it again.
  template <class Visit>
  void revise(Visit visit) {
    for (std::size_t i = 0, count = std::exchange(size_, 0); i < count; ++i) {
      visit(keys_[i], extents_[i].begin, extents_[i].end);
    }
  }
  /// Makes room to add() this many more.
  void reserve(std::size_t more) {
    if (size_ + more > keys_.size()) grow(more);
  }
  void add(std::string_view key, std::size_t begin, std::size_t end) {
    const std::size_t i = size_++;
    keys_[i] = key;
    extents_[i] = {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
  }
  /// How release 1.0 read the key that was just added.
  void add_former_key(std::string_view key) {
    if (key != keys_[size_ - 1]) former_keys_.emplace_back(size_ - 1, key);
  }
  /// Room for a key that differs from its bytes in the text, until the next reset.
  char* allocate(std::size_t size);

 private:
  void grow(std::size_t more);
  void parse_integers();

  std::size_t size_ = 0;
  std::vector<std::string_view> keys_;
  std::vector<extent> extents_;
  std::unique_ptr<bool[]> answers_;  // NOLINT(modernize-avoid-c-arrays)
  std::vector<std::pair<std::size_t, std::string_view>> former_keys_;
  std::vector<char> decoded_;
  std::size_t decoded_size_ = 0;
  std::vector<integer_key> integers_;
  core::hashed_keys hashes_;
  std::optional<key_batch> hashed_;
};

}  // namespace maybeset::cli
