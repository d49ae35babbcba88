#pragma once

#include <cstdint>
#include <vector>

#include "maybeset/core/hash_span.hpp"
#include "maybeset/keys.hpp"

namespace maybeset::core {

/// Hashes text ahead of its use. A filter takes its keys from one thread at a time, but hashing is
/// most of that work, and this way any thread can do it.
class hashed_keys {
 public:
  /// The same keys, which a filter with this hasher will not hash again. Any other filter ignores
  /// the hashes. They last until the next call.
  key_batch attach(key_batch keys, const key_hasher& hasher);

  /// `low` is null unless attach() gave the keys their hashes, with this hasher.
  static hash_span attached_to(const key_batch& keys, const key_hasher& hasher);

 private:
  key_hasher hasher_{key_kind::unset};
  std::size_t offset_ = 0;
  std::vector<std::uint64_t> low_;
  std::vector<std::uint64_t> high_;
};

}  // namespace maybeset::core
