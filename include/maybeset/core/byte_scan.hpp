#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace maybeset::core {

/// find_bytes may write this many offsets past the last one that it returns.
inline constexpr std::size_t byte_scan_slack = 64;

/// Lists where `text` has any of the wanted bytes, in order, and returns how many places there are.
/// The text is at most 64 KiB, and `offsets` has room for text.size() + byte_scan_slack.
std::size_t find_bytes(std::string_view text, std::array<char, 3> wanted, std::uint16_t* offsets);

}  // namespace maybeset::core
