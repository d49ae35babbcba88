#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "input/options.hpp"
#include "input/record_batch.hpp"
#include "input/text.hpp"

namespace maybeset::cli {

/// How text divides into records, and where the key is in each. Safe from many threads at once.
class record_format {
 public:
  explicit record_format(char terminator) : terminator_(terminator) {}
  virtual ~record_format() = default;

  char terminator() const { return terminator_; }
  /// The size of the whole records that `text` starts with.
  virtual std::size_t whole_records(std::string_view text) const {
    return find_last(text, terminator_) + 1;
  }
  /// Finds the keys in `batch.text`, whose last record may lack its terminator.
  virtual void parse(record_batch& batch) const = 0;

 private:
  char terminator_;
};

std::unique_ptr<record_format> line_format(char terminator);
std::unique_ptr<record_format> json_lines_format(char terminator, const input_options& options);

/// Calls `visit(line, begin, end)` for each line of the batch that is not blank, and counts the
/// others. `line` lacks its ending; `begin` and `end` enclose it.
template <class Visit>
void for_each_line(record_batch& batch, Visit visit) {
  const std::string_view text = batch.text;
  const char terminator = batch.terminator;
  std::size_t begin = 0;
  const auto end_line = [&](std::size_t stop, std::size_t end) {
    if (stop != begin && text[stop - 1] == '\r' && terminator == '\n') --stop;
    std::string_view line(text.data() + begin, stop - begin);
    // Files joined with cat keep their byte-order marks.
    if (line.starts_with("\xef\xbb\xbf")) [[unlikely]] {
      line.remove_prefix(3);
    }
    if (!line.empty()) [[likely]] {
      visit(line, begin, end);
    } else {
      ++batch.blank;
    }
    begin = end;
  };
  for_each_stretch(text, {terminator, terminator, terminator}, [&](std::size_t start, auto ends) {
    batch.reserve(ends.size() + 1);
    batch.lines += ends.size();
    for (const std::size_t offset : ends) end_line(start + offset, start + offset + 1);
  });
  if (begin != text.size()) end_line(text.size(), text.size());
}

}  // namespace maybeset::cli
