#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "maybeset/keys.hpp"
#include "maybeset/options.hpp"

namespace maybeset {

/// Estimates how many distinct keys it has seen, in 64 KB, to size a filter for them.
class distinct_counter {
 public:
  /// What capacity() adds to the estimate: five times its standard error of 0.4%.
  static constexpr double margin = 0.02;

  explicit distinct_counter(key_kind kind = key_kind::unset);

  void add(const key_batch& keys, threads limit = {});
  /// As if this one had seen the other's keys too.
  void merge(const distinct_counter& other);

  double estimate() const;
  /// The estimate plus the margin: a capacity that the keys fit in.
  std::uint64_t capacity() const;

  /// For sending to another process of the same release; not a storage format.
  std::vector<std::byte> to_bytes() const;
  static distinct_counter from_bytes(std::span<const std::byte> bytes);

 private:
  key_kind kind_;
  std::vector<std::uint8_t> registers_;
};

}  // namespace maybeset
