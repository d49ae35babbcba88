#pragma once

// From keys to the bytes that other systems hash.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "maybeset/core/hash_span.hpp"
#include "maybeset/keys.hpp"

namespace maybeset::formats {

enum class key_encoding : std::uint8_t { unknown, text, integer, int32, utf16, hex };

/// The key type that users type.
std::string_view name_of(key_encoding encoding);
key_kind kind_of(key_encoding encoding);

/// No chunk is longer, so visitors can keep their scratch space on the stack.
inline constexpr std::size_t max_chunk_keys = core::max_chunk;

/// Some keys, ready to hash: byte strings, or else integers that stand for 8 little-endian bytes.
struct key_chunk {
  const std::string_view* strings = nullptr;
  const std::uint64_t* integers = nullptr;
  std::size_t size = 0;

  key_chunk slice(std::size_t first, std::size_t count) const {
    if (integers != nullptr) return {nullptr, integers + first, count};
    return {strings + first, nullptr, count};
  }
};

/// Calls `visit(chunk, index of its first key)` for the `count` keys from `first` on, which are of
/// the encoding's kind. Throws at a key that has no such encoding.
void for_each_encoded(const key_batch& keys, std::size_t first, std::size_t count,
                      key_encoding encoding,
                      const std::function<void(const key_chunk&, std::size_t)>& visit);

/// Calls `visit(index, value)` with an int64_t if the key is negative, and a uint64_t if not.
template <class Visit>
void for_each_integer(const key_batch& keys, Visit visit) {
  std::vector<std::uint64_t> scratch(2 * keys.size());
  const auto bits = keys.integers(0, std::span(scratch).first(keys.size()));
  const auto twisted = keys.integers(0, std::span(scratch).last(keys.size()), 1);
  for (std::size_t i = 0; i < bits.size(); ++i) {
    bits[i] != twisted[i] ? visit(i, static_cast<std::int64_t>(bits[i])) : visit(i, bits[i]);
  }
}

/// Appends the bytes that `digits` spell. False if they are not pairs of hex digits.
bool append_from_hex(std::string_view digits, std::string& bytes);

/// Throws: "the key 'KEY' is not WHAT".
[[noreturn]] void throw_bad_key(std::string_view key, std::string_view what);

}  // namespace maybeset::formats
