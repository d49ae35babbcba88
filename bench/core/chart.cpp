#include <algorithm>
#include <cmath>
#include <fstream>
#include <vector>

#include "report.hpp"

namespace maybeset::bench {
namespace {

constexpr double left = 130;
constexpr double top = 64;
constexpr double panel_width = 310;
constexpr double bar_pitch = 19;
constexpr double unit = 62;  // Pixels for a lead of 1.

void put_text(std::ostream& svg, double x, double y, const std::string& text,
              const char* attributes = "") {
  svg << "<text x='" << x << "' y='" << y << "' " << attributes << '>' << text << "</text>\n";
}

/// One bar for each kind and number of keys: the geometric mean of its rates.
void draw_panel(std::ostream& svg, double x, std::span<const std::vector<row>> groups,
                const char* title, operation_result row::*operation) {
  put_text(svg, x, top - 10, title, "font-weight='bold'");
  double y = top;
  for (const std::vector<row>& group : groups) {
    double lead = 1;
    for (const row& each : group)
      lead *= std::pow((each.*operation).lead(), 1 / static_cast<double>(group.size()));
    svg << "<rect x='" << x << "' y='" << y << "' width='" << lead * unit << "' height='14' fill='"
        << (lead < 1 ? "#c8553d" : "#2a6f97") << "'/>\n";
    put_text(svg, x + std::max(lead, 1.0) * unit + 4, y + 11,
             std::to_string(lead + 0.05).substr(0, 3) + "x");
    y += bar_pitch;
  }
  svg << "<path d='M" << x + unit << ' ' << top - 4 << 'V' << y
      << "' stroke='#f4a259' stroke-width='2'/>\n";
  put_text(svg, x + unit, y + 14, "Boost.Bloom", "text-anchor='middle'");
}

}  // namespace

void draw_chart(const std::string& path, std::span<const row> rows) {
  std::vector<std::vector<row>> groups;
  for (const row& each : rows) {
    if (groups.empty() || groups.back()[0].keys != each.keys ||
        groups.back()[0].key_name != each.key_name)
      groups.emplace_back();
    groups.back().push_back(each);
  }
  std::ofstream svg(path);
  svg.exceptions(std::ios::failbit);
  svg << "<svg xmlns='http://www.w3.org/2000/svg' font-family='sans-serif' font-size='12' width='"
      << left + 2 * panel_width << "' height='"
      << top + bar_pitch * static_cast<double>(groups.size()) + 28
      << "'>\n<rect width='100%' height='100%' fill='white'/>\n";
  put_text(svg, 12, 24,
           "Times as fast as Boost.Bloom: batch calls, one thread, mean of three error rates",
           "font-size='15'");
  double y = top + 11;
  for (const std::vector<row>& group : groups) {
    put_text(svg, left - 8, y, short_count(group[0].keys) + ' ' + group[0].key_name,
             "text-anchor='end'");
    y += bar_pitch;
  }
  draw_panel(svg, left, groups, "Insert", &row::insert);
  draw_panel(svg, left + panel_width, groups, "Lookup", &row::lookup);
  svg << "</svg>\n";
}

}  // namespace maybeset::bench
