#include "maybeset/keys.hpp"

namespace maybeset {

std::string_view name_of(key_kind kind) {
  switch (kind) {
    case key_kind::text:
      return "text";
    case key_kind::text_ignoring_case:
      return "text-ignoring-case";
    case key_kind::integer:
      return "integer";
    case key_kind::custom:
      return "custom";
    case key_kind::unset:
      break;
  }
  return "unset";
}

key_batch key_batch::slice(std::size_t first, std::size_t count) const {
  key_batch part = *this;
  part.offset_ += first;
  part.size_ = count;
  return part;
}

std::span<const std::string_view> key_batch::texts(std::size_t first,
                                                   std::span<std::string_view> scratch) const {
  if (!read_texts_) return {texts_ + offset_ + first, scratch.size()};
  read_texts_(offset_ + first, scratch);
  return scratch;
}

std::span<const std::uint64_t> key_batch::integers(std::size_t first,
                                                   std::span<std::uint64_t> scratch,
                                                   std::uint64_t twist) const {
  if (read_integers_) {
    read_integers_(offset_ + first, scratch, twist);
    return scratch;
  }
  const std::span<const std::uint64_t> keys(integers_ + offset_ + first, scratch.size());
  if (is_unsigned_ || twist == 0) return keys;
  for (std::size_t i = 0; i < keys.size(); ++i)
    scratch[i] = integer_key(static_cast<std::int64_t>(keys[i])).code(twist);
  return scratch;
}

}  // namespace maybeset
