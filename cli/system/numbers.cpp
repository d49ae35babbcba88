#include "system/numbers.hpp"

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>

#include "maybeset/options.hpp"
#include "system/failure.hpp"

namespace maybeset::cli {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct quantity {
  double value = not_a_number;
  std::string unit;  // In lower case.
};

quantity split(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // "1,5" and "0,001" hold decimal commas: they are refused rather than misread.
    const bool groups = (text[i] == ',' || text[i] == '_') && i != 0 && text[0] != '0' &&
                        std::min(text.find_first_not_of("0123456789", i + 1), text.size()) == i + 4;
    if (!groups && text[i] != ' ') {
      plain += static_cast<char>(std::tolower(static_cast<unsigned char>(text[i])));
    }
  }
  quantity result;
  const char* end = plain.data() + plain.size();
  result.unit.assign(std::from_chars(plain.data(), end, result.value).ptr, end);
  return result;
}

/// The value of "", "k", "m", "g" or "t".
double multiple(std::string_view prefix, double base) {
  if (prefix.empty()) return 1;
  const std::size_t index = std::string_view("kmgt").find(prefix);
  if (prefix.size() != 1 || index == std::string_view::npos) return not_a_number;
  return std::pow(base, static_cast<double>(index + 1));
}

}  // namespace

std::uint64_t parse_count(std::string_view text, std::string_view option) {
  const auto [value, unit] = split(text);
  const double count = value * multiple(unit == "b" ? "g" : unit, 1000);
  const bool is_whole = std::abs(count - std::round(count)) <= 1e-15 * count;
  if (!(is_whole && count <= static_cast<double>(key_count::max))) {
    fail("{} takes a whole number up to 2^48, such as 5000, 5e6 or 5M, not {}", option,
         excerpt(text));
  }
  return std::llround(count);
}

double parse_rate(std::string_view text, std::string_view option) {
  auto [rate, unit] = split(text);
  // Through the text, so that 0.07% is the very same number as 0.0007.
  if (unit == "%") rate = split(fmt::format("{:.14e}", rate / 100)).value;
  if (!((unit.empty() || unit == "%") && rate >= min_error_rate && rate <= max_error_rate)) {
    fail("{} takes a rate from {} to {}, such as 0.001, 1e-3 or 0.1%, not {}", option,
         min_error_rate, max_error_rate, excerpt(text));
  }
  return rate;
}

std::uint64_t parse_size(std::string_view text, std::string_view option) {
  auto [value, unit] = split(text);
  if (unit.ends_with('b')) unit.pop_back();
  const bool is_binary = unit.size() == 2 && unit.back() == 'i';
  const double bytes =
      value * (is_binary ? multiple(unit.substr(0, 1), 1024) : multiple(unit, 1000));
  if (!(bytes >= 1 && bytes <= 0x1p62)) {
    fail("{} takes a size such as 4096, 64MB or 1.5GiB, not {}", option, excerpt(text));
  }
  return std::llround(bytes);
}

std::string format_count(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string format_rate(double rate) {
  if (rate != 0 && rate < 1e-5) return fmt::format("{:.3g}", rate);
  return fmt::format("{:.3g}%", 100 * rate);
}

std::string format_size(std::uint64_t bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; value >= 999.5; ++unit) value /= 1000;
  return fmt::format("{:.3g} {}", value, units.at(unit));
}

std::string format_size_exactly(std::uint64_t bytes) {
  if (bytes < 1000) return format_size(bytes);
  return fmt::format("{} ({} bytes)", format_size(bytes), format_count(bytes));
}

}  // namespace maybeset::cli
