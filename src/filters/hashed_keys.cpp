#include "maybeset/core/hashed_keys.hpp"

#include <algorithm>

#include "filters/hashed_chunks.hpp"

namespace maybeset::core {

key_batch hashed_keys::attach(key_batch keys, const key_hasher& hasher) {
  keys.hashed_ = nullptr;
  if (keys.kind() != key_kind::text) return keys;  // Integers are mixed while lines are fetched.
  hasher_ = hasher;
  offset_ = keys.offset_;
  low_.resize(keys.size());
  high_.resize(hasher.wide() ? keys.size() : 0);
  for_each_chunk(keys, hasher, {}, [&](const hash_span& hashes, std::size_t first) {
    std::copy_n(hashes.low, hashes.size, &low_[first]);
    if (hasher.wide()) std::copy_n(hashes.high, hashes.size, &high_[first]);
  });
  keys.hashed_ = this;
  return keys;
}

hash_span hashed_keys::attached_to(const key_batch& keys, const key_hasher& hasher) {
  const hashed_keys* const ready = keys.hashed_;
  if (ready == nullptr || ready->hasher_ != hasher) return {};
  const hash_span all{ready->low_.data(), hasher.wide() ? ready->high_.data() : nullptr};
  return all.slice(keys.offset_ - ready->offset_, keys.size());
}

}  // namespace maybeset::core
