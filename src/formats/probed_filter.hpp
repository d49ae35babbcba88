#pragma once

// The classic filter with another system's probe scheme.

#include <cstddef>
#include <cstdint>

#include "formats/foreign_filter.hpp"
#include "layout/classic_probing.hpp"

namespace maybeset::formats {

/// Far above any useful number, and low enough that a lying header cannot stall a lookup.
inline constexpr std::uint64_t max_hashes = 65535;

/// The remainder by a fixed divisor, with two multiplications in place of a division.
class modulus {
 public:
  explicit modulus(std::uint64_t divisor) : divisor_(divisor), inverse_(UINT64_MAX / divisor) {}

  std::uint64_t of(std::uint64_t value) const {
    // The quotient is exact or one too small.
    const auto quotient = static_cast<std::uint64_t>((__uint128_t{value} * inverse_) >> 64);
    const std::uint64_t rest = value - quotient * divisor_;
    return std::min(rest, rest - divisor_);
  }

 private:
  std::uint64_t divisor_;
  std::uint64_t inverse_;
};

/// The same for 32 bits, where the fraction of the quotient is exact enough to give the remainder.
class narrow_modulus {
 public:
  explicit narrow_modulus(std::uint64_t divisor)
      : divisor_(std::min(divisor, std::uint64_t{1} << 32)), inverse_(UINT64_MAX / divisor_ + 1) {}

  std::uint64_t of(std::uint32_t value) const {
    return static_cast<std::uint64_t>((__uint128_t{value * inverse_} * divisor_) >> 64);
  }

 private:
  std::uint64_t divisor_;
  std::uint64_t inverse_;
};

/// Probe i is `first + i * step` in so many bits, complemented if negative, modulo the size. Spark
/// and old Guava filters probe so, with their own hashes.
template <class Unsigned>
struct complementing_probes {
  struct cursor {
    Unsigned sum;
    Unsigned step;
  };

  /// The bits that the probes can reach.
  static constexpr std::uint64_t reach = std::uint64_t{1} << (8 * sizeof(Unsigned) - 1);

  complementing_probes(std::uint64_t hash_count, std::uint64_t bit_count)
      : hashes(hash_count), bits(bit_count) {}

  std::uint64_t hashes;
  std::conditional_t<sizeof(Unsigned) == 4, narrow_modulus, modulus> bits;

  std::uint64_t probes() const { return hashes; }
  std::uint64_t next(cursor& at) const {
    at.sum += at.step;
    const Unsigned if_negative = -(at.sum >> (8 * sizeof(Unsigned) - 1));
    return bits.of(at.sum ^ if_negative);
  }
};

/// `Scheme` also has `with_start(keys, use)`, which calls `use(start)`; `start(i)` gives the cursor
/// of key i.
template <core::probe_scheme Scheme>
class probed_filter : public foreign_filter {
 protected:
  probed_filter(const foreign_format& format, geometry size, key_encoding encoding,
                rate_promise promise, Scheme scheme)
      : foreign_filter(format, size, encoding, promise), scheme_(scheme) {}

  void add(const key_chunk& keys) final {
    scheme_.with_start(keys, [&](auto start) {  //
      core::insert_probes(writable_words(), scheme_, keys.size, start);
    });
  }
  void try_add(const key_chunk& keys, bool* is_new) final {
    scheme_.with_start(keys, [&](auto start) {
      core::try_insert_probes(writable_words(), scheme_, keys.size, start, is_new);
    });
  }
  void find(const key_chunk& keys, bool* answers) const final {
    scheme_.with_start(keys, [&](auto start) {  //
      core::find_probes(words(), scheme_, keys.size, start, answers);
    });
  }

  const Scheme& scheme() const { return scheme_; }

 private:
  Scheme scheme_;
};

}  // namespace maybeset::formats
