#include <fmt/format.h>

#include "help/reference.hpp"

namespace maybeset::cli {
namespace {

using command_list = std::vector<command_reference>;

std::string words(const std::vector<std::string>& list) {
  std::string result;
  for (const std::string& word : list) result += (result.empty() ? "" : " ") + word;
  return result;
}

std::vector<std::string> spellings(const option_reference& option) {
  std::vector<std::string> result;
  if (!option.short_name.empty()) result.push_back("-" + option.short_name);
  if (!option.long_name.empty()) result.push_back("--" + option.long_name);
  return result;
}

/// For use between double quotes, in any of the shells.
std::string quotable(std::string_view text) { return escaped(text, "\\\"$", "\\"); }

std::string for_bash(const command_list& commands) {
  std::string names;
  std::string cases;
  for (const auto& [text, options] : commands) {
    names += fmt::format(" {}", text->name);
    std::string flags;
    for (const option_reference& option : options) {
      flags += fmt::format(" {}", words(spellings(option)));
      if (option.choices.empty()) continue;
      cases += fmt::format("    {}:--{}:*) words=\"{}\" ;;\n", text->name, option.long_name,
                           words(option.choices));
    }
    cases += fmt::format("    {}:*:-*) words=\"--help{}\" ;;\n", text->name, flags);
  }
  return fmt::format(R"(_maybeset() {{
  local words=
  case "${{COMP_WORDS[1]}}:$3:$2" in
{}  esac
  if ((COMP_CWORD == 1)); then words="--help --version{}"; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _maybeset maybeset
)",
                     cases, names);
}

std::string for_zsh(const command_list& commands) {
  std::string names;
  std::string cases;
  for (const auto& [text, options] : commands) {
    names += fmt::format("    \"{}:{}\"\n", text->name, quotable(text->summary));
    cases += fmt::format("  {}) _arguments -s \\\n", text->name);
    for (const option_reference& option : options) {
      const std::string action =
          option.choices.empty() ? "_files" : fmt::format("({})", words(option.choices));
      const std::string value = option.value.empty() ? "" : ":" + option.value + ":" + action;
      for (const std::string& spelling : spellings(option)) {
        cases += fmt::format("    \"{}[{}]{}\" \\\n", spelling,
                             quotable(escaped(option.description, "[]", "\\")), value);
      }
    }
    cases += "    \"*:file:_files\" ;;\n";
  }
  return fmt::format(R"(#compdef maybeset

if ((CURRENT == 2)); then
  local -a subcommands=(
{}  )
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     names, cases);
}

std::string for_fish(const command_list& commands) {
  std::string script;
  for (const auto& [text, options] : commands) {
    script += fmt::format("complete -c maybeset -n __fish_use_subcommand -f -a {} -d \"{}\"\n",
                          text->name, quotable(text->summary));
    for (const option_reference& option : options) {
      script +=
          fmt::format("complete -c maybeset -n \"__fish_seen_subcommand_from {}\"", text->name);
      if (!option.short_name.empty()) script += " -s " + option.short_name;
      if (!option.long_name.empty()) script += " -l " + option.long_name;
      if (!option.value.empty()) script += " -r";
      if (!option.choices.empty()) script += fmt::format(" -f -a \"{}\"", words(option.choices));
      script += fmt::format(" -d \"{}\"\n", quotable(option.description));
    }
  }
  return script;
}

}  // namespace

std::string completions(const command_list& commands, std::string_view shell) {
  if (shell == "bash") return for_bash(commands);
  return shell == "zsh" ? for_zsh(commands) : for_fish(commands);
}

}  // namespace maybeset::cli
