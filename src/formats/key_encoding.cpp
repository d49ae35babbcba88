#include "formats/key_encoding.hpp"

#include <algorithm>
#include <array>
#include <cwchar>
#include <locale>
#include <utility>
#include <vector>

#include "maybeset/error.hpp"

namespace maybeset::formats {
namespace {

constexpr std::uint8_t not_hex = 0xff;
constexpr auto hex_values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(not_hex);
  for (std::uint8_t value = 0; value < 16; ++value) {
    values[static_cast<unsigned char>("0123456789abcdef"[value])] = value;
    values[static_cast<unsigned char>("0123456789ABCDEF"[value])] = value;
  }
  return values;
}();

void append_hex_key(std::string_view key, std::string& bytes) {
  const bool has_prefix = key.starts_with("0x") || key.starts_with("\\x");
  if (!append_from_hex(key.substr(has_prefix ? 2 : 0), bytes)) {
    throw_bad_key(key, "pairs of hex digits; the key type 'text' takes bytes as they are");
  }
}

void append_utf16_key(std::string_view key, std::string& bytes) {
  using converter = std::codecvt<char16_t, char8_t, std::mbstate_t>;
  static const auto& from_utf8 = std::use_facet<converter>(std::locale::classic());
  // Every key adds whole units, so the end of `bytes` stays aligned for them.
  const std::size_t start = bytes.size();
  bytes.resize(start + 2 * key.size());
  auto* const units = reinterpret_cast<char16_t*>(bytes.data() + start);
  const auto* const text = reinterpret_cast<const char8_t*>(key.data());
  const char8_t* text_end = nullptr;
  char16_t* units_end = nullptr;
  std::mbstate_t state{};
  from_utf8.in(state, text, text + key.size(), text_end, units, units + key.size(), units_end);
  if (text_end != text + key.size()) throw_bad_key(key, "UTF-8, which the key type 'utf16' needs");
  bytes.resize(start + 2 * static_cast<std::size_t>(units_end - units));
}

/// Encodes one chunk after another into the same scratch space.
class chunk_encoder {
 public:
  chunk_encoder(const key_batch& keys, key_encoding encoding) : keys_(keys), encoding_(encoding) {}

  key_chunk encode(std::size_t first, std::size_t count) {
    if (encoding_ == key_encoding::integer) {
      if (const auto* array = keys_.integer_array()) return {nullptr, array + first, count};
      integers_.resize(count);
      return {nullptr, keys_.integers(first, integers_).data(), count};
    }
    strings_.resize(count);
    if (encoding_ == key_encoding::text) {
      return {keys_.texts(first, strings_).data(), nullptr, count};
    }
    if (encoding_ == key_encoding::int32) {
      narrow(first);
    } else {
      recode(first, encoding_ == key_encoding::hex ? append_hex_key : append_utf16_key);
    }
    return {strings_.data(), nullptr, count};
  }

 private:
  void narrow(std::size_t first) {
    integers_.resize(strings_.size());
    for_each_integer(keys_.slice(first, strings_.size()), [&](std::size_t i, auto value) {
      if (!std::in_range<std::int32_t>(value) && !std::in_range<std::uint32_t>(value)) {
        throw_bad_key(std::to_string(value),
                      "a 32-bit integer; the key type for 64 bits is 'integer'");
      }
      integers_[i] = static_cast<std::uint64_t>(value);
      strings_[i] = {reinterpret_cast<const char*>(&integers_[i]), 4};
    });
  }

  void recode(std::size_t first, void (*append)(std::string_view, std::string&)) {
    const auto texts = keys_.texts(first, strings_);
    std::size_t total = 0;
    for (const std::string_view text : texts) total += text.size();
    bytes_.clear();
    bytes_.reserve(2 * total);  // So that the views below stay valid.
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const std::size_t start = bytes_.size();
      append(texts[i], bytes_);
      strings_[i] = std::string_view(bytes_).substr(start);
    }
  }

  const key_batch& keys_;
  key_encoding encoding_;
  std::vector<std::string_view> strings_;
  std::vector<std::uint64_t> integers_;
  std::string bytes_;
};

}  // namespace

std::string_view name_of(key_encoding encoding) {
  constexpr std::array<std::string_view, 6> names{"", "text", "integer", "int32", "utf16", "hex"};
  return names.at(static_cast<std::size_t>(encoding));
}

key_kind kind_of(key_encoding encoding) {
  if (encoding == key_encoding::unknown) return key_kind::unset;
  const bool is_number = encoding == key_encoding::integer || encoding == key_encoding::int32;
  return is_number ? key_kind::integer : key_kind::text;
}

void for_each_encoded(const key_batch& keys, std::size_t first, std::size_t count,
                      key_encoding encoding,
                      const std::function<void(const key_chunk&, std::size_t)>& visit) {
  chunk_encoder encoder(keys, encoding);
  for (const std::size_t end = first + count; first < end; first += max_chunk_keys) {
    visit(encoder.encode(first, std::min(max_chunk_keys, end - first)), first);
  }
}

bool append_from_hex(std::string_view digits, std::string& bytes) {
  if (digits.size() % 2 != 0) return false;
  for (std::size_t i = 0; i < digits.size(); i += 2) {
    const unsigned high = hex_values[static_cast<unsigned char>(digits[i])];
    const unsigned low = hex_values[static_cast<unsigned char>(digits[i + 1])];
    if ((high | low) == not_hex) return false;
    bytes.push_back(static_cast<char>(high << 4 | low));
  }
  return true;
}

void throw_bad_key(std::string_view key, std::string_view what) {
  constexpr std::size_t shown = 80;
  throw error(error_code::invalid_argument, "the key " + in_quotes(key.substr(0, shown)) +
                                                (key.size() > shown ? "..." : "") + " is not " +
                                                std::string(what));
}

}  // namespace maybeset::formats
