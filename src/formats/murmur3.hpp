#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "formats/bytes.hpp"

namespace maybeset::formats {

/// Guava's hash: MurmurHash3's x64 variant of 128 bits, with seed 0.
class murmur3_128 {
 public:
  explicit murmur3_128(std::uint64_t key) { finish(key, 0, 8); }

  explicit murmur3_128(std::string_view key) {
    const char* at = key.data();
    const char* const end = at + key.size();
    for (; end - at >= 16; at += 16) {
      a_ = (std::rotl(a_ ^ mix_low(word_at(at)), 27) + b_) * 5 + 0x52dce729;
      b_ = (std::rotl(b_ ^ mix_high(word_at(at + 8)), 31) + a_) * 5 + 0x38495ab5;
    }
    if (key.size() < 8) {
      std::uint64_t low = 0;
      while (at != end) low = low >> 8 | std::uint64_t{static_cast<unsigned char>(*at++)} << 56;
      finish(low >> ((64 - 8 * key.size()) % 64), 0, key.size());
      return;
    }
    // The partial word is the end of the key's last 8 bytes: no branch on a length that varies.
    const std::size_t rest = key.size() % 16;
    const std::uint64_t partial = word_at(end - 8) >> 1 >> (63 - 8 * (rest % 8));
    const std::uint64_t whole = word_at(end - std::max<std::size_t>(rest, 8));
    const std::uint64_t has_whole = -static_cast<std::uint64_t>(rest / 8);
    finish((whole & has_whole) | (partial & ~has_whole), partial & has_whole, key.size());
  }

  std::uint64_t low() const { return a_; }
  std::uint64_t high() const { return b_; }

 private:
  static constexpr std::uint64_t c1 = 0x87c37b91114253d5;
  static constexpr std::uint64_t c2 = 0x4cf5ad432745937f;

  static std::uint64_t word_at(const char* at) { return load_little<std::uint64_t>(at); }
  static std::uint64_t mix_low(std::uint64_t word) { return std::rotl(word * c1, 31) * c2; }
  static std::uint64_t mix_high(std::uint64_t word) { return std::rotl(word * c2, 33) * c1; }
  static std::uint64_t avalanche(std::uint64_t value) {
    value = (value ^ (value >> 33)) * 0xff51afd7ed558ccd;
    value = (value ^ (value >> 33)) * 0xc4ceb9fe1a85ec53;
    return value ^ (value >> 33);
  }

  void finish(std::uint64_t low, std::uint64_t high, std::uint64_t length) {
    a_ ^= mix_low(low) ^ length;
    b_ ^= mix_high(high) ^ length;
    a_ += b_;
    b_ = avalanche(b_ + a_);
    a_ = avalanche(a_) + b_;
    b_ += a_;
  }

  std::uint64_t a_ = 0;
  std::uint64_t b_ = 0;
};

}  // namespace maybeset::formats
