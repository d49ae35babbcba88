// Two string literals in braces are also the two ends of a string_view.

#include <array>

#include "maybeset/maybeset.hpp"
#include "support/helpers.hpp"

namespace maybeset::test {
namespace {

template <class Filter>
using BracedKeys = testing::Test;
using text_filters = testing::Types<filter<std::string>, filter<std::string_view, ignoring_case>,
                                    fixed_filter<std::string>, classic_filter<std::string>,
                                    concurrent_filter<std::string>, counting_filter<std::string>,
                                    window_filter<std::string>>;
TYPED_TEST_SUITE(BracedKeys, text_filters, );

TYPED_TEST(BracedKeys, AreABatch) {
  TypeParam fruit(100, 1e-6);
  fruit.insert({"apple", "pear"});
  fruit.insert({std::string("plum"), "fig", std::string_view("lime")});
  std::array<bool, 2> answers{};
  fruit.try_insert({"pear", "kiwi"}, answers);
  EXPECT_EQ(answers, (std::array{false, true}));
  fruit.may_contain({"apple", "date"}, answers);
  EXPECT_EQ(answers, (std::array{true, false}));
  for (const char* key : {"plum", "fig", "lime", "kiwi"}) EXPECT_TRUE(fruit.may_contain(key));
}

TYPED_TEST(BracedKeys, APointerAndASizeAreStillOneKey) {
  TypeParam fruit(100, 1e-6);
  const char* const text = "pearl";
  fruit.insert({text, 4});
  fruit.insert({"figs", 3});
  EXPECT_TRUE(fruit.may_contain("pear") && fruit.may_contain({"fig", 3}));
  EXPECT_FALSE(fruit.may_contain(text));
}

template <class Filter>
constexpr bool takes_two_texts_as_one_key = requires(Filter& fruit, const char* text) {
  fruit.insert({text, text});
}
|| requires(Filter& fruit) { fruit.may_contain({"a", "b"}); }
|| requires(Filter& fruit) { fruit.try_insert({"a", "b"}); }
|| requires(Filter& fruit) { fruit.positions({"a", "b"}); }
|| requires(Filter& fruit) { insert(fruit, {"a", "b"}); }
|| requires(Filter& fruit) { may_contain(fruit, {"a", "b"}); };

TYPED_TEST(BracedKeys, DoNotCompileWhereTheyCouldBeOneKey) {
  EXPECT_FALSE(takes_two_texts_as_one_key<TypeParam>);
  EXPECT_FALSE(takes_two_texts_as_one_key<any_filter>);
}

TEST(BracedList, ErasesEachKey) {
  counting_filter<std::string> fruit(100, 1e-6);
  fruit.insert({"apple", "pear", "plum"});
  EXPECT_EQ(fruit.erase({"apple", "pear"}), 2U);
  EXPECT_TRUE(fruit.may_contain("plum") && !fruit.may_contain("pear"));
}

TEST(BracedList, TakesIntegers) {
  filter<int> ids(100, 1e-6);
  ids.insert({7, -3});
  EXPECT_TRUE(ids.may_contain(7) && ids.may_contain(-3));
}

}  // namespace
}  // namespace maybeset::test
