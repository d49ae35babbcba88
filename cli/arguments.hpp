#pragma once

#include <functional>

#include "commands/commands.hpp"

namespace maybeset::cli {

/// Checks the command line, and returns the work that it asks for.
std::function<status()> parse_arguments(int argc, const char* const* argv);

}  // namespace maybeset::cli
