#include "keys.hpp"
#include "maybeset/core/bit_memory.hpp"
#include "maybeset/core/layout.hpp"
#include "timing.hpp"

namespace maybeset::bench {

double random_read_floor(std::size_t size_in_bytes) {
  core::bit_memory memory(size_in_bytes);
  std::ranges::fill(memory.writable_words(), 1);
  const std::uint64_t* const words = memory.words().data();
  // Worked out beforehand, so that the loop does nothing but read.
  std::vector<std::uint32_t> lines;
  for (const std::uint64_t key : integer_keys(numbers_from(0, 4'000'000), {}).keys) {
    lines.push_back(static_cast<std::uint32_t>(core::scale(key, size_in_bytes / 64)));
  }
  const auto line = [words, at = lines.data()](std::size_t i) {
    return words + std::size_t{at[i]} * 8;
  };
  best_time best;
  for (const std::size_t ahead : {16, 32, 64, 128, 16, 32, 64, 128}) {
    best.measure(lines.size() - ahead, [&] {
      std::uint64_t sum = 0;
      for (std::size_t i = ahead; i < lines.size(); ++i) {
        __builtin_prefetch(line(i));
        sum += *line(i - ahead);
      }
      asm volatile("" : : "r"(sum));
    });
  }
  return best.nanoseconds;
}

}  // namespace maybeset::bench
