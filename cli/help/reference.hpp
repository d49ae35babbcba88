#pragma once

// The help, the man page and the completions, all made from the one description of the commands.

#include <string>
#include <string_view>
#include <vector>

namespace maybeset::cli {

struct option_reference {
  std::string short_name;  // Without dashes; either may be empty.
  std::string long_name;
  std::string value;  // Empty for a flag.
  std::string description;
  std::vector<std::string> choices;

  /// "-p, --error-rate RATE"
  std::string synopsis() const;
};

struct example {
  std::string_view purpose;
  std::string_view command;
};

struct command_text {
  std::string_view name;
  std::string_view arguments;
  std::string_view summary;
  std::string_view description;
  std::vector<example> examples;
};

/// The text for a command, or for the tool itself if `name` is "maybeset".
const command_text& text_of(std::string_view name);

struct command_reference {
  const command_text* text;
  std::vector<option_reference> options;
};

/// The short form of tool_help, with no final newline.
std::string tool_usage(const std::vector<command_reference>& commands);
std::string tool_help(const std::vector<command_reference>& commands);
std::string command_help(const command_reference& command);
std::string man_page(const std::vector<command_reference>& commands);
/// `shell` is "bash", "zsh" or "fish".
std::string completions(const std::vector<command_reference>& commands, std::string_view shell);

inline constexpr std::string_view exit_status_text =
    "0 if something matched or the work is done, 1 if nothing matched, 2 on an error.";

/// `text` with each character of `special` written as `prefix` and then itself.
inline std::string escaped(std::string_view text, std::string_view special,
                           std::string_view prefix) {
  std::string result;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) result += prefix;
    result += c;
  }
  return result;
}

}  // namespace maybeset::cli
