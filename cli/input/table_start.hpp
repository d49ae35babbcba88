#pragma once

// The first rows of a table, read before its separator is known.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/byte_stream.hpp"
#include "input/options.hpp"
#include "input/table_syntax.hpp"

namespace maybeset::cli {

struct row_outline {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string separators = {};  // Those that stand outside quotes.
  bool follows_empty_row = false;
  bool is_comment = false;
};

/// A row, as one separator divides it.
struct row_cells {
  char separator = 0;
  std::size_t count = 0;
  std::size_t filled = 0;   // An empty first cell counts too: pandas gives its index no name.
  std::size_t reach = 0;    // Up to the last one that is filled.
  bool is_spaced = true;    // A space follows each separator, as in a sentence.
  bool is_padded = false;   // Some cell has a space at either end.
  bool has_number = false;  // Some cell starts with a digit.
  std::vector<std::string> names = {};  // The first few.
  /// The first two that have the wanted name or, if none has, that name in another case.
  std::vector<std::size_t> named = {};
};

/// Waits for the bytes that it needs and looks at no others, so nothing depends on their timing.
class table_start {
 public:
  enum class extent { row, line };

  /// Takes the separator from Excel's first line, "sep=;", if there is one.
  table_start(byte_stream& text, const input_options& options);

  /// Where the table starts.
  std::size_t begin() const { return begin_; }
  /// The end of what has been read.
  std::size_t end() const { return text_.pending().size(); }
  std::size_t begin_of_line(std::uint64_t number);
  /// The first row from `begin` on that is not empty, or just its first line.
  std::optional<row_outline> next(std::size_t begin, extent wanted = extent::row);
  /// The first row that is not blank, though it may hold only separators.
  std::optional<row_outline> first_of_any_kind();

  /// Lasts until another row is read.
  std::string_view text_of(const row_outline& row) const;
  row_cells divide(const row_outline& row, char separator, std::string_view name = {}) const;

  /// The separator that an option or "sep=" gave.
  std::optional<char> given_separator() const { return separator_; }
  /// The first line's ending is every row's.
  char terminator() const { return terminator_.value_or('\n'); }
  table_syntax syntax_for(char separator) const;

 private:
  int byte_at(std::size_t offset, std::size_t row_begin);
  std::optional<row_outline> read(std::size_t begin, extent wanted);

  byte_stream& text_;
  const input_options& options_;
  std::optional<char> separator_;
  std::optional<char> terminator_;
  std::size_t begin_ = 0;
};

}  // namespace maybeset::cli
