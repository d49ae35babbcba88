// The Bloom filter of the textbooks: 12 bits, and three hash functions small enough to follow.

#include <array>
#include <iostream>
#include <map>
#include <maybeset/classic_filter.hpp>
#include <string>

namespace {

auto hash_function(std::size_t which) {
  return [which](char key) {
    static const std::map<char, std::array<unsigned, 3>> table = {
        {'A', {2, 5, 9}}, {'B', {1, 5, 10}}, {'C', {0, 4, 8}}, {'D', {2, 5, 9}}, {'X', {3, 6, 11}}};
    return table.at(key).at(which);
  };
}

std::string drawing_of(const maybeset::classic_filter<char>& filter) {
  std::string bits;
  for (std::uint64_t i = 0; i < filter.bit_count(); ++i) bits += filter.bit(i) ? '1' : '0';
  return bits;
}

}  // namespace

int main() try {
  maybeset::classic_filter<char> filter(12, {hash_function(0), hash_function(1), hash_function(2)});
  for (const char key : {'A', 'B', 'C'}) {
    filter.insert(key);
    std::cout << "insert " << key << ": " << drawing_of(filter) << '\n';
  }
  for (const char key : {'A', 'X', 'D'}) {
    std::cout << "ask " << key << ", at bits";
    for (const std::uint64_t position : filter.positions(key)) std::cout << ' ' << position;
    std::cout << (filter.may_contain(key) ? ": maybe\n" : ": no\n");
  }
  std::cout << "D was never inserted: it is a false positive, since A set its bits.\n";

  const bool as_in_the_book =
      drawing_of(filter) == "111011001110" && !filter.may_contain('X') && filter.may_contain('D');
  return as_in_the_book ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
