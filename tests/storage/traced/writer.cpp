// Usage: writer save|update FILE KEY
// What system_calls_test.cpp traces: one save or update, between two calls that mark it.

#include <unistd.h>

#include <cstdio>
#include <string>
#include <string_view>

#include "maybeset/filter.hpp"

int main(int argc, char** argv) {
  if (argc != 4) return 3;
  using words = maybeset::filter<std::string>;
  const std::string_view key = argv[3];
  words fresh(1000);
  fresh.insert(key);

  std::string failure;
  getppid();
  try {
    if (std::string_view(argv[1]) == "save") {
      fresh.save(argv[2]);
    } else {
      words::update(argv[2], [&](words& saved) { saved.insert(key); });
    }
  } catch (const maybeset::error& reported) {
    failure = reported.what();
  }
  getppid();
  std::fputs(failure.c_str(), stdout);
  return failure.empty() ? 0 : 2;
}
