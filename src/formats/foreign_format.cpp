#include "formats/foreign_format.hpp"

namespace maybeset::formats {
namespace {

std::string list_of(std::span<const key_encoding> encodings) {
  std::string list;
  for (const key_encoding encoding : encodings) {
    if (!list.empty()) list += encoding == encodings.back() ? " or " : ", ";
    list += name_of(encoding);
  }
  return list;
}

}  // namespace

key_encoding foreign_format::encoding_for(std::string_view key_type) const {
  if (key_type.empty()) return default_encoding;
  for (const key_encoding encoding : encodings) {
    if (key_type == name_of(encoding)) return encoding;
  }
  throw error(error_code::wrong_key_kind, "a " + std::string(title) + " has no key type " +
                                              in_quotes(key_type) + "; it takes " +
                                              list_of(encodings));
}

key_encoding foreign_format::known_encoding_for(std::string_view key_type) const {
  const key_encoding encoding = encoding_for(key_type);
  if (encoding == key_encoding::unknown) throw_needs_key_type();
  return encoding;
}

void foreign_format::throw_needs_key_type() const {
  throw error(error_code::invalid_argument,
              "a " + std::string(title) +
                  " does not record the type of its keys, and a wrong guess would answer \"no\" "
                  "for keys that are in it; give --key-type (key_type in code): " +
                  list_of(encodings));
}

void foreign_format::require_shape(bool holds, std::string_view rule) const {
  if (holds) return;
  throw error(error_code::invalid_argument,
              "a " + std::string(title) + " has " + std::string(rule));
}

void foreign_format::throw_too_large(std::string_view limit) const {
  throw error(error_code::invalid_argument,
              "a " + std::string(title) + " cannot hold so many keys at so low a rate (" +
                  std::string(limit) + "); raise the rate, or use maybeset's own format");
}

}  // namespace maybeset::formats
