#include <simdjson.h>

#include <charconv>
#include <optional>

#include "input/record_format.hpp"
#include "system/failure.hpp"

namespace maybeset::cli {
namespace {

using simdjson::dom::element;
using simdjson::dom::element_type;

std::string_view keep(std::string_view key, record_batch& batch) {
  char* copy = batch.allocate(key.size());
  key.copy(copy, key.size());
  return {copy, key.size()};
}

template <class Integer>
std::string_view keep_digits(Integer value, record_batch& batch) {
  std::array<char, 20> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), value).ptr;
  return keep({digits.data(), end}, batch);
}

[[noreturn]] void refuse_syntax(std::string_view line, simdjson::error_code fault) {
  if (fault == simdjson::MEMALLOC) throw std::bad_alloc();
  if (fault == simdjson::NUMBER_ERROR) {
    throw bad_record(
        line.data(),
        fmt::format(
            "{} has a number that is malformed or needs more than 64 bits; put it in quotes",
            excerpt(line)));
  }
  const auto* way_out = fault == simdjson::UTF8_ERROR
                            ? "name its encoding with --encoding"
                            : "each line must be one whole value, as `jq -c` writes them";
  throw bad_record(line.data(), fmt::format("{} is not valid JSON ({}); {}", excerpt(line),
                                            simdjson::error_message(fault), way_out));
}

/// Parses the lines of one text, in order. A stream over all of it is faster than a call for each
/// line, but knows nothing of lines. So it serves only while each of its objects is the next line.
class line_parser {
 public:
  explicit line_parser(std::string_view text) : end_(text.data() + text.size()) {
    const std::size_t size = text.size() - std::min(text.size(), simdjson::SIMDJSON_PADDING);
    is_streaming_ = parser().parse_many(text.data(), size, size).get(stream_) == simdjson::SUCCESS;
  }

  /// The result lasts until the next call.
  element parse(std::string_view line) {
    element record;
    if (is_streaming_) {
      next_ = next_ ? ++*next_ : stream_.begin();
      is_streaming_ = *next_ != stream_.end() && (**next_).get(record) == simdjson::SUCCESS &&
                      record.is_object() && is_same_place(next_->source(), trim(line));
      if (is_streaming_) return record;
    }
    // simdjson reads a little past the line, so the last few are copied.
    const bool copies = line.data() + line.size() + simdjson::SIMDJSON_PADDING > end_;
    const auto fault = parser().parse(line.data(), line.size(), copies).get(record);
    if (fault != simdjson::SUCCESS) refuse_syntax(line, fault);
    return record;
  }

 private:
  static simdjson::dom::parser& parser() {
    thread_local simdjson::dom::parser own;
    return own;
  }
  static bool is_same_place(std::string_view a, std::string_view b) {
    return a.data() == b.data() && a.size() == b.size();
  }

  const char* end_;
  simdjson::dom::document_stream stream_;
  std::optional<simdjson::dom::document_stream::iterator> next_;
  bool is_streaming_ = false;
};

class json_lines final : public record_format {
 public:
  json_lines(char terminator, const input_options& options)
      : record_format(terminator), field_(options.json_field), lenient_(options.lenient) {}

  void parse(record_batch& batch) const override {
    line_parser parser(batch.text);
    for_each_line(batch, [&](std::string_view line, std::size_t begin, std::size_t end) {
      if (trim(line).empty()) {
        ++batch.blank;
        return;
      }
      const std::string_view key = key_of(parser.parse(line), line, batch);
      if (key.empty()) {
        ++batch.empty_keys;
      } else {
        batch.add(key, begin, end);
      }
    });
  }

 private:
  std::string_view key_of(element record, std::string_view line, record_batch& batch) const {
    element value;
    auto found = field_.starts_with('/') ? record.at_pointer(field_) : record.at_key(field_);
    if (found.get(value) != simdjson::SUCCESS) {
      if (!lenient_) refuse_missing(record, line);
      return {};
    }
    switch (value.type()) {
      case element_type::STRING:
        return keep(value.get_string().value_unsafe(), batch);
      case element_type::INT64:
        return keep_digits(value.get_int64().value_unsafe(), batch);
      case element_type::UINT64:
        return keep_digits(value.get_uint64().value_unsafe(), batch);
      case element_type::BOOL:
        return value.get_bool().value_unsafe() ? "true" : "false";
      case element_type::NULL_VALUE:
        return {};
      default:
        refuse_type(value, line);
    }
  }

  [[noreturn]] void refuse_missing(element record, std::string_view line) const {
    simdjson::dom::object fields;
    if (record.get(fields) != simdjson::SUCCESS) {
      throw bad_record(line.data(),
                       fmt::format("it is not an object with the field {}; `jq -c '.[]'` turns an "
                                   "array into JSON Lines",
                                   in_quotes(field_)));
    }
    std::vector<std::string> names;
    for (const auto field : fields) names.emplace_back(field.key);
    throw bad_record(line.data(),
                     fmt::format("there is no field {}; the fields are {}. Name a nested field as "
                                 "/user/id, or add --lenient if records may lack it",
                                 in_quotes(field_), list_of(names)));
  }

  [[noreturn]] void refuse_type(element value, std::string_view line) const {
    const auto* cause = value.is_double()
                            ? "is a float, which has many spellings; write it as a string"
                            : "is an object or an array; name a value inside it, as in /user/id";
    throw bad_record(line.data(), fmt::format("the field {} {}", in_quotes(field_), cause));
  }

  std::string field_;
  bool lenient_;
};

}  // namespace

std::unique_ptr<record_format> json_lines_format(char terminator, const input_options& options) {
  return std::make_unique<json_lines>(terminator, options);
}

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

}  // namespace maybeset::cli
