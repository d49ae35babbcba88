#pragma once

// Numbers as people type and read them. The parsers throw a message that names `option`.

#include <cstdint>
#include <string>
#include <string_view>

namespace maybeset::cli {

/// 5000000, 5,000,000, 5e6 or 5M.
std::uint64_t parse_count(std::string_view text, std::string_view option);
/// 0.001, 1e-3 or 0.1%.
double parse_rate(std::string_view text, std::string_view option);
/// 4096, 64MB, 64M or 1.5GiB.
std::uint64_t parse_size(std::string_view text, std::string_view option);

std::string format_count(std::uint64_t count);
std::string format_rate(double rate);
std::string format_size(std::uint64_t bytes);
/// With the exact number too.
std::string format_size_exactly(std::uint64_t bytes);

}  // namespace maybeset::cli
