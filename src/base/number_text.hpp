#pragma once

#include <array>
#include <charconv>
#include <string>

namespace maybeset::core {

/// A rate for a message, in any locale: to 3 digits, or exactly.
inline std::string rate_text(double rate, bool exact = false) {
  std::array<char, 32> text{};
  char* const end = text.data() + text.size();
  return {text.data(),
          exact ? std::to_chars(text.data(), end, rate).ptr
                : std::to_chars(text.data(), end, rate, std::chars_format::general, 3).ptr};
}

}  // namespace maybeset::core
