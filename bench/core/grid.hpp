#pragma once

#include <string>
#include <vector>

namespace maybeset::bench {

struct grid {
  std::vector<std::string> key_names{"integers", "words", "UUIDs", "URLs"};
  std::vector<double> counts{2e4, 4e5, 1e7, 2e8};
  std::vector<double> rates{1e-2, 1e-3, 1e-6};
  bool single_calls = false;
  std::string chart;
};

grid grid_from_arguments(int argc, char** argv);

}  // namespace maybeset::bench
