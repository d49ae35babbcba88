#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "input/options.hpp"
#include "input/record_batch.hpp"
#include "input/text.hpp"

namespace maybeset::cli {

/// How text divides into records, and where the key is in each. Safe from many threads at once.
class record_format {
 public:
  record_format(char terminator, input_options options)
      : terminator_(terminator), options_(std::move(options)) {}
  virtual ~record_format() = default;

  char terminator() const { return terminator_; }
  /// The size of the whole records that `text` starts with.
  virtual std::size_t whole_records(std::string_view text) const {
    return find_last(text, terminator_) + 1;
  }
  /// Finds the keys in `batch.text`, whose last record may lack its terminator.
  virtual void parse(record_batch& batch) const = 0;

 protected:
  const input_options& options() const { return options_; }

  /// Adds a key that is not empty. Returns false if trimming leaves nothing of it.
  bool add(record_batch& batch, std::string_view key, std::size_t begin, std::size_t end) const {
    if (has_plain_ends(key)) [[likely]] {
      batch.add(key, begin, end);
      return true;
    }
    const std::string_view trimmed = trim(key);
    batch.spaced_keys += !options_.trim && trimmed.size() != key.size() ? 1 : 0;
    if (options_.trim == true) key = trimmed;
    if (key.empty()) {
      ++batch.blank;
      return false;
    }
    batch.add(key, begin, end);
    return true;
  }

 private:
  char terminator_;
  input_options options_;
};

std::unique_ptr<record_format> line_format(char terminator, const input_options& options);
std::unique_ptr<record_format> json_lines_format(char terminator, const input_options& options);

[[noreturn]] void refuse_long_record(std::string_view record);
/// For an LF in text whose lines end with CR.
[[noreturn]] void refuse_mixed_endings(std::string_view record);

}  // namespace maybeset::cli
