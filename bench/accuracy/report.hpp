#pragma once

#include <cmath>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace maybeset::accuracy {

struct measurement {
  double false_positives = 0;
  double promised = 0;  // The false positives that the promised rate allows.
  double false_negatives = 0;

  double ratio() const { return false_positives / promised; }
  /// Four standard deviations, so that chance alone never fails a run.
  bool holds() const {
    return false_negatives == 0 && false_positives <= promised + 4 * std::sqrt(promised);
  }
};

struct experiment_case {
  std::string label;
  std::vector<measurement> by_type;
};

struct experiment {
  std::string title;
  std::vector<experiment_case> cases;
};

/// Markdown.
void print_table(std::ostream& out, const experiment& results, std::span<const std::string> types);

/// SVG, with one panel an experiment.
void draw_chart(std::ostream& out, std::span<const experiment> results,
                std::span<const std::string> types);

}  // namespace maybeset::accuracy
