#include "input/table.hpp"

#include "system/failure.hpp"

namespace maybeset::cli {
namespace {

/// Tells which rows hold one of a few rare bytes, at the cost of one memchr for each that is found.
class rare_bytes {
 public:
  rare_bytes(std::string_view text, std::string_view bytes) : text_(text) {
    for (const char byte : bytes) first_ = std::min(first_, places_.emplace_back(text.find(byte)));
  }

  /// Whether any stands before `end`, and after the last call's.
  bool pass(std::size_t end) {
    if (first_ >= end) [[likely]]
      return false;
    first_ = npos;
    for (std::size_t& place : places_) {
      if (place < end) place = text_.find(text_[place], end);
      first_ = std::min(first_, place);
    }
    return true;
  }

 private:
  std::string_view text_;
  std::vector<std::size_t> places_;
  std::size_t first_ = npos;
};

class table final : public record_format {
 public:
  table(const table_layout& layout, const input_options& options)
      : record_format(layout.syntax.terminator, options),
        layout_(layout),
        syntax_(layout.syntax),
        doubtful_bytes_(doubtful_bytes(layout, options)) {}

  // Threads take turns at this, so it walks as little of the text as it can.
  std::size_t whole_records(std::string_view text) const override {
    if (syntax_.escapes) return end_of_rows(text);
    for (;;) {
      const std::size_t last_quote = syntax_.quotes ? find_last(text, '"') : npos;
      if (last_quote == npos) return record_format::whole_records(text);
      const std::size_t start = last_place_outside_quotes(text, last_quote);
      const std::size_t stop = std::min(text.find(terminator(), last_quote), text.size() - 1) + 1;
      const std::size_t size = end_of_rows(text.substr(start, stop - start));
      if (start + size == stop && size != 0) return record_format::whole_records(text);
      if (size != 0 || start == 0) return start + size;
      text = text.substr(0, start - 1);
    }
  }

  // Flattened, so that the walk's state stays in registers.
  [[gnu::flatten]] void parse(record_batch& batch) const override {
    const std::size_t key_column = layout_.column;
    const std::size_t width = layout_.width != 0 ? layout_.width : npos;
    const std::size_t usual_columns = layout_.width != 0 ? layout_.width
                                      : layout_.is_separator_guessed && key_column == 0 ? 2
                                                                                        : 0;
    const bool doubts_spaces = layout_.width == 0 && !options().trim;
    const bool doubts_quotes = syntax_.delimiter != ',' && syntax_.delimiter != ';';
    rare_bytes doubtful(batch.text, doubtful_bytes_);

    std::size_t begin = 0;
    raw_field key;
    bool is_unusual = false;
    const auto on_field = [&](std::size_t column, const raw_field& field) {
      if (column == key_column) key = field;
      if (field.malformed || (column >= width && !field.text.empty()) ||
          (doubts_spaces && field.text.starts_with(' '))) [[unlikely]]
        is_unusual = true;
    };
    const auto on_row = [&](const raw_row& shape) {
      const std::string_view row(batch.text.data() + begin, shape.end - begin);
      is_unusual |= doubtful.pass(shape.end) || shape.has_stray_quote ||
                    (shape.columns < usual_columns && syntax_.delimiter != terminator()) ||
                    (shape.spans_lines && doubts_quotes);
      if (is_unusual) [[unlikely]]
        examine(batch, row, shape.columns);
      take_key(key, row, shape.columns, batch);
      key = {};
      is_unusual = false;
      begin = shape.end;
    };
    batch.lines = walk_table(batch.text, syntax_, true, on_field, on_row);
    if (!is_utf8(batch.text)) require_utf8_keys(batch);  // Last, when the text is in the cache.
  }

 private:
  [[gnu::noinline]] void examine(const record_batch& batch, std::string_view row,
                                 std::size_t columns) const {
    if (is_blank(row)) return;
    // A short row after a backslash is likely the rest of the row before.
    if (columns < layout_.width && !options().escapes &&
        batch.is_after_backslash(row.data() - batch.text.data())) {
      refuse_backslashes(row);
    }
    require_one_reading(row, layout_, options());
  }

  std::size_t end_of_rows(std::string_view text) const {
    std::size_t end = 0;
    walk_table(
        text, syntax_, false, [](std::size_t, const raw_field&) {},
        [&](const raw_row& row) { end = row.end; });
    return end;
  }

  /// A quote between ordinary text and the end of a field either closes the field or is a stray
  /// character, so what follows it is outside quotes whatever came before.
  std::size_t last_place_outside_quotes(std::string_view text, std::size_t quote) const {
    const auto divides = [&](char c) { return c == syntax_.delimiter || c == terminator(); };
    for (; quote != npos && quote != 0; quote = find_last(text.substr(0, quote), '"')) {
      const char before = text[quote - 1];
      const char after = quote + 1 < text.size() ? text[quote + 1] : '"';
      const bool after_text =
          before != '"' && before != ' ' && before != utf8_mark.back() && !divides(before);
      if (after_text && (divides(after) || after == '\r')) return quote + 1;
    }
    return 0;
  }

  void take_key(const raw_field& field, std::string_view row, std::size_t columns,
                record_batch& batch) const {
    std::string_view key = field.content(syntax_);
    if (field.needs_decoding(syntax_)) [[unlikely]]
      key = field.decode(syntax_, batch.allocate(field.text.size()));
    if (key.empty() || (is_space(key.front()) && row.find_first_not_of(" \t\r\n") == npos))
        [[unlikely]] {
      return count_keyless(row, columns, batch);
    }
    batch.reserve(1);
    const auto begin = static_cast<std::size_t>(row.data() - batch.text.data());
    if (add(batch, key, begin, begin + row.size()) &&
        (row.starts_with(utf8_mark) || row.ends_with("\r\r\n"))) [[unlikely]] {
      add_former_key(field, row, batch);
    }
  }

  /// Release 1.0 left a row's mark and all but one of its CRs in the field. Below a header it took
  /// those CRs for padding.
  [[gnu::noinline]] void add_former_key(const raw_field& field, std::string_view row,
                                        record_batch& batch) const {
    const bool is_marked = layout_.column == 0 && row.starts_with(utf8_mark);
    if (field.quoted && !is_marked) return;
    const bool has_more_crs = row.ends_with("\r\r\n");
    const std::string_view after(field.text.end(), row.end());
    const bool takes_crs = has_more_crs && after.find_first_not_of("\r\n") == npos;
    const std::string_view former(is_marked ? row.begin() : field.text.begin(),
                                  takes_crs ? row.end() - 2 : field.text.end());
    const bool was_padded = syntax_.padded || (has_more_crs && layout_.width != 0);
    batch.add_former_key(was_padded ? trim(former) : former);
  }

  [[gnu::noinline]] bool is_blank(std::string_view row) const {
    const auto is_filler = [&](char c) {
      return is_space(c) || c == syntax_.delimiter || c == terminator();
    };
    return std::ranges::all_of(without_marks(row), is_filler);
  }

  [[gnu::noinline]] void count_keyless(std::string_view row, std::size_t columns,
                                       record_batch& batch) const {
    const std::array filler{syntax_.delimiter, terminator(), ' ', '\t', '\r', '"'};
    if (is_blank(row) || row.find_first_not_of(filler.data(), 0, filler.size()) == npos) {
      ++batch.blank;
    } else if (columns > layout_.column || options().lenient) {
      ++batch.empty_keys;
    } else {
      throw bad_record(row.data(),
                       fmt::format("{} has no column {}; check --delimiter, or add --lenient if "
                                   "rows may lack the key",
                                   excerpt_of_line(row), layout_.column + 1));
    }
  }

  [[gnu::noinline]] static void require_utf8_keys(const record_batch& batch) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (is_utf8(batch.keys()[i])) continue;
      throw bad_record(batch.record(i).data(),
                       "the table is not UTF-8; name its encoding, as in --encoding windows-1252");
    }
  }

  table_layout layout_;
  table_syntax syntax_;
  std::string doubtful_bytes_;
};

}  // namespace

std::unique_ptr<record_format> table_format(const table_layout& layout,
                                            const input_options& options) {
  return std::make_unique<table>(layout, options);
}

}  // namespace maybeset::cli
