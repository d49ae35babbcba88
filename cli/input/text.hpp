#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>

#include "maybeset/core/byte_scan.hpp"

namespace maybeset::cli {

inline constexpr std::size_t npos = std::string_view::npos;

/// Files joined with cat keep theirs, so any record may start with one.
inline constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

constexpr bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r'; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

constexpr std::string_view without_marks(std::string_view text) {
  while (text.starts_with(utf8_mark)) text.remove_prefix(utf8_mark.size());
  return text;
}

/// It is not empty, and neither end is a space, a control character or a mark.
constexpr bool has_plain_ends(std::string_view text) {
  return !text.empty() && static_cast<unsigned char>(text.back()) > ' ' &&
         static_cast<unsigned char>(text.front() - '!') <
             static_cast<unsigned char>(utf8_mark[0] - '!');
}

constexpr bool has(std::string_view text, char c) { return text.find(c) != npos; }

/// Whether `part` starts within the very bytes of `whole`.
inline bool lies_in(std::string_view whole, std::string_view part) {
  const std::less<> precedes;
  return !precedes(part.data(), whole.data()) && precedes(part.data(), whole.data() + whole.size());
}

/// Folds ASCII letters only, as filters do.
constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
  const auto fold = [](char c) { return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c; };
  return std::ranges::equal(a, b, {}, fold, fold);
}

/// Defined beside the JSON parser, whose library does the work.
bool is_utf8(std::string_view text);

/// text.rfind(byte), at the speed of memchr.
inline std::size_t find_last(std::string_view text, char byte) {
  const void* found = text.empty() ? nullptr : ::memrchr(text.data(), byte, text.size());
  return found != nullptr ? static_cast<const char*>(found) - text.data() : npos;
}

/// Calls `visit(start, offsets)` for each stretch of `text`, with the offsets from that start of
/// the bytes that are one of `wanted`. Inlined, so that the caller's state stays in registers.
template <class Visit>
[[gnu::always_inline]] inline void for_each_stretch(std::string_view text,
                                                    std::array<char, 3> wanted, Visit visit) {
  constexpr std::size_t stretch = 8192;  // It and its offsets stay in the first-level cache.
  std::array<std::uint16_t, stretch + core::byte_scan_slack> offsets;  // NOLINT(*-member-init)
  for (std::size_t start = 0; start < text.size(); start += stretch) {
    const std::size_t count = core::find_bytes(text.substr(start, stretch), wanted, offsets.data());
    visit(start, std::span<const std::uint16_t>(offsets.data(), count));
  }
}

}  // namespace maybeset::cli
