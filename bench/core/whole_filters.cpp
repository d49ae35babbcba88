// Calls that take a whole filter, beside memcpy of as many bytes.

#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <filesystem>

#include "keys.hpp"
#include "maybeset/filter.hpp"
#include "report.hpp"
#include "timing.hpp"

namespace maybeset::bench {
namespace {

using integer_filter = filter<std::uint64_t>;

template <class Work>
double milliseconds(Work work) {
  best_time best;
  for (int round = 0; round < 4; ++round) best.measure(1'000'000, work);
  return best.nanoseconds;
}

void keep(const void* result) { asm volatile("" : : "r"(result) : "memory"); }

void time_size(std::size_t count, const std::filesystem::path& path) {
  integer_filter first(count);
  integer_filter second(count);
  first.insert(numbers_from(0, count / 2));
  second.insert(numbers_from(count, count / 2));
  first.save(path);

  const std::size_t size = first.size_in_bytes();
  const void* const source = first.untyped().layers()[0].memory().words().data();
  core::bit_memory target(size);
  const auto copy_to = [&](core::bit_memory& memory) {
    keep(std::memcpy(memory.writable_words().data(), source, size));
  };
  const double copy = milliseconds([&] { copy_to(target); });
  const double fresh_copy = milliseconds([&] {
    core::bit_memory fresh(size);
    copy_to(fresh);
  });
  std::printf("| %.1f MB | %.3g | %.3g | %.3g | %.3g | %.3g | %.3g |\n",
              static_cast<double>(size) / 1e6, copy, milliseconds([&] { first |= second; }),
              milliseconds([&] { first.estimated_count(); }), fresh_copy,
              milliseconds([&] { integer_filter::load(path); }),
              milliseconds([&] { integer_filter::map(path).may_contain(7); }));
}

}  // namespace
}  // namespace maybeset::bench

int main() {
  using namespace maybeset::bench;
  const auto path =
      std::filesystem::temp_directory_path() / ("maybeset-bench-" + std::to_string(getpid()));
  std::puts(
      "| Milliseconds | memcpy | Union | Count estimate | memcpy to new memory | Load | Map and "
      "ask one key |\n|---|---|---|---|---|---|---|");
  for (const std::size_t count : {400'000, 10'000'000, 800'000'000}) time_size(count, path);
  std::filesystem::remove(path);

  best_time making;
  making.measure(1000, [] {
    for (int i = 0; i < 1000; ++i) {
      const integer_filter small(100);
      keep(&small);
    }
  });
  std::printf("\nMaking a filter for 100 keys: %.0f ns\n", making.nanoseconds);
}
