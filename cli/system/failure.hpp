#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "maybeset/error.hpp"

namespace maybeset::cli {

/// Ends the command with exit status 2. The message names the file, the cause and the way out.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw std::runtime_error(fmt::format(message, std::forward<Args>(args)...));
}

inline std::string os_message(int code = errno) { return std::generic_category().message(code); }

/// in_quotes(text), cut short if it is long.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  return in_quotes(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

inline std::string excerpt_of_line(std::string_view text) {
  return excerpt(text.substr(0, text.find_first_of("\r\n")));
}

inline constexpr std::size_t most_listed = 100;

/// "'a', 'b', 'c'", cut short if there are many.
inline std::string list_of(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t i = 0; i < names.size() && i < most_listed; ++i) {
    list += (i == 0 ? "" : ", ") + excerpt(names[i]);
  }
  return names.empty() ? "none" : list + (names.size() > most_listed ? ", ..." : "");
}

}  // namespace maybeset::cli
