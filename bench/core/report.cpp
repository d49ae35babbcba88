#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <numeric>
#include <vector>

namespace maybeset::bench {
namespace {

void print_time(double nanoseconds) {
  if (nanoseconds != 0) std::printf(" %.*f", nanoseconds < 10 ? 2 : 1, nanoseconds);
  std::printf(" |");
}

void print_operation(const operation_result& result) {
  print_time(result.ours);
  print_time(result.boost);
  std::printf(result.lead() < 1 ? " **%.2f** |" : " %.2f |", result.lead());
  print_time(result.boost_huge_pages);
  print_time(result.two_threads);
}

/// `ratio` gives 0 for a cell that does not count.
void print_mean(const char* title, std::span<const row> rows,
                const std::function<double(const row&, const operation_result&)>& ratio) {
  std::vector<double> ratios;
  for (const row& each : rows) {
    for (const operation_result* cell : {&each.insert, &each.lookup}) {
      if (const double value = ratio(each, *cell); value != 0) ratios.push_back(value);
    }
  }
  if (ratios.empty()) return;
  const double product = std::reduce(ratios.begin(), ratios.end(), 1.0, std::multiplies{});
  std::printf("| %s | %zu | %.2f | %.2f | %.2f |\n", title, ratios.size(),
              std::pow(product, 1 / static_cast<double>(ratios.size())), std::ranges::min(ratios),
              std::ranges::max(ratios));
}

}  // namespace

std::string short_count(std::uint64_t keys) {
  return keys < 1'000'000 ? std::to_string(keys / 1000) + "k"
                          : std::to_string(keys / 1'000'000) + "M";
}

void print_heading() {
  std::puts(
      "| Keys | Count | Rate | Insert | Boost | Lead | Boost, huge pages | 2 threads | Lookup | "
      "Boost "
      "| Lead | Boost, huge pages | 2 threads | Floor | Bits a key, ours / Boost | Measured rate, "
      "ours / Boost | "
      "Boost's setting: insert; lookup "
      "|\n|---|---|---|---|---|---|---|---|---|---|---|---|---|---|---|---|---|");
}

void print_row(const row& result) {
  std::printf("| %s | %s | 1e%.0f |", result.key_name.c_str(), short_count(result.keys).c_str(),
              std::log10(result.rate));
  print_operation(result.insert);
  print_operation(result.lookup);
  print_time(result.floor);
  std::printf(" %.1f / %.1f | %.1e / %.1e | `%s`; `%s` |\n", result.ours.bits_per_key,
              result.boost.bits_per_key, result.ours.measured_rate, result.boost.measured_rate,
              result.insert.boost_setting.c_str(), result.lookup.boost_setting.c_str());
  std::fflush(stdout);
}

void print_summary(std::span<const row> rows) {
  std::puts(
      "\n| Times as fast as Boost | Cells | Geometric mean | Worst | Best "
      "|\n|---|---|---|---|---|");
  using cell = const operation_result&;
  const auto where = [&](const char* title, const std::function<bool(const row&)>& counts) {
    print_mean(title, rows,
               [&](const row& each, cell one) { return counts(each) ? one.lead() : 0; });
  };
  where("All", [](const row&) { return true; });
  where("Integers", [](const row& each) { return each.key_name == "integers"; });
  where("Text", [](const row& each) { return each.key_name != "integers"; });
  where("Up to 400k keys", [](const row& each) { return each.keys <= 400'000; });
  where("10M keys", [](const row& each) { return each.keys == 10'000'000; });
  where("200M keys", [](const row& each) { return each.keys == 200'000'000; });
  print_mean("Against Boost on huge pages, from 10M", rows,
             [](const row&, cell one) { return one.boost_huge_pages / one.ours; });
  print_mean("Two threads against Boost's one, from 10M", rows, [](const row&, cell one) {
    return one.two_threads != 0 ? one.boost / one.two_threads : 0;
  });
}

}  // namespace maybeset::bench
