#include "maybeset/exact.hpp"

#include <set>

#include "maybeset/filter.hpp"
#include "support/helpers.hpp"

namespace maybeset::test {
namespace {

TEST(Exact, AsksTheSourceOnlyForCandidatesAndIsNeverWrong) {
  const auto keys = numbered("key", 5000);
  const std::set<std::string> source(keys.begin(), keys.begin() + 500);
  filter<std::string> guard(source.size(), 0.1);
  for (const auto& key : source) guard.insert(key);

  std::vector<std::string> asked;
  std::size_t lookups = 0;
  const auto answers = answers_of(keys.size(), [&](auto out) {
    lookups = contains_exactly(guard, keys, out, [&](const std::string& key) {
      asked.push_back(key);
      return source.count(key);
    });
  });
  for (std::size_t i = 0; i < keys.size(); ++i) EXPECT_EQ(answers[i], i < 500);

  std::vector<std::string> expected;
  for (const std::size_t i : candidates(guard, keys)) expected.push_back(keys[i]);
  EXPECT_EQ(asked, expected);
  EXPECT_EQ(lookups, count_found(guard, keys));
  EXPECT_GT(lookups, 500);
  EXPECT_LT(lookups, 1000);
}

}  // namespace
}  // namespace maybeset::test
