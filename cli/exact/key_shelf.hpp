#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace maybeset::cli {

/// A key_table's keeper, for records that stay mapped. A key that was written with escapes is not
/// in its record, so it goes to a temporary file, which costs no memory of the process's own.
class key_shelf {
 public:
  std::string_view operator()(std::string_view key, std::string_view record);

 private:
  std::vector<std::shared_ptr<char>> files_;
  std::span<char> room_;
};

}  // namespace maybeset::cli
