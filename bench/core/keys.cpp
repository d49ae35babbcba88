#include "keys.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

namespace maybeset::bench {
namespace {

/// A bijection.
std::uint64_t scramble(std::uint64_t x) {
  for (int round = 0; round < 2; ++round)
    x = (x ^ (x >> 31) ^ 0x632be59bd9b4e019) * 0xd6e8feb86659fd93;
  return x ^ (x >> 32);
}

constexpr std::size_t longest_key = 110;

char* put_letters(char* at, std::uint64_t bits, std::size_t count) {
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
  for (std::size_t i = 0; i < count; ++i) *at++ = letters[(bits >> (i % 10 * 6)) & 63];
  return at;
}

char* put_key(char* at, std::uint64_t number, text_style style) {
  const std::uint64_t random = scramble(number);
  switch (style) {
    case text_style::words:
      return put_letters(put_letters(at, number * 0x2545f491, 5), random, (random >> 40) % 10);
    case text_style::uuids:
      for (std::uint64_t digit = 0, bits = random; digit < 32; ++digit, bits >>= 4) {
        if (digit == 8 || digit == 12 || digit == 16 || digit == 20) *at++ = '-';
        if (digit == 16) bits = scramble(random);
        *at++ = "0123456789abcdef"[bits & 15];
      }
      return at;
    case text_style::urls:
      at = put_letters(std::copy_n("https://", 8, at), random >> 48, 2);
      at = put_letters(std::copy_n(".org/", 5, at), random, (random >> 32) % 91);
      return put_letters(at, number, 5);
    case text_style::filler:
      std::memcpy(at, &random, 8);
  }
  return at + 8;
}

}  // namespace

integer_keys::integer_keys(std::span<const std::uint64_t> numbers, text_style /*unused*/)
    : keys(numbers.size()) {
  std::ranges::transform(numbers, keys.begin(), scramble);
}

text_keys::text_keys(std::span<const std::uint64_t> numbers, text_style style) {
  bytes.reserve(numbers.size() * longest_key);  // So that the views stay valid.
  keys.reserve(numbers.size());
  for (const std::uint64_t number : numbers) {
    char key[longest_key];
    char* const end = put_key(key, number, style);
    keys.emplace_back(bytes.data() + bytes.size(), end - key);
    bytes.insert(bytes.end(), key, end);
  }
}

std::vector<std::uint64_t> numbers_from(std::uint64_t first, std::size_t count) {
  std::vector<std::uint64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

std::vector<std::uint64_t> question_numbers(std::size_t count, std::uint64_t members,
                                            std::uint64_t absent_from) {
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> numbers = numbers_from(absent_from, count);
  for (std::uint64_t& number : numbers) {
    if (random() % 2 == 0) number = random() % members;
  }
  return numbers;
}

}  // namespace maybeset::bench
