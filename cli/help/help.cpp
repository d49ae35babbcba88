#include <fmt/format.h>

#include "help/reference.hpp"

namespace maybeset::cli {
namespace {

/// Breaks `text` at spaces. The first line is taken to start at `indent` too.
std::string wrapped(std::string_view text, std::size_t indent) {
  const std::size_t room = 79 - indent;
  std::string result;
  while (text.size() > room) {
    const std::size_t space = std::min(text.rfind(' ', room), room);
    result += fmt::format("{}\n{:{}}", text.substr(0, space), "", indent);
    text.remove_prefix(space + 1);
  }
  return fmt::format("{}{}\n", result, text);
}

std::string examples_of(const command_text& text) {
  std::string result = "\nExamples:\n";
  for (const auto& [purpose, command] : text.examples) {
    result += fmt::format("  # {}\n  {}\n", purpose, command);
  }
  return result;
}

}  // namespace

std::string option_reference::synopsis() const {
  std::string result = short_name.empty() ? "" : "-" + short_name;
  if (!long_name.empty()) result += (result.empty() ? "--" : ", --") + long_name;
  return value.empty() ? result : result + " " + value;
}

std::string tool_usage(const std::vector<command_reference>& commands) {
  std::string usage = fmt::format("Usage: maybeset {}\n\n", text_of("maybeset").arguments);
  for (const command_reference& command : commands) {
    usage += fmt::format("  {:<10}{}\n", command.text->name, command.text->summary);
  }
  return usage + "\n`maybeset COMMAND --help` lists its options; --version shows the release.";
}

std::string tool_help(const std::vector<command_reference>& commands) {
  const command_text& tool = text_of("maybeset");
  return fmt::format("maybeset: {}.\n\n{}\n{}\n{}\n{}", tool.summary, wrapped(tool.description, 0),
                     tool_usage(commands), examples_of(tool),
                     wrapped(fmt::format("Exit status: {}", exit_status_text), 0));
}

std::string command_help(const command_reference& command) {
  constexpr std::size_t indent = 29;
  const command_text& text = *command.text;
  std::string help = fmt::format("{}.\n\nUsage: maybeset {} {}\n\n{}", text.summary, text.name,
                                 text.arguments, wrapped(text.description, 0));
  if (!command.options.empty()) help += "\nOptions:\n";
  for (const option_reference& option : command.options) {
    const std::string names = (option.short_name.empty() ? "      " : "  ") + option.synopsis();
    help += fmt::format("{:<{}} {}", names, indent - 1, wrapped(option.description, indent));
  }
  return help + examples_of(text);
}

}  // namespace maybeset::cli
