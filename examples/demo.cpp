// The main job on a real word list: build a filter, save it, load it and ask it.
// Usage: demo WORDS, a file with one word on each line.

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include "maybeset/filter.hpp"
#include "maybeset/kernel.hpp"

namespace {

using word_filter = maybeset::filter<std::string>;
using words = std::vector<std::string>;

words read_words(const char* path) {
  std::ifstream file(path);
  words all;
  for (std::string word; std::getline(file, word);) all.push_back(word);
  if (all.empty()) throw std::runtime_error("no words in " + maybeset::in_quotes(path));
  return all;
}

/// Millions of keys a second, in the best of a few runs.
template <class Work>
double speed_of(std::size_t keys, Work work) {
  double best = 0;
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, static_cast<double>(keys) / time.count());
  }
  return best;
}

bool demonstrate(const words& present) {
  constexpr double rate = 0.01;
  const std::size_t count = present.size();
  // No line holds a newline, so none of these is in the list.
  words absent = present;
  for (std::string& word : absent) word += '\n';

  word_filter built(count, rate);
  const double insert_speed = speed_of(count, [&] {
    built = word_filter(count, rate);
    built.insert(present);
  });

  const auto path = std::filesystem::temp_directory_path() /
                    ("maybeset-demo-" + std::to_string(getpid()) + ".maybe");
  built.save(path);
  const auto file_size = static_cast<double>(std::filesystem::file_size(path));
  const auto loaded = word_filter::load(path);
  std::filesystem::remove(path);

  const auto storage = std::make_unique<bool[]>(count);
  const std::span answers(storage.get(), count);
  const double lookup_speed = speed_of(count, [&] { loaded.may_contain(present, answers); });
  const auto missed = std::ranges::count(answers, false);
  loaded.may_contain(absent, answers);
  const auto passed = static_cast<double>(std::ranges::count(answers, true));

  const auto keys = static_cast<double>(count);
  std::printf("Words            %zu\n", count);
  std::printf("Saved filter     %.0f kB, %.1f bits a word\n", file_size / 1e3,
              file_size * 8 / keys);
  std::printf("False negatives  %td\n", missed);
  std::printf("False positives  %.3f%% measured on as many absent words, %g%% requested\n",
              100 * passed / keys, 100 * rate);
  std::printf("Insert           %.0f million words a second, on one thread\n", insert_speed);
  std::printf("Lookup           %.0f million words a second, on one thread\n", lookup_speed);
  std::printf("Kernel           %s\n", std::string(maybeset::kernel_name()).c_str());

  const double expected = rate * keys;
  return missed == 0 && passed <= expected + 4 * std::sqrt(expected);  // Allows for sampling.
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("name one file, with a word on each line");
  return demonstrate(read_words(argv[1])) ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "demo: %s\n", failure.what());
  return 2;
}
