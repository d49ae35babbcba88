#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "maybeset/error.hpp"
#include "maybeset/kernel.hpp"
#include "maybeset/options.hpp"

namespace maybeset::test {

inline std::vector<std::uint64_t> random_keys(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::uint64_t> keys(count);
  for (auto& key : keys) key = random();
  return keys;
}

/// prefix0, prefix1, ...
inline std::vector<std::string> numbered(const std::string& prefix, std::size_t count) {
  std::vector<std::string> keys;
  keys.reserve(count);
  for (std::size_t i = 0; i < count; ++i) keys.push_back(prefix + std::to_string(i));
  return keys;
}

/// The answers of a batch call, which is given a span to fill.
template <class Call>
std::vector<bool> answers_of(std::size_t count, Call call) {
  const auto answers = std::make_unique<bool[]>(count);
  call(std::span<bool>(answers.get(), count));
  const std::span<const bool> filled(answers.get(), count);
  return {filled.begin(), filled.end()};
}

template <class Filter, class Keys>
std::vector<bool> ask(const Filter& filter, const Keys& keys, threads limit = {}) {
  return answers_of(keys.size(), [&](auto answers) { filter.may_contain(keys, answers, limit); });
}

template <class Filter, class Keys>
std::size_t count_found(const Filter& filter, const Keys& keys) {
  const auto answers = ask(filter, keys);
  return static_cast<std::size_t>(std::count(answers.begin(), answers.end(), true));
}

/// EXPECT_THAT([&] { ... }, fails_with(code, "part of the message"))
inline auto fails_with(error_code code, const std::string& text = {}) {
  return testing::Throws<error>(
      testing::AllOf(testing::Property(&error::code, code),
                     testing::Property(&error::what, testing::HasSubstr(text))));
}

template <class Body>
void on_each_kernel(Body body) {
  const std::string_view original = kernel_name();
  for (const std::string_view name : available_kernels()) {
    SCOPED_TRACE(name);
    use_kernel(name);
    body();
  }
  use_kernel(original);
}

class temporary_folder {
 public:
  temporary_folder() {
    std::string name = std::filesystem::temp_directory_path() / "maybeset-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
    path_ = name;
  }
  temporary_folder(const temporary_folder&) = delete;
  temporary_folder& operator=(const temporary_folder&) = delete;
  ~temporary_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace maybeset::test
