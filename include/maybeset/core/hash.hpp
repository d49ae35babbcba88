#pragma once

// From a key to its hash. This is part of the file format.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "maybeset/keys.hpp"

namespace maybeset::core {

/// `high` is 0 unless the filter takes 128-bit hashes of text.
struct key_hash {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
};

/// Sets -1 apart from 2^64 - 1, and so on; see integer_key::code.
inline constexpr std::uint64_t negative_twist = 0x5851f42d4c957f2d;

// Without AVX-512, vectors multiply by 32 bits in 3 instructions and by 64 bits in 7.
inline constexpr std::uint32_t mix_multiplier_1 = 0x6c8e9cf5;
inline constexpr std::uint32_t mix_multiplier_2 = 0x53c5ca59;

constexpr std::uint64_t fold(std::uint64_t x) { return x ^ (x >> 32); }

/// A bijection, so that integers never collide and need no wider hash. It is two rounds of the
/// three that patterned keys need; the layout adds the last.
constexpr std::uint64_t mix_integer(std::uint64_t code, std::uint64_t salt) {
  return fold((code ^ salt) * mix_multiplier_1) * mix_multiplier_2;
}

/// A slower bijection in which every bit depends on every other.
constexpr std::uint64_t avalanche(std::uint64_t x) {
  return fold(fold(fold(x) * 0xbf58476d1ce4e5b9) * 0x94d049bb133111eb);
}

/// Spreads the seed, so that near seeds give unrelated hashes.
constexpr std::uint64_t salt_of(std::uint64_t seed) { return avalanche(seed ^ 0x9e3779b97f4a7c15); }

/// How one filter hashes its keys.
class key_hasher {
 public:
  /// `name` is the user's name for a custom hash.
  explicit key_hasher(key_kind kind, std::uint64_t seed = 0, std::string name = {});

  key_kind kind() const { return kind_; }
  std::uint64_t seed() const { return seed_; }
  std::uint64_t salt() const { return salt_; }
  const std::string& name() const { return name_; }
  /// Whether text takes a 128-bit hash.
  bool wide() const { return wide_; }
  void set_wide(bool wide) { wide_ = wide; }

  /// These two do not check the kind. of_integer also takes the value of a custom hash.
  [[gnu::always_inline]] key_hash of_integer(integer_key key) const {
    return {mix_integer(key.code(negative_twist), salt_), 0};
  }
  [[gnu::always_inline]] key_hash of_text(std::string_view key) const {
    std::uint64_t high = 0;
    const std::uint64_t low = hash_text(key, high);
    return {low, high};
  }

  /// Throws unless keys of the `offered` kind may be asked. Both kinds of text take text.
  void require(key_kind offered) const {
    if (offered != kind_) require_compatible(offered);
  }
  /// The same before an insert, which also settles an unset kind.
  void adopt(key_kind offered) {
    if (kind_ == key_kind::unset) kind_ = offered;
    require(offered);
  }
  /// Throws unless the filter holds exactly this kind, or none yet.
  void adopt_exactly(key_kind kind, std::string_view name);

  /// "integer", "custom 'point-v1'", ...
  std::string describe() const;
  bool operator==(const key_hasher&) const = default;

 private:
  /// Returned as a pair, the halves would reach g++'s callers through a stalled vector load.
  std::uint64_t hash_text(std::string_view key, std::uint64_t& high) const;
  void require_compatible(key_kind offered) const;

  std::uint64_t salt_;
  std::uint64_t seed_;
  key_kind kind_;
  bool wide_ = false;
  std::string name_;
};

}  // namespace maybeset::core
