#pragma once

#include <array>
#include <cstdint>

#include "maybeset/core/layer.hpp"

namespace maybeset::core {

/// The exact rate of a layer, kept up to date in constant time a key. It works in integers, so it
/// never drifts.
class rate_gauge {
 public:
  explicit rate_gauge(const layer& bits);

  double rate(const layer_shape& shape) const;

  /// Call the first before a key's blocks change, and the second after.
  void leave_out(const layer& bits, key_hash key);
  void take_in(const layer& bits, key_hash key);
  /// The gauge as it will be once the key is inserted.
  rate_gauge with(const layer& bits, key_hash key) const;

 private:
  // For each section: how many combinations of a block and one bit in each of its words pass.
  std::array<__uint128_t, max_sections> passing_{};
};

}  // namespace maybeset::core
