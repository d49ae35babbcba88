#include "input/record_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "input/table.hpp"

namespace maybeset::cli {
namespace {

/// A block, its keys and their hashes stay in the second-level cache.
constexpr std::size_t block_size = std::size_t{256} << 10;
constexpr std::size_t sample_size = std::size_t{64} << 10;
/// The longest record, with a CRLF.
constexpr std::size_t max_block_size = max_record_size + 2;

/// How long a pipe may be idle before we make do with what has come, in milliseconds.
constexpr int patience_for_table = 200;
constexpr int patience_for_long_record = 20;

std::size_t doubled(std::size_t size) { return std::min(2 * size, max_block_size); }

/// Read as bytes, such text would match nothing, and nothing would say why.
bool is_unmarked_utf16(std::string_view start) {
  using namespace std::string_view_literals;
  start = start.substr(0, 256);
  const auto zeros = static_cast<std::size_t>(std::ranges::count(start, '\0'));
  const bool has_wide_ending = start.find("\n\0"sv) != npos || start.find("\0\n"sv) != npos;
  return 3 * zeros > start.size() && start.find("\0\0\0"sv) == npos &&
         (has_wide_ending || start.size() == 256);
}

bool is_tar(std::string_view start) {
  return start.size() > 262 && start.substr(257, 5) == "ustar" && start[256] == '\0';
}

[[noreturn]] void refuse_long_record(std::string_view record) {
  throw bad_record(record.data(),
                   "the record is longer than 64 MiB; check that this is the right file, that its "
                   "quotes are closed, and whether it needs -z");
}

}  // namespace

byte_stream open_text(byte_stream raw, const input_options& options) {
  // Downloads are often compressed twice.
  return decode(decompress(decompress(std::move(raw))), options.encoding);
}

bad_input at_its_line(const bad_record& fault, std::string_view text, char terminator,
                      std::uint64_t lines_before) {
  const std::uint64_t line = lines_before + 1 + std::count(text.data(), fault.where, terminator);
  return bad_input{fmt::format("line {}: {}", line, fault.what())};
}

record_reader::record_reader(byte_stream text, const input_options& options)
    : text_(std::move(text)) {
  const char terminator = options.null_data ? '\0' : find_terminator(options);
  if (!options.column.empty()) {
    open_table(terminator, options);
  } else if (!options.json_field.empty()) {
    format_ = json_lines_format(terminator, options);
  } else {
    format_ = line_format(terminator);
  }
}

/// Up to `size` bytes from the start of the text. It waits for a whole line, if one fits.
std::string_view record_reader::sample(char terminator, int patience, std::size_t size) {
  for (std::size_t searched = 0; !text_.ended() && text_.pending().size() < size &&
                                 text_.pending().find(terminator, searched) == npos;) {
    searched = text_.pending().size();
    text_.read_more(size);
  }
  text_.top_up(size, patience);
  return text_.pending().substr(0, size);
}

char record_reader::find_terminator(const input_options& options) {
  std::string_view start = sample('\n', 0, sample_size);
  if (is_tar(start)) throw bad_input("it is a tar archive; unpack it, as `tar -xOf` does");
  if (options.encoding.empty() && is_unmarked_utf16(start)) {
    throw bad_input(
        "it looks like UTF-16 with no byte-order mark; add --encoding utf-16le or "
        "utf-16be (or -z, if NUL bytes end its records)");
  }
  // Excel's "CSV (Macintosh)" ends lines with CR alone. But a long line may hold a CR too.
  for (std::size_t size = sample_size; start.find('\n') == npos;) {
    if (start.size() < size || size == max_block_size) {
      return start.find('\r') < start.size() - 1 ? '\r' : '\n';
    }
    size = doubled(size);
    start = sample('\n', 0, size);
  }
  return '\n';
}

void record_reader::open_table(char terminator, const input_options& options) {
  std::string_view start = sample(terminator, patience_for_table, sample_size);
  const auto is_whole = [&] { return text_.ended() && start.size() == text_.pending().size(); };
  try {
    // A header may be longer than the sample, or come after empty rows from a slow pipe.
    const auto has_row = [&] {
      return start.find(terminator, start.find_first_not_of(",;\t\r\n ")) != npos;
    };
    for (std::size_t size = sample_size; !is_whole() && !has_row();) {
      if (start.size() == max_block_size) refuse_long_record(start);
      if (start.size() == size) size = doubled(size);
      text_.read_more(size);
      text_.top_up(size, patience_for_table);
      start = text_.pending().substr(0, size);
    }
    const table_layout layout = find_layout(start, is_whole(), terminator, options);
    format_ = table_format(layout, options.lenient);
    const std::string_view above_rows = start.substr(0, layout.rows_begin);
    header_ = above_rows.substr(layout.header_begin);
    has_title_ = layout.has_title;
    lines_before_ = std::ranges::count(above_rows, terminator);
    text_.consume(above_rows.size());
  } catch (const bad_record& fault) {
    throw at_its_line(fault, start, terminator, 0);
  }
}

std::string_view record_reader::next(std::vector<char>& buffer,
                                     const std::function<void()>& before_waiting) {
  text_.move_to(buffer);
  for (std::size_t size = block_size;;) {
    text_.top_up(size, size == block_size ? 0 : patience_for_long_record);
    const std::string_view text = text_.pending().substr(0, size);
    const bool is_last = text_.ended() && text.size() == text_.pending().size();
    const std::size_t whole = is_last ? text.size() : format_->whole_records(text);
    if (whole != 0 || is_last) {
      const std::string_view excess = text.substr(std::min(text.size(), max_record_size));
      if (!excess.empty() && excess[0] != format_->terminator() && excess != "\r\n") {
        refuse_long_record(text);
      }
      text_.consume(whole);
      return text.substr(0, whole);
    }
    if (text.size() == max_block_size) refuse_long_record(text);
    if (text.size() == size) {
      size = doubled(size);
    } else {
      before_waiting();
      text_.read_more(size);
    }
  }
}

}  // namespace maybeset::cli
