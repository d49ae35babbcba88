#include "formats/support.hpp"
#include "maybeset/filter.hpp"
#include "maybeset/parquet_file.hpp"

namespace maybeset::test {
namespace {

using namespace std::string_literals;

/// A DCSO file of one word, with another value in one field of its header.
std::string dcso_with(std::size_t field, std::uint64_t value) {
  std::string file = file_of(*make_filter(dcso_shape{64, 3, 5, 0.01}, "text"));
  return file.replace(8 * field, 8, text_of(std::as_bytes(std::span(&value, 1))));
}

texts small_files() {
  texts files;
  for (const std::string& format : foreign_formats) {
    files.push_back(file_of(*filter_with(format, 20, numbered("key", 20))));
  }
  files.push_back(gzipped(files.back()));
  files.push_back(file_of(*make_filter(spark_shape{3, 2, 2, 9}, "text")));
  return files;
}

TEST(Damage, AFileCutAtAnyLengthIsRefused) {
  for (const std::string& file : small_files()) {
    EXPECT_TRUE(is_filter_file(bytes_of(file)));
    for (std::size_t length = 0; length < file.size(); ++length) {
      EXPECT_THAT([&] { load(file.substr(0, length), "text"); }, fails_with(error_code::damaged))
          << length << " of " << file.size();
    }
  }
}

TEST(Damage, ExtraBytesAreRefusedWhereTheFormatHasNoPlaceForThem) {
  for (const char* format : {"parquet", "guava", "spark"}) {
    const std::string file = file_of(*filter_with(format, 20, {})) + "x";
    EXPECT_THAT([&] { load(file, "text"); }, fails_with(error_code::damaged, "asks for"));
    EXPECT_FALSE(is_filter_file(bytes_of(file)));
  }
}

TEST(Damage, AHeaderThatClaimsGigabytesIsRefusedUnread) {
  for (const std::string& file :
       {"\1\5\x7f\xff\xff\xff"s, "\0\0\0\1\0\0\0\5\x7f\xff\xff\xff"s,
        "\x15\xc0\xff\xff\xff\x0f\x1c\x1c\0\0\x1c\x1c\0\0\x1c\x1c\0\0\0"s,
        dcso_with(4, std::uint64_t{1} << 43), gzipped(dcso_with(4, std::uint64_t{1} << 43))}) {
    EXPECT_THAT([&] { load(file, "text"); }, fails_with(error_code::damaged, "asks for"));
  }
}

TEST(Damage, ImpossibleFieldsAreRefused) {
  for (const std::string& file :
       {"\1\5\0\0\0\0"s, "\1\5\xff\xff\xff\xff"s, "\0\0\0\1\0\0\0\0\0\0\0\1--------"s,
        "\0\0\0\1\x7f\xff\xff\xff\0\0\0\1--------"s, dcso_with(3, 0), dcso_with(3, UINT64_MAX),
        dcso_with(4, 0), dcso_with(4, UINT64_MAX), dcso_with(2, UINT64_MAX),
        "\x15\x02\x1c\x1c\0\0\x1c\x1c\0\0\x1c\x1c\0\0\0-"s}) {
    EXPECT_THAT([&] { load(file, "text"); }, fails_with(error_code::damaged, "impossible"));
  }
}

TEST(Damage, AParquetFilterOfAnotherHashIsRefused) {
  std::string file = file_of(*make_filter(parquet_shape{32}, "text"));
  file.at(7) = '\x2c';
  EXPECT_THAT([&] { load(file, "text"); }, fails_with(error_code::damaged, "unknown"));
}

TEST(Damage, DeepThriftIsRefusedWithoutDeepRecursion) {
  for (const char nesting : {'\x1c', '\x19'}) {
    const std::string file = "\x15\x40\x79" + std::string(1'000'000, nesting);
    EXPECT_THAT([&] { load(file, "text"); }, fails_with(error_code::damaged, "malformed"));
  }
}

TEST(Damage, GzipsChecksumIsVerified) {
  std::string file = golden_file("dcso/string_gzip_data.filter");
  file[file.size() / 2] ^= 1;
  EXPECT_THAT([&] { load(file); }, fails_with(error_code::damaged, "gzip"));
}

TEST(SlowDamage, GzipBombsAreRefused) {
  const std::string megabyte = gzipped(std::string(1 << 20, '\0'));
  std::string gigabyte;
  for (int i = 0; i < 1024; ++i) gigabyte += megabyte;
  EXPECT_THAT([&] { load(gigabyte); }, fails_with(error_code::damaged, "compressed with gzip"));
  EXPECT_THAT([&] { load(gzipped(dcso_with(0, 1)) + gigabyte); },
              fails_with(error_code::invalid_argument, "64 MiB"));
}

TEST(Recognition, DataFilesAreNoFilters) {
  for (const std::string& file :
       {""s, "apple\npear\n"s, gzipped("apple\npear\n"), "\0a\0b\0c\0d\0\n"s, "\x15 hello"s,
        "\0\4\0\0\0\0\0\0\0\0\0\0"s + std::string(1024, '\0')}) {
    EXPECT_FALSE(is_filter_file(bytes_of(file)));
    EXPECT_THAT([&] { load(file, "text"); }, fails_with(error_code::damaged));
  }
  EXPECT_FALSE(is_filter_file(bytes_of(golden_file("parquet/java.parquet"))));
  EXPECT_THAT([] { load("\xac\xed\0\5"s); }, fails_with(error_code::damaged, "writeTo"));
}

TEST(Recognition, ACompressedFilterIsSaidToBeCompressed) {
  std::vector<std::pair<std::string, std::string>> files{
      {"\x28\xb5\x2f\xfd----", "zstd"}, {"\x5f\x2a\x4d\x18----", "zstd"},
      {"\xfd\x37zXZ\0--"s, "xz"},       {"BZh91AY&SY", "bzip2"},
      {"\x04\x22\x4d\x18----", "lz4"},  {"PK\3\4----", "zip"},
      {"7z\xbc\xaf\x27\x1c--", "7z"}};
  for (const char* format : {"maybeset", "parquet", "guava", "spark"}) {
    files.emplace_back(gzipped(file_of(*filter_with(format, 20, {}))), "gzip");
  }
  for (const auto& file : files) {
    const auto says_so = fails_with(error_code::damaged, "is compressed with " + file.second);
    EXPECT_THAT([&] { load(file.first); }, says_so);
    EXPECT_THAT([&] { filter<int>::from_bytes(bytes_of(file.first)); }, says_so);
    EXPECT_THAT([&] { parquet_file({bytes_of(file.first), nullptr}, "f"); }, says_so);
  }
}

TEST(Recognition, EveryFormatIsSavedAndOpenedAsItself) {
  const temporary_folder folder;
  for (const std::string_view name : format_names()) {
    const std::string format(name);
    const auto filter = filter_with(format, 100, numbered("key", 100));
    filter->save(folder / format);
    const auto opened = open_filter(folder / format, {.key_type = "text", .map = true});
    EXPECT_EQ(opened->info().format, format);
    EXPECT_TRUE(opened->equals(*filter));
    EXPECT_THAT([&] { open_filter(folder / format, {.parquet_column = "id"}); },
                fails_with(error_code::invalid_argument, "not a Parquet data file"));
  }
}

}  // namespace
}  // namespace maybeset::test
