#include "input/record_reader.hpp"

#include <algorithm>

#include "input/table.hpp"
#include "system/failure.hpp"

namespace maybeset::cli {
namespace {

/// A block, its keys and their hashes stay in the second-level cache.
constexpr std::size_t block_size = std::size_t{256} << 10;
/// The longest record, with a CRLF.
constexpr std::size_t max_block_size = max_record_size + 2;
/// How long a pipe may be idle before we look for the end of a long record, in milliseconds.
constexpr int patience_for_long_record = 20;

/// Excel's "CSV (Macintosh)" ends lines with CR alone. But a line that ends with LF may hold a CR.
char find_terminator(byte_stream& text, bool lines_may_hold_cr) {
  std::size_t at = 0;
  const auto next = [&] { return at < max_block_size ? text.peek(at++) : EOF; };
  bool has_inner_cr = false;
  int c = next();
  for (int before = 0; c != '\n' && c != EOF; before = std::exchange(c, next())) {
    has_inner_cr |= before == '\r' && c != '\r';
  }
  if (!has_inner_cr) return '\n';
  if (c == EOF) return '\r';
  while (c == '\n' || c == '\r') c = next();
  if (c != EOF) return '\n';
  if (!lines_may_hold_cr) return '\r';
  throw bad_input(
      "it may be one line that holds a CR, or lines that end with CR; add --line-ending lf or "
      "--line-ending cr");
}

preamble read_table_preamble(byte_stream& text, const input_options& options) {
  try {
    const table_layout layout = find_layout(text, options);
    const std::string_view above = text.pending().substr(0, layout.rows_begin);
    text.consume(above.size());
    return {table_format(layout, options), std::string(above.substr(layout.header_begin)),
            layout.has_title,
            static_cast<std::uint64_t>(std::ranges::count(above, layout.syntax.terminator))};
  } catch (const bad_record& fault) {
    const std::string_view above(text.pending().data(), fault.where);
    throw at_its_line(fault, above, options.terminator.value_or(has(above, '\n') ? '\n' : '\r'), 0);
  }
}

}  // namespace

void refuse_long_record(std::string_view record) {
  throw bad_record(record.data(),
                   "the record is longer than 64 MiB; check that this is the right file, that its "
                   "quotes are closed, and whether it needs -z");
}

void refuse_mixed_endings(std::string_view record) {
  throw bad_record(record.data(),
                   "it holds an LF, but earlier lines end with CR alone; add --line-ending lf if "
                   "those CRs are ordinary text, or give all lines one ending");
}

byte_stream open_text(byte_stream raw, const input_options& options) {
  // Downloads are often compressed twice.
  for (int i = 0; i < 2; ++i) raw = decompress(std::move(raw), options.window_log);
  byte_stream text = decode(std::move(raw), options.encoding);
  if (!options.any_bytes && options.terminator != '\0') text.require_text();
  return text;
}

bad_input at_its_line(const bad_record& fault, std::string_view text, char terminator,
                      std::uint64_t lines_before) {
  const std::uint64_t line = lines_before + 1 + std::count(text.data(), fault.where, terminator);
  return bad_input{fmt::format("line {}: {}", line, fault.what())};
}

preamble read_preamble(byte_stream& text, const input_options& options) {
  if (!options.column.empty()) return read_table_preamble(text, options);
  const bool is_json = !options.json_field.empty();
  const char end = options.terminator ? *options.terminator : find_terminator(text, !is_json);
  return {is_json ? json_lines_format(end, options) : line_format(end, options)};
}

std::string_view record_reader::next(std::vector<char>& buffer,
                                     const std::function<void()>& before_waiting) {
  // After a long look ahead, moving all that is pending for each block would take quadratic time.
  if (!text_.is_in_memory() && text_.pending().size() > 2 * block_size) {
    const std::size_t whole = format_->whole_records(text_.pending().substr(0, block_size));
    if (whole != 0) return text_.take(whole, buffer);
  }
  text_.move_to(buffer);
  for (std::size_t size = block_size;;) {
    text_.top_up(size, size == block_size ? 0 : patience_for_long_record);
    std::string_view text = text_.pending().substr(0, size);
    const bool is_last = text_.ended() && text.size() == text_.pending().size();
    // Editors add an LF at the end of any file.
    while (is_last && format_->terminator() == '\r' && text.ends_with('\n')) text.remove_suffix(1);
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
      size = std::min(2 * size, max_block_size);
    } else {
      before_waiting();
      text_.read_more(size);
    }
  }
}

}  // namespace maybeset::cli
