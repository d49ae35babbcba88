#include "report.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <string_view>

namespace maybeset::accuracy {
namespace {

constexpr double panel_width = 460;
constexpr double panel_height = 230;
constexpr double legend_height = 70;
constexpr double plot_left = 45;
constexpr double plot_width = 400;
constexpr double plot_top = 30;
constexpr double plot_height = 160;
constexpr double top_ratio = 1.25;

// Okabe and Ito's palette, which colour-blind readers can tell apart.
constexpr std::array<std::string_view, 7> colours = {"#0072b2", "#56b4e9", "#009e73", "#e69f00",
                                                     "#d55e00", "#cc79a7", "#000000"};

double height_of(double ratio) {
  return plot_top + plot_height * (1 - std::min(ratio, top_ratio) / top_ratio);
}

void draw_text(std::ostream& out, double x, double y, std::string_view text,
               std::string_view attributes) {
  out << "<text x='" << x << "' y='" << y << "' " << attributes << '>' << text << "</text>\n";
}

void draw_dot(std::ostream& out, double x, double y, std::size_t type) {
  out << "<circle cx='" << x << "' cy='" << y << "' r='3' fill='" << colours.at(type) << "'/>\n";
}

void draw_level(std::ostream& out, double ratio, std::string_view label, std::string_view colour) {
  out << "<path d='M" << plot_left << ' ' << height_of(ratio) << 'h' << plot_width << "' stroke='"
      << colour << "'/>\n";
  draw_text(out, plot_left - 6, height_of(ratio) + 4, label, "text-anchor='end'");
}

void draw_panel(std::ostream& out, const experiment& results) {
  draw_text(out, plot_left, plot_top - 6, results.title, "font-weight='bold' font-size='12'");
  draw_level(out, 0, "0", "#888");
  draw_level(out, 0.5, "0.5", "#ddd");
  draw_level(out, 1, "1", "#c00");

  const double case_width = plot_width / static_cast<double>(results.cases.size());
  double left = plot_left;
  for (const auto& [label, by_type] : results.cases) {
    draw_text(out, left + case_width / 2, height_of(0) + 16, label, "text-anchor='middle'");
    const double step = case_width / static_cast<double>(by_type.size() + 3);
    for (std::size_t type = 0; type < by_type.size(); ++type) {
      const double x = left + step * static_cast<double>(type + 2);
      const double ratio = by_type[type].ratio();
      const double noise = 2 * std::sqrt(by_type[type].false_positives) / by_type[type].promised;
      out << "<path d='M" << x << ' ' << height_of(std::max(ratio - noise, 0.0)) << 'V'
          << height_of(ratio + noise) << "' stroke='" << colours.at(type) << "'/>\n";
      draw_dot(out, x, height_of(ratio), type);
    }
    left += case_width;
  }
}

}  // namespace

void print_table(std::ostream& out, const experiment& results, std::span<const std::string> types) {
  out << "\n| " << results.title << " |";
  for (const std::string& type : types) out << ' ' << type << " |";
  out << "\n|---|";
  for (std::size_t i = 0; i < types.size(); ++i) out << "--:|";
  out << '\n' << std::fixed << std::setprecision(2);
  for (const auto& [label, by_type] : results.cases) {
    out << "| " << label << " |";
    for (const measurement& one : by_type) {
      out << ' ' << one.ratio() << (one.holds() ? "" : " **broken**") << " |";
    }
    out << '\n';
  }
  out << std::flush;
}

void draw_chart(std::ostream& out, std::span<const experiment> results,
                std::span<const std::string> types) {
  const double rows = std::ceil(static_cast<double>(results.size()) / 2);
  out << std::fixed << std::setprecision(1) << "<svg xmlns='http://www.w3.org/2000/svg' width='"
      << 2 * panel_width << "' height='" << legend_height + rows * panel_height
      << "' font-family='sans-serif' font-size='11'>\n"
      << "<rect width='100%' height='100%' fill='white'/>\n";
  draw_text(out, plot_left, 24,
            "Measured false-positive rate over the promised one. Bars: two standard deviations.",
            "font-size='15'");
  for (std::size_t type = 0; type < types.size(); ++type) {
    const double x = plot_left + 4 + 120 * static_cast<double>(type);
    draw_dot(out, x, 46, type);
    draw_text(out, x + 8, 50, types[type], "font-size='12'");
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::size_t row = i / 2;
    out << "<g transform='translate(" << panel_width * static_cast<double>(i % 2) << ' '
        << legend_height + panel_height * static_cast<double>(row) << ")'>\n";
    draw_panel(out, results[i]);
    out << "</g>\n";
  }
  out << "</svg>\n";
}

}  // namespace maybeset::accuracy
