#include <fmt/format.h>

#include "help/reference.hpp"

namespace maybeset::cli {
namespace {

std::string roff(std::string_view text) {
  std::string result = "\\&";
  for (const char c : text) {
    if (c == '\'') {
      result += "\\(aq";
    } else {
      result += c == '\\' ? "\\e" : escaped({&c, 1}, "-", "\\");
    }
  }
  return result;
}

std::string entry(std::string_view term, std::string_view meaning) {
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(meaning));
}

std::string examples_of(const command_text& text) {
  std::string result;
  for (const auto& [purpose, command] : text.examples) {
    result += fmt::format(".PP\n{}:\n.RS 2\n.EX\n{}\n.EE\n.RE\n", roff(purpose), roff(command));
  }
  return result;
}

}  // namespace

std::string man_page(const std::vector<command_reference>& commands) {
  const command_text& tool = text_of("maybeset");
  std::string page = fmt::format(
      ".TH MAYBESET 1 \"\" \"maybeset {}\" \"User Commands\"\n.nh\n.ad l\n"
      ".SH NAME\nmaybeset \\- {}\n.SH SYNOPSIS\n\\fBmaybeset\\fR {}\n.SH DESCRIPTION\n{}\n{}"
      ".SH COMMANDS\n",
      MAYBESET_VERSION, tool.summary, tool.arguments, roff(tool.description), examples_of(tool));
  for (const auto& [text, options] : commands) {
    page += fmt::format(".SS \"{} {}\"\n{}.\n{}\n", text->name, roff(text->arguments),
                        roff(text->summary), roff(text->description));
    for (const option_reference& option : options) {
      page += entry(option.synopsis(), option.description);
    }
    page += examples_of(*text);
  }
  return page + fmt::format(".SH EXIT STATUS\n{}\n.SH ENVIRONMENT\n", exit_status_text) +
         entry("TMPDIR", "The folder for temporary files; /tmp by default.") +
         entry("MAYBESET_KERNEL", "Forces one kernel, such as avx2 or scalar.") +
         entry("NO_COLOR", "Turns off the colours of explain.");
}

}  // namespace maybeset::cli
