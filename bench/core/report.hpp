#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace maybeset::bench {

/// Nanoseconds a key; 0 where it was not measured.
struct operation_result {
  double ours = 0;
  double two_threads = 0;
  double boost = 0;
  double boost_huge_pages = 0;
  std::string boost_setting;

  double lead() const { return boost / ours; }
};

struct filter_quality {
  double bits_per_key = 0;
  double measured_rate = 0;
};

struct row {
  std::string key_name;
  std::uint64_t keys = 0;
  double rate = 0;
  operation_result insert = {};
  operation_result lookup = {};
  filter_quality ours = {};
  filter_quality boost = {};  // Of the setting that looks up fastest.
  double floor = 0;
};

/// "20k", "10M"
std::string short_count(std::uint64_t keys);

/// Markdown, on standard output.
void print_heading();
void print_row(const row& result);
void print_summary(std::span<const row> rows);

void draw_chart(const std::string& path, std::span<const row> rows);

}  // namespace maybeset::bench
