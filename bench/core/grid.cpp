#include "grid.hpp"

#include <CLI/CLI.hpp>
#include <cstdlib>

namespace maybeset::bench {

grid grid_from_arguments(int argc, char** argv) {
  grid wanted;
  CLI::App app("maybeset::filter beside Boost.Bloom, in nanoseconds a key");
  app.add_option("--keys", wanted.key_names)->check(CLI::IsMember(wanted.key_names));
  app.add_option("--counts", wanted.counts);
  app.add_option("--rates", wanted.rates);
  app.add_flag("--single", wanted.single_calls, "One call a key, on both sides");
  app.add_option("--chart", wanted.chart, "An SVG file to write");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& failure) {
    std::exit(app.exit(failure));
  }
  return wanted;
}

}  // namespace maybeset::bench
