#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "input/options.hpp"

namespace maybeset::cli {

/// The key type that -i stands for.
inline constexpr const char* ignoring_case_type = "text-ignoring-case";

/// The command line, checked. Each command reads only what it has flags for.
struct settings {
  std::string filter;  // The file that the command asks, changes or writes.
  std::vector<std::string> files;
  input_options input;
  unsigned threads = 1;

  std::optional<std::uint64_t> capacity;
  std::optional<double> error_rate;
  std::optional<std::uint64_t> size;
  std::optional<std::uint64_t> window;
  std::string format = "maybeset";
  std::string key_type;
  std::string parquet_column;

  bool invert = false;
  bool count = false;
  bool quiet = false;
  bool row_groups = false;
  bool json = false;

  std::string keys_file;  // match
  input_options keys_input;
  bool keys_are_lines = false;
  std::vector<std::string> keys;  // check -k, explain --insert

  std::optional<std::uint64_t> bits;  // explain
  std::optional<std::uint64_t> hashes;
  std::vector<std::string> questions;
};

}  // namespace maybeset::cli
