#include "formats/support.hpp"

namespace maybeset::test {
namespace {

using namespace std::string_literals;

std::string guava_file_of(const std::string& key_type, const texts& keys) {
  const auto filter = make_filter(guava_shape{64, 5}, key_type);
  add(*filter, keys);
  return file_of(*filter);
}

TEST(KeyTypes, EachStandsForItsBytes) {
  EXPECT_EQ(guava_file_of("int32", {"-2", "4294967293"}),
            guava_file_of("text", {"\xfe\xff\xff\xff", "\xfd\xff\xff\xff"}));
  EXPECT_EQ(guava_file_of("integer", {"258"}), guava_file_of("text", {"\2\1\0\0\0\0\0\0"s}));
  EXPECT_EQ(guava_file_of("hex", {"00fF", "", "0x41", "\\x42"}),
            guava_file_of("text", {"\0\xff"s, "", "A", "B"}));
  EXPECT_EQ(guava_file_of("utf16", {"é\U0001F600"}),
            guava_file_of("text", {"\xe9\0\x3d\xd8\0\xde"s}));
}

TEST(KeyTypes, AKeyWithNoEncodingIsAnErrorThatQuotesIt) {
  const auto refuses = [](const std::string& key_type, const std::string& key,
                          const std::string& shown) {
    EXPECT_THAT([&] { guava_file_of(key_type, {key}); },
                fails_with(error_code::invalid_argument, shown));
  };
  refuses("int32", "4294967296", "'4294967296'");
  refuses("int32", "-2147483649", "'-2147483649'");
  refuses("hex", "abc", "'abc'");
  refuses("hex", "0g", "'0g'");
  refuses("utf16", "caf\xe9", "UTF-8");
  refuses("utf16", "\xf0\x9f\x98", "UTF-8");
  EXPECT_THAT(
      [] {
        insert(*make_filter(guava_shape{1, 1}, "int32"), UINT64_MAX);
      },
      fails_with(error_code::invalid_argument, "'18446744073709551615'"));
}

TEST(KeyTypes, AreRequiredWhereTheFileHasNone) {
  for (const char* name : {"guava/mitz64_long", "spark/v1_long", "parquet/bare_long"}) {
    const auto path = golden(name + ".filter"s);
    EXPECT_THAT([&] { open_filter(path); },
                fails_with(error_code::invalid_argument, "does not record the type of its keys"));
    const auto described = open_filter(path, {.without_keys = true});
    EXPECT_EQ(described->kind(), key_kind::unset);
    EXPECT_THAT([&] { may_contain(*described, 7); },
                fails_with(error_code::invalid_argument, "--key-type"));
    EXPECT_THAT([&] { may_contain(*open_filter(path, {.key_type = "integer"}), "7"); },
                fails_with(error_code::wrong_key_kind));
  }
}

TEST(KeyTypes, MustAgreeWithTheFile) {
  const std::string dcso = golden_file("dcso/string.filter");
  EXPECT_EQ(load(dcso)->kind(), key_kind::text);
  EXPECT_EQ(load(dcso, "text")->kind(), key_kind::text);
  EXPECT_THAT([&] { load(dcso, "integer"); },
              fails_with(error_code::wrong_key_kind, "text or hex"));

  const std::string ours = file_of(*make_filter("maybeset", 10, 0.01, "text-ignoring-case"));
  for (const char* agrees : {"", "text", "text-ignoring-case"}) {
    EXPECT_EQ(load(ours, agrees)->kind(), key_kind::text_ignoring_case);
  }
  EXPECT_THAT([&] { load(ours, "integer"); }, fails_with(error_code::wrong_key_kind));
  EXPECT_THAT([&] { load(ours, "hex"); }, fails_with(error_code::invalid_argument, "'hex'"));
}

TEST(KeyTypes, NoOtherFormatIgnoresCase) {
  for (const std::string& format : foreign_formats) {
    EXPECT_THAT([&] { make_filter(format, 10, 0.01, "text-ignoring-case"); },
                fails_with(error_code::wrong_key_kind));
  }
}

TEST(Batches, OfAnyLengthOnEachKernelAreAsSingleKeys) {
  const std::vector<std::uint64_t> keys = random_keys(66 * 65 / 2, 1);
  const std::vector<std::uint64_t> probes = random_keys(keys.size(), 2);
  // The large ones are past the sizes at which the kernels start to prefetch.
  const std::array<std::unique_ptr<any_filter>, 6> shapes{
      make_filter(parquet_shape{1312}, "integer"),
      make_filter(parquet_shape{3 << 20}, "integer"),
      make_filter(guava_shape{99, 3, 0}, "integer"),
      make_filter(guava_shape{1 << 18, 3}, "integer"),
      make_filter(spark_shape{99, 3}, "integer"),
      make_filter(spark_shape{99, 3, 2, -5}, "integer")};
  for (const auto& empty : shapes) {
    const auto expected = empty->clone();
    std::vector<bool> was_new;
    was_new.reserve(keys.size());
    for (const std::uint64_t& key : keys) {
      was_new.push_back(
          answers_of(1, [&](auto is_new) { expected->try_insert(std::span(&key, 1), is_new); })[0]);
    }
    std::vector<bool> passes;
    passes.reserve(probes.size());
    for (const std::uint64_t key : probes) passes.push_back(may_contain(*expected, key));

    on_each_kernel([&] {
      const auto filter = empty->clone();
      std::vector<bool> answers;
      for (std::size_t first = 0, size = 0; size <= 65; first += size++) {
        filter->insert(std::span(keys).subspan(first, size), {});
        const auto part = ask(*expected, std::span(probes).subspan(first, size));
        answers.insert(answers.end(), part.begin(), part.end());
      }
      EXPECT_TRUE(filter->equals(*expected));
      EXPECT_EQ(answers, passes);
      EXPECT_EQ(count_found(*filter, std::span(keys)), keys.size());
      filter->clear();
      EXPECT_EQ(answers_of(keys.size(),
                           [&](auto is_new) { filter->try_insert(std::span(keys), is_new); }),
                was_new);
    });
  }
}

TEST(Batches, OfTextOfAnyLengthOnEachKernelAreAsSingleKeys) {
  // Each key has an allocation of its own, so that a sanitizer sees a read past its end.
  std::vector<std::vector<char>> storage;
  std::vector<std::string_view> keys;
  for (const std::uint64_t random : random_keys(3000, 3)) {
    auto& key = storage.emplace_back(random % (1 + keys.size() / 10));
    for (std::size_t i = 0; i < key.size(); ++i) key[i] = static_cast<char>(random * i >> 40);
    keys.emplace_back(key.data(), key.size());
  }
  for (const std::string& format : foreign_formats) {
    const auto expected = make_filter(format, keys.size(), 0.01, "text");
    const auto filter = expected->clone();
    for (const std::string_view key : keys) insert(*expected, key);
    on_each_kernel([&] {
      filter->clear();
      filter->insert(std::span<const std::string_view>(keys), {});
      EXPECT_EQ(file_of(*filter), file_of(*expected)) << format;
    });
  }
}

TEST(Batches, GiveTheSameAnswersOnThreads) {
  const texts probes = numbered("key", 200'000);
  for (const std::string& format : foreign_formats) {
    const auto filter = filter_with(format, 1000, numbered("key", 1000));
    EXPECT_EQ(ask(*filter, as_text(probes), threads{3}), ask(*filter, as_text(probes)));
  }
}

}  // namespace
}  // namespace maybeset::test
