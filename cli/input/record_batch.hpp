#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/byte_stream.hpp"
#include "maybeset/core/hashed_keys.hpp"
#include "maybeset/keys.hpp"

namespace maybeset::cli {

/// A fault of the record at `where`, in a batch's text. scan() adds the line number.
struct bad_record : bad_input {
  bad_record(const char* where, const std::string& message) : bad_input(message), where(where) {}
  const char* where;
};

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
  std::size_t lines = 0;       // The terminators in the text, those inside quotes too.
  std::size_t blank = 0;       // Records with nothing in them.
  std::size_t empty_keys = 0;  // Records with something in them, but no key.
  unsigned worker = 0;         // Which of scan()'s threads owns this batch.

  std::size_t size() const { return size_; }
  std::span<const std::string_view> keys() const { return {keys_.data(), size_}; }
  std::span<const extent> extents() const { return {extents_.data(), size_}; }
  std::string_view record(std::size_t i) const {
    return text.substr(extents_[i].begin, extents_[i].end - extents_[i].begin);
  }
  /// One for each key, for the command to fill in.
  std::span<bool> answers() { return {answers_.get(), size_}; }

  /// The keys as a filter of this kind takes them. Spaces alone are text but no integer, so the
  /// first call for integers can make the batch smaller.
  key_batch keys_as(key_kind kind);
  /// From now on, keys_as() gives text with its hashes.
  void hash_ahead(const core::key_hasher& hasher) { hashed_ = hashes_.attach(keys(), hasher); }

  // For parsers.
  void reset(std::string_view new_text);
  /// Makes room to add() this many more.
  void reserve(std::size_t more) {
    if (size_ + more > keys_.size()) grow(more);
  }
  void add(std::string_view key, std::size_t begin, std::size_t end) {
    keys_[size_] = key;
    extents_[size_++] = {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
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
  std::vector<char> decoded_;
  std::size_t decoded_size_ = 0;
  std::vector<integer_key> integers_;
  core::hashed_keys hashes_;
  std::optional<key_batch> hashed_;
};

}  // namespace maybeset::cli
