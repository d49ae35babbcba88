// The first promise across CPUs and releases. tests/golden/README.md says how the files were made.

#include <fstream>
#include <iterator>
#include <sstream>

#include "maybeset/maybeset.hpp"
#include "support/helpers.hpp"

namespace maybeset::test {
namespace {

constexpr int member_count = 300;
constexpr int absent_count = 2000;

struct text_keys {
  using key = std::string;
  using hash = by_value;
  static constexpr std::string_view name = "text";
  static key at(int i) {
    return "Key" + std::to_string(i) + std::string(i % 20 == 0 ? i % 400 : i % 20, '\xe9');
  }
};
struct folded_keys : text_keys {
  using hash = ignoring_case;
  static constexpr std::string_view name = "text-ignoring-case";
};
struct integer_keys {
  using key = std::int64_t;
  using hash = by_value;
  static constexpr std::string_view name = "integer";
  static key at(int i) { return (i - 150) * 4'000'000'007LL; }
};
struct custom_keys {
  struct key {
    std::uint64_t id;
  };
  struct hash {
    static constexpr std::string_view name = "golden-v1";
    std::uint64_t operator()(const key& one) const { return ~one.id; }
  };
  static constexpr std::string_view name = "custom";
  static key at(int i) { return {static_cast<std::uint64_t>(i)}; }
};

/// Calls `visit(name, an empty filter)`. Between them they have every type and layout.
template <class Key, class Hash, class Visit>
void for_each_filter(Visit visit) {
  visit("filter", filter<Key, Hash>(300, 0.01));
  visit("filter-grown", filter<Key, Hash>(10, 0.1, seed{42}));
  visit("filter-wide", filter<Key, Hash>(300, 1e-12, seed{42}));
  visit("fixed", fixed_filter<Key, Hash>(100, 1e-4));
  visit("classic", classic_filter<Key, Hash>(300, 0.01));
  visit("classic-wide", classic_filter<Key, Hash>(300, 1e-9));
  visit("counting", counting_filter<Key, Hash>(300, 0.01));
  visit("window", window_filter<Key, Hash>(310, 0.01));
  visit("window-by-clock", window_filter<Key, Hash>::by_clock(100, 0.01));
}

template <class Keys>
class Golden : public testing::Test {
 protected:
  static std::vector<typename Keys::key> keys(int first, int count) {
    std::vector<typename Keys::key> result;
    for (int i = first; i < first + count; ++i) result.push_back(Keys::at(i));
    return result;
  }
  static std::filesystem::path path_of(const std::string& name) {
    return MAYBESET_TEST_DIR "/golden/v1/" + name + "." + std::string(Keys::name) + ".maybe";
  }
};
using key_kinds = testing::Types<text_keys, folded_keys, integer_keys, custom_keys>;
TYPED_TEST_SUITE(Golden, key_kinds, );

/// The numbers of the absent keys that a file passes, as listed on its line of positives.txt.
std::vector<int> recorded_positives(const std::filesystem::path& file) {
  std::ifstream list(file.parent_path() / "positives.txt");
  for (std::string line; std::getline(list, line);) {
    std::istringstream fields(line);
    std::string name;
    fields >> name;
    if (name == file.filename()) return {std::istream_iterator<int>(fields), {}};
  }
  throw std::runtime_error("no positives are recorded for " + file.string());
}

TYPED_TEST(Golden, FilesOpenAndGiveTheRecordedAnswers) {
  const auto keys = this->keys(0, member_count + absent_count);
  for_each_filter<typename TypeParam::key, typename TypeParam::hash>(
      [&](const char* name, const auto& like) {
        SCOPED_TRACE(name);
        std::vector<bool> expected(keys.size());
        std::fill_n(expected.begin(), member_count, true);
        for (const int number : recorded_positives(this->path_of(name))) expected.at(number) = true;
        const auto stored = like.load(this->path_of(name));
        on_each_kernel([&] { EXPECT_EQ(ask(stored, keys), expected); });
        for (std::size_t i = 0; i < keys.size(); ++i)
          ASSERT_EQ(stored.may_contain(keys[i]), expected[i]);
      });
}

TYPED_TEST(Golden, TheSameKeysGiveTheSameBytes) {
  const auto members = this->keys(0, member_count);
  on_each_kernel([&] {
    for_each_filter<typename TypeParam::key, typename TypeParam::hash>(
        [&](const char* name, auto built) {
          // Twice, so that counters pass 1 and a window turns over.
          built.insert(members);
          built.insert(members);
          EXPECT_TRUE(std::ranges::equal(built.to_bytes(), read_file(this->path_of(name)).bytes))
              << name;
        });
  });
}

}  // namespace
}  // namespace maybeset::test
