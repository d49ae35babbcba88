// Only the way to the key is parsed. Elsewhere a line needs just whole strings and brackets, so it
// may hold NaN, half a surrogate pair or a number of any length.

#include <simdjson.h>

#include <optional>

#include "input/record_format.hpp"
#include "system/failure.hpp"

namespace maybeset::cli {
namespace {

namespace json = simdjson::ondemand;

constexpr std::size_t deepest_field = 100;

/// The names that lead to the key: one, or those of a JSON Pointer (RFC 6901).
std::vector<std::string> path_to(const std::string& field) {
  if (!field.starts_with('/')) return {field};
  std::vector<std::string> path;
  for (std::size_t i = 0; i < field.size(); ++i) {
    if (field[i] == '/') {
      path.emplace_back();
    } else if (field[i] != '~') {
      path.back() += field[i];
    } else if (field[++i] == '0' || field[i] == '1') {
      path.back() += field[i] == '0' ? '~' : '/';
    } else {
      throw bad_input(fmt::format(
          "{} is no JSON Pointer; write ~0 for a ~ in a name, and ~1 for a /", in_quotes(field)));
    }
  }
  if (path.size() > deepest_field) throw bad_input("a JSON Pointer may have at most 100 names");
  return path;
}

/// With LF, which a record may hold under -z.
bool is_json_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

bool is_integer(std::string_view token) {
  if (token.starts_with('-')) token.remove_prefix(1);
  return !token.empty() && (token[0] != '0' || token.size() == 1) &&
         std::ranges::all_of(token, [](char c) { return c >= '0' && c <= '9'; });
}

/// Most names differ or end before any escape, and need no decoding.
bool has_name(json::field& field, std::string_view wanted) {
  const char* const raw = field.key().raw();
  for (std::size_t i = 0; raw[i] != '\\'; ++i) {
    if (raw[i] == '"') return i == wanted.size();
    if (i == wanted.size() || raw[i] != wanted[i]) return false;
  }
  std::string_view name;
  return field.unescaped_key().get(name) == simdjson::SUCCESS && name == wanted;
}

/// Finds the key in each line of a text, in order.
class key_finder {
 public:
  key_finder(std::string_view text, const std::vector<std::string>& path,
             const input_options& options)
      : text_(text), next_escape_(text.find('\\')), path_(path), options_(options) {}

  /// The result lies in the line, or else lasts until the next call.
  std::string_view key_of(std::string_view line) {
    line_ = line;
    key_.reset();
    const auto end = static_cast<std::size_t>(line.data() - text_.data()) + line.size();
    has_escapes_ = next_escape_ < end;
    if (has_escapes_) next_escape_ = text_.find('\\', end);
    // simdjson reads past the line, and while it decodes trusts it not to change as a mapped file
    // can.
    const bool copies = has_escapes_ || end + simdjson::SIMDJSON_PADDING > text_.size();
    json::document record;
    auto fault = parse(copies ? padded_copy() : line.data(), record);
    const bool is_other_encoding = fault == simdjson::UTF8_ERROR;
    if (is_other_encoding) {
      // That matters only in the key, where this control character shows it.
      padded_copy();
      std::ranges::replace_if(
          copy_, [](char c) { return (c & 0x80) != 0; }, '\x7f');
      fault = parse(copy_.data(), record);
    }
    require(fault);
    if (json::value root; record.get_value().get(root) == simdjson::SUCCESS) {
      if (search(root, 0) && record.current_location().error() == simdjson::SUCCESS) {
        require(simdjson::TAPE_ERROR);
      }
    } else {
      simdjson::dom::parser lone_value;
      require(lone_value.parse(line.data(), line.size()).error());
    }
    if (is_other_encoding && (!key_ || has(*key_, '\x7f'))) require(simdjson::UTF8_ERROR);
    if (!key_ && !options_.lenient) refuse_missing();
    return key_.value_or("");
  }

 private:
  const char* padded_copy() {
    return copy_.assign(line_).append(simdjson::SIMDJSON_PADDING, ' ').data();
  }

  simdjson::error_code parse(const char* start, json::document& record) {
    return parser_.iterate(start, line_.size(), line_.size() + simdjson::SIMDJSON_PADDING)
        .get(record);
  }

  /// Returns whether `value` is an object or an array, which it has then read to its end.
  bool search(json::value& value, std::size_t depth) {
    if (depth == path_.size()) {
      key_ = text_of(value);
      return false;
    }
    const json::json_type type = checked(value.type());
    if (type == json::json_type::object) {
      bool is_found = false;
      json::object fields;
      require(value.get_object().get(fields));
      for (auto each : fields) {
        require(each.error());
        json::field& field = each.value_unsafe();
        if (!has_name(field, path_[depth])) continue;
        if (std::exchange(is_found, true)) {
          refuse(
              fmt::format("the field {} stands twice, and readers disagree on which counts; `jq -c "
                          ".` keeps the last",
                          in_quotes(path_[depth])));
        }
        search(field.value(), depth + 1);
      }
    } else if (type == json::json_type::array) {
      std::size_t index = 0;
      for (auto each : checked(value.get_array())) {
        require(each.error());
        const bool is_wanted =
            options_.json_field[0] == '/' && std::to_string(index++) == path_[depth];
        if (is_wanted) search(each.value_unsafe(), depth + 1);
      }
    }
    return type == json::json_type::object || type == json::json_type::array;
  }

  std::string_view text_of(json::value& value) const {
    std::string_view token = value.raw_json_token();
    while (!token.empty() && is_json_space(token.back())) token.remove_suffix(1);
    if (token.starts_with('"')) {
      return has_escapes_ ? checked(value.get_string()) : token.substr(1, token.size() - 2);
    }
    if (token == "null") return "";
    if (token == "-0") return "0";
    if (is_integer(token) || token == "true" || token == "false") return token;
    const bool is_nested = token == "{" || token == "[";
    if (options_.integer_keys && !is_nested) return token;  // pandas writes 1.0 beside nulls.
    refuse(fmt::format("the field {} {}", in_quotes(options_.json_field),
                       is_nested
                           ? "is an object or an array; name a value inside it, as in /user/id"
                           : "is a float, which has many spellings, or is not valid JSON; "
                             "write it as a string"));
  }

  template <class Value>
  Value checked(simdjson::simdjson_result<Value> result) const {
    require(result.error());
    return std::move(result).value_unsafe();
  }

  void require(simdjson::error_code fault) const {
    if (fault == simdjson::SUCCESS) [[likely]]
      return;
    if (fault == simdjson::MEMALLOC) throw std::bad_alloc();
    refuse(fmt::format("{} is not valid JSON ({}); {}", excerpt(line_),
                       simdjson::error_message(fault),
                       fault == simdjson::UTF8_ERROR
                           ? "name its encoding with --encoding"
                           : "each line must be one whole value, as `jq -c` writes them"));
  }

  [[noreturn]] void refuse_missing() {
    json::document record;
    json::object fields;
    const std::string wanted = in_quotes(options_.json_field);
    if (parse(padded_copy(), record) != simdjson::SUCCESS ||
        record.get_object().get(fields) != simdjson::SUCCESS) {
      refuse(fmt::format(
          "it is not an object with the field {}; `jq -c '.[]'` turns an array into JSON Lines",
          wanted));
    }
    std::vector<std::string> names;
    for (auto field : fields) {
      std::string_view name;
      if (field.unescaped_key().get(name) == simdjson::SUCCESS) names.emplace_back(name);
      if (names.size() > most_listed) break;
    }
    refuse(
        fmt::format("there is no field {}; the fields are {}. Name a nested field as /user/id, or "
                    "add --lenient if records may lack it",
                    wanted, list_of(names)));
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw bad_record(line_.data(), cause);
  }

  std::string_view text_;
  std::size_t next_escape_;
  const std::vector<std::string>& path_;
  const input_options& options_;
  json::parser parser_;
  std::string_view line_;
  bool has_escapes_ = false;
  std::string copy_;
  std::optional<std::string_view> key_;
};

class json_lines final : public record_format {
 public:
  json_lines(char terminator, const input_options& options)
      : record_format(terminator, options), path_(path_to(options.json_field)) {}

  void parse(record_batch& batch) const override {
    key_finder finder(batch.text, path_, options());
    batch.split_lines();
    batch.revise([&](std::string_view marked_line, std::size_t begin, std::size_t end) {
      const std::string_view line = without_marks(marked_line);
      if (trim(line).empty()) {
        ++batch.blank;
        return;
      }
      std::string_view key = finder.key_of(line);
      if (key.empty()) {
        ++batch.empty_keys;
        return;
      }
      if (!lies_in(line, key)) {
        char* const kept = batch.allocate(key.size());
        key = {kept, key.copy(kept, key.size())};
      }
      add(batch, key, begin, end);
    });
  }

 private:
  std::vector<std::string> path_;
};

}  // namespace

std::unique_ptr<record_format> json_lines_format(char terminator, const input_options& options) {
  return std::make_unique<json_lines>(terminator, options);
}

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

}  // namespace maybeset::cli
