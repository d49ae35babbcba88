#include "input/table.hpp"

#include "system/failure.hpp"

namespace maybeset::cli {
namespace {

class table final : public record_format {
 public:
  table(const table_layout& layout, bool lenient)
      : record_format(layout.syntax.terminator),
        syntax_(layout.syntax),
        column_(layout.column),
        width_(layout.width == 0 || lenient ? npos : layout.width),
        lenient_(lenient) {}

  // Threads take turns at this, so it walks as little of the text as it can.
  std::size_t whole_records(std::string_view text) const override {
    for (;;) {
      const std::size_t last_quote = syntax_.quotes ? find_last(text, '"') : npos;
      if (last_quote == npos) return record_format::whole_records(text);
      const std::size_t start = last_place_outside_quotes(text, last_quote);
      const std::size_t stop = std::min(text.find(terminator(), last_quote), text.size() - 1) + 1;
      std::size_t end = 0;
      walk_table(
          text.substr(start, stop - start), syntax_, false, [](std::size_t, const raw_field&) {},
          [&](std::size_t, std::size_t row_end) { end = start + row_end; });
      if (end == stop) return record_format::whole_records(text);
      if (end != 0 || start == 0) return end;
      text = text.substr(0, start - 1);
    }
  }

  void parse(record_batch& batch) const override {
    std::size_t begin = 0;
    std::string_view key;
    const auto on_field = [&](std::size_t column, const raw_field& field) {
      if (field.malformed) [[unlikely]]
        refuse_quotes(field.text);
      if (column == column_) {
        key = field.content(syntax_);
        if (field.has_doubled_quotes) [[unlikely]]
          key = undoubled(key, batch);
      } else if (column >= width_ && !trim(field.content(syntax_)).empty()) [[unlikely]] {
        refuse_extra_field(field.text);
      }
    };
    const auto on_row = [&](std::size_t columns, std::size_t end) {
      const std::string_view row(batch.text.data() + begin, end - begin);
      if (!key.empty() && !(is_space(key.front()) && is_only_spaces(row))) [[likely]] {
        batch.reserve(1);
        batch.add(key, begin, end);
      } else {
        count_keyless(row, columns, batch);
      }
      key = {};
      begin = end;
    };
    batch.lines = walk_table(batch.text, syntax_, true, on_field, on_row);
    require_utf8(batch.text, terminator());  // Last, when the text is in the cache.
  }

 private:
  /// A quote between ordinary text and the end of a field either closes the field or is a stray
  /// character, so what follows it is outside quotes whatever came before.
  std::size_t last_place_outside_quotes(std::string_view text, std::size_t quote) const {
    const auto divides = [&](char c) { return c == syntax_.delimiter || c == terminator(); };
    for (; quote != npos && quote != 0; quote = find_last(text.substr(0, quote), '"')) {
      const char before = text[quote - 1];
      const char after = quote + 1 < text.size() ? text[quote + 1] : '"';
      const bool after_text = before != '"' && before != ' ' && !divides(before);
      if (after_text && (divides(after) || after == '\r')) return quote + 1;
    }
    return 0;
  }

  static std::string_view undoubled(std::string_view content, record_batch& batch) {
    char* copy = batch.allocate(content.size());
    return {copy, undouble_quotes(content, copy)};
  }

  static bool is_only_spaces(std::string_view row) {
    return row.find_first_not_of(" \t\r\n") == npos;
  }

  void count_keyless(std::string_view row, std::size_t columns, record_batch& batch) const {
    const std::array filler{syntax_.delimiter, terminator(), ' ', '\t', '\r', '"'};
    if (row.find_first_not_of(filler.data(), 0, filler.size()) == npos) {
      ++batch.blank;
    } else if (columns > column_ || lenient_) {
      ++batch.empty_keys;
    } else {
      throw bad_record(
          row.data(),
          fmt::format("{} has no column {}; check --delimiter, or add --lenient if "
                      "rows may lack the key",
                      excerpt(trim(row.substr(0, row.find(terminator())))), column_ + 1));
    }
  }

  [[noreturn]] static void refuse_quotes(std::string_view field) {
    throw bad_record(field.data(),
                     fmt::format("the quoted field {} does not end with its closing quote; double "
                                 "the quotes inside it, or add --no-quotes if quotes are ordinary "
                                 "text here",
                                 excerpt(field)));
  }

  [[noreturn]] void refuse_extra_field(std::string_view field) const {
    throw bad_record(field.data(),
                     fmt::format("the row has more fields than the header's {}, so its key may be "
                                 "in the wrong place; quote the fields that hold a {}, or add "
                                 "--lenient",
                                 width_, in_quotes({&syntax_.delimiter, 1})));
  }

  table_syntax syntax_;
  std::size_t column_;
  std::size_t width_;
  bool lenient_;
};

}  // namespace

void require_utf8(std::string_view text, char terminator) {
  if (is_utf8(text)) return;
  for (std::size_t end = text.find(terminator); end != npos && is_utf8(text.substr(0, end));
       end = text.find(terminator)) {
    text.remove_prefix(end + 1);
  }
  throw bad_record(text.data(),
                   "the table is not UTF-8; name its encoding, as in --encoding windows-1252");
}

std::unique_ptr<record_format> table_format(const table_layout& layout, bool lenient) {
  return std::make_unique<table>(layout, lenient);
}

}  // namespace maybeset::cli
