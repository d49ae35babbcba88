#include "maybeset/parquet_file.hpp"

#include <bit>

#include "formats/support.hpp"

namespace maybeset::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;

parquet_file parquet_of(const std::string& file) {
  const auto copy = std::make_shared<const std::string>(file);
  return {{bytes_of(*copy), copy}, "test.parquet"};
}

/// Builds a Parquet file of one column named c, in Thrift's compact protocol.
class file_builder {
 public:
  /// `annotation` is the schema element's fields after the name.
  explicit file_builder(int physical_type, int length = 0, const std::string& annotation = {})
      : type_(integer(1, physical_type)),
        column_(type_ + integer(2, length) + field(4, 8) + "\1c" + annotation + '\0') {}

  static std::string field(int id, int type) { return static_cast<char>(type) + zigzag(id); }
  static std::string integer(int id, std::int64_t value) { return field(id, 6) + zigzag(value); }
  static std::string structure(int id, const std::string& fields) {
    return field(id, 12) + fields + '\0';
  }

  /// A row group whose filter has these stored values, given in hex.
  file_builder& row_group(const texts& values, const std::string& chunk_fields = {}) {
    const auto filter = make_filter(parquet_shape{1024}, "hex");
    add(*filter, values);
    row_group_at(std::ssize(body_), chunk_fields);
    body_ += file_of(*filter);
    return *this;
  }
  file_builder& row_group_at(std::int64_t offset, const std::string& chunk_fields = {}) {
    const std::string metadata = type_ + (offset != 0 ? integer(14, offset) : "");
    row_groups_.push_back(list(1, {structure(3, metadata) + chunk_fields + '\0'}) + '\0');
    return *this;
  }

  file_builder& written_by(const std::string& writer,
                           const std::vector<std::pair<std::string, std::string>>& metadata) {
    texts pairs;
    for (const auto& [key, value] : metadata) pairs.push_back(text(1, key) + text(2, value) + '\0');
    provenance_ = list(5, pairs) + text(6, writer);
    return *this;
  }

  parquet_file open() const {
    const std::string root = field(4, 8) + "\1r" + integer(5, 1) + '\0';
    const std::string footer = list(2, {root, column_}) + list(4, row_groups_) + provenance_ + '\0';
    const auto size = static_cast<std::uint32_t>(footer.size());
    return parquet_of(body_ + footer + text_of(std::as_bytes(std::span(&size, 1))) + "PAR1");
  }

 private:
  static std::string zigzag(std::int64_t value) {
    std::string bytes;
    auto rest = static_cast<std::uint64_t>(value < 0 ? ~(2 * value) : 2 * value);
    for (; rest >= 0x80; rest >>= 7) bytes += static_cast<char>(rest | 0x80);
    return bytes + static_cast<char>(rest);
  }
  static std::string text(int id, const std::string& value) {
    return field(id, 8) + static_cast<char>(value.size()) + value;
  }
  static std::string list(int id, const texts& structures) {
    std::string bytes = field(id, 9) + static_cast<char>(structures.size() << 4 | 12);
    for (const std::string& each : structures) bytes += each;
    return bytes;
  }

  std::string type_;
  std::string column_;
  std::string body_ = "PAR1";
  texts row_groups_;
  std::string provenance_;
};

enum physical_type : std::uint8_t { boolean, int32, int64, int96, float32, float64, bytes, fixed };

std::string converted(int code) { return file_builder::integer(6, code); }
std::string logical(int member, const std::string& fields = {}) {
  return file_builder::structure(10, file_builder::structure(member, fields));
}
std::string decimal(int scale) { return logical(5, file_builder::integer(1, scale)); }

/// A column that stores just `stored` has each of `present`, and none of `absent`.
void expect_values(file_builder column, const texts& stored, const texts& present,
                   const texts& absent) {
  const auto original = column.row_group(stored).open().column("c");
  const auto copy = filter_from_bytes(bytes_of(original->without_data()), {.parquet_column = "c"});
  for (const any_filter* filter : std::array<const any_filter*, 2>{original.get(), copy.get()}) {
    EXPECT_EQ(ask(*filter, as_text(present)), std::vector<bool>(present.size(), true))
        << present[0];
    EXPECT_EQ(ask(*filter, as_text(absent)), std::vector<bool>(absent.size(), false)) << absent[0];
  }
}

void expect_bad_keys(file_builder column, const texts& keys) {
  const auto filter = column.row_group({}).open().column("c");
  for (const std::string& key : keys) {
    EXPECT_THAT([&] { may_contain(*filter, key); },
                fails_with(error_code::invalid_argument, in_quotes(key)));
  }
}

TEST(ParquetFile, AnswersForEachRowGroupAsTheRealTool) {
  const parquet_file file(golden("parquet/java.parquet"));
  for (const auto& [name, keys] : {std::pair{"s"s, "keys/text."s}, {"i", "keys/integer."}}) {
    const auto column = file.column(name);
    const texts probes = golden_lines(keys + "probes");
    on_each_kernel([&, name = name] {
      const auto groups = column->row_groups_of(keys_for(*column, probes));
      const auto answers = ask(*column, as_text(probes));
      texts found;
      for (std::size_t i = 0; i < probes.size(); ++i) {
        EXPECT_EQ(answers[i], !groups[i].empty());
        for (const auto group : groups[i])
          found.push_back(std::to_string(group) + '\t' + probes[i]);
      }
      texts expected = golden_lines("parquet/java_" + name + ".positives");
      std::ranges::sort(found);
      std::ranges::sort(expected);
      EXPECT_EQ(found, expected);
    });
    EXPECT_EQ(positives(*column, golden_lines(keys + "members")).size(), 2000U);
  }
}

TEST(ParquetFile, ListsItsFilters) {
  const parquet_file file(golden("parquet/java.parquet"));
  EXPECT_EQ(file.row_groups(), 4U);
  EXPECT_THAT(file.columns(), ElementsAre(testing::FieldsAre("s", "string", 4U),
                                          testing::FieldsAre("i", "int64", 4U)));
  const filter_info last = file.filter_in(1, 3).value_or(filter_info{});
  EXPECT_EQ(last.size_in_bytes, 480U);
  EXPECT_NEAR(last.estimated_count, 440, 25);
  EXPECT_NEAR(last.estimated_error_rate, 0.024, 0.005);
}

/// The value that a person would type for one that the column stores.
std::string as_typed(const std::string& column, const std::string& stored) {
  std::ostringstream typed;
  typed.precision(17);
  const auto bits = [&] { return std::stoull(stored, nullptr, 16); };
  if (column == "uint32") {
    typed << static_cast<std::uint32_t>(std::stoi(stored));
  } else if (column == "float") {
    typed << std::bit_cast<float>(static_cast<std::uint32_t>(bits()));
  } else if (column == "double") {
    typed << std::bit_cast<double>(bits());
  } else if (column == "decimal") {
    typed << static_cast<std::int32_t>(bits()) << "e-2";
  } else {
    typed << stored;
  }
  return typed.str();
}

TEST(ParquetFile, FindsArrowsValuesOfEachType) {
  const parquet_file file(golden("parquet/arrow_types.parquet"));
  for (const std::string& line : golden_lines("parquet/arrow_types.members")) {
    const std::string name = line.substr(0, line.find('\t'));
    const auto column = file.column(name, name == "binary" || name == "int96" ? "hex" : "");
    EXPECT_TRUE(may_contain(*column, as_typed(name, line.substr(name.size() + 1)))) << line;
  }
}

TEST(ParquetValues, IntegersFollowTheirWidthAndSign) {
  expect_values(file_builder(int32, 0, converted(15)), {"f9ffffff"}, {"-7", " -07 ", "-7.0"},
                {"7", "", "  ", "249", "4294967289", "-7.5", "1e999999999"});
  expect_values(file_builder(int32, 0, converted(13)), {"ffffffff"}, {"4294967295"},
                {"-1", "8589934591"});
  expect_values(file_builder(int64), {"0000000000000080"}, {"-9223372036854775808"},
                {"9223372036854775808"});
  expect_bad_keys(file_builder(int64), {"seven", "-", "1,000", "0x10", "1e"});

  const auto is_unsigned = logical(10, file_builder::field(2, 2));
  const auto wide = file_builder(int64, 0, is_unsigned).row_group({"ffffffffffffffff"}).open();
  EXPECT_TRUE(may_contain(*wide.column("c"), UINT64_MAX));
  EXPECT_FALSE(may_contain(*wide.column("c"), -1));
  const auto narrow = file_builder(int32).row_group({"05000000"}).open();
  EXPECT_TRUE(may_contain(*narrow.column("c"), 5));
  EXPECT_FALSE(may_contain(*narrow.column("c"), (std::int64_t{1} << 32) + 5));
}

TEST(ParquetValues, DecimalsAreScaledToTheColumn) {
  const texts absent{"12.5", "-1250", "-12.501", "-1e40"};
  const texts present{"-12.5", "-12.50", "-12.5000", "-1.25E+1"};
  expect_values(file_builder(int32, 0, decimal(2)), {"1efbffff"}, present, absent);
  expect_values(file_builder(int64, 0, converted(5) + file_builder::integer(7, 2)),
                {"1efbffffffffffff"}, present, absent);
  expect_values(file_builder(fixed, 5, decimal(2)), {"fffffffb1e"}, present, absent);
  expect_values(file_builder(fixed, 16, decimal(0)), {"4b3b4ca85a86c47a098a223fffffffff"},
                {std::string(38, '9')}, {"0"});
  expect_values(file_builder(int32, 0, decimal(2)), {"00000000"}, {"0", "-0.000", "0E-10"},
                {".01"});
  EXPECT_TRUE(may_contain(
      *file_builder(int32, 0, decimal(2)).row_group({"64000000"}).open().column("c"), 1));
}

TEST(ParquetValues, DatesAndUuidsAreAsPeopleWriteThem) {
  const file_builder date(int32, 0, logical(6));
  expect_values(date, {"464d0000", "ffffffff"}, {"2024-02-29", "2024/2/29", "1969-12-31"},
                {"2024-03-01"});
  expect_bad_keys(
      date, {"2023-02-29", "29/02/2024", "19782", "2024-0229", "2024-258-1", "2024-02-29 10:00"});

  const file_builder uuid(fixed, 16, logical(14));
  expect_values(uuid, {"00112233445566778899aabbccddeeff"},
                {"00112233-4455-6677-8899-AABBCCDDEEFF", "00112233445566778899aabbccddeeff"},
                {"ffeeddcc-bbaa-9988-7766-554433221100"});
  expect_bad_keys(uuid, {"0011", "0011223g-4455-6677-8899-aabbccddeeff"});
}

TEST(ParquetValues, OldDatesAreFoundInTheCalendarOfTheirWriter) {
  const auto dates_by = [](const std::string& writer,
                           const std::vector<std::pair<std::string, std::string>>& metadata) {
    return file_builder(int32, 0, logical(6)).written_by(writer, metadata);
  };
  const std::string java = "parquet-mr version 1.16.0";
  const std::string spark = "org.apache.spark.version";
  // Days -719164, -354221, -141704, -141428 and -141427: in the legacy calendar 0001-01-01,
  // 1000-02-29, 1582-01-01, 1582-10-04 and 1582-10-15.
  const texts stored{"c406f5ff", "5398faff", "78d6fdff", "8cd7fdff", "8dd7fdff"};
  const texts julian{"0001-01-01", "1000-03-01", "1582-01-01", "1582-10-04", "1582-10-10"};
  const texts gregorian{"1582-01-11", "1582-10-14", "1582-10-15"};
  for (const file_builder& column :
       {dates_by(java, {{spark, "4.1.2"}, {"org.apache.spark.legacyDateTime", ""}}),
        dates_by(java, {{"org.apache.spark.legacyDateTime", ""}, {spark, "4.1.2"}}),
        dates_by(java, {{spark, "2.4.8"}}), dates_by(java, {{"writer.date.proleptic", "false"}}),
        dates_by(java, {})}) {
    expect_values(column, stored, julian, {"0001-01-02", "1000-02-28", "1582-01-02", "1582-10-16"});
    expect_values(column, stored, gregorian, {"2024-02-29"});
    expect_values(column, stored, {"1000-02-29"}, {"1100-02-29"});
    expect_bad_keys(column, {"1001-02-29", "1000-02-30", "1700-02-29", "1000-13-01"});
  }
  for (const file_builder& column :
       {dates_by(java, {{spark, "4.1.2"}}), dates_by(java, {{"writer.date.proleptic", "true"}}),
        dates_by("parquet-cpp-arrow version 25.0.0", {})}) {
    expect_values(column, stored, gregorian, julian);
  }
}

TEST(ParquetValues, FloatsFindBothZerosAndAnyNan) {
  const texts present{"0", "-0.0", "+0.1", "nan"};
  expect_values(file_builder(float32), {"00000080", "cdcccc3d"}, present, {"0.2", "inf"});
  expect_values(file_builder(float64), {"0000000000000000", "9a9999999999b93f"}, present, {"0.2"});
  expect_bad_keys(file_builder(float64), {"0,1", "one"});
}

TEST(ParquetValues, UncertainTypesAreRefused) {
  for (const file_builder& column :
       {file_builder(boolean), file_builder(int96), file_builder(int64, 0, logical(8)),
        file_builder(int64, 0, converted(9)), file_builder(bytes, 0, decimal(2)),
        file_builder(fixed, 2, logical(15)), file_builder(int32, 0, logical(99)),
        file_builder(int64, 0, logical(6)), file_builder(fixed, 1 << 30, decimal(2))}) {
    EXPECT_THAT([&] { column.open().column("c"); },
                fails_with(error_code::invalid_argument, "certainty"));
  }
  const parquet_file binary = file_builder(bytes).row_group({"6162"}).open();
  EXPECT_THAT([&] { binary.column("c"); }, fails_with(error_code::invalid_argument, "text or hex"));
  EXPECT_TRUE(may_contain(*binary.column("c", "text"), "ab"));
  EXPECT_TRUE(may_contain(*binary.column("c", "hex"), "6162"));
}

TEST(ParquetFile, TakesAKeyTypeThatAgreesWithTheColumn) {
  const parquet_file file(golden("parquet/java.parquet"));
  EXPECT_EQ(file.column("s", "text")->kind(), key_kind::text);
  EXPECT_EQ(file.column("i", "integer")->kind(), key_kind::integer);
  EXPECT_THAT([&] { file.column("s", "integer"); }, fails_with(error_code::wrong_key_kind));
  EXPECT_THAT([&] { may_contain(*file.column("s"), 7); }, fails_with(error_code::wrong_key_kind));
}

TEST(ParquetFile, ARowGroupWithNoUsableFilterMayHoldAnything) {
  const std::string encrypted = file_builder::structure(8, "");
  const std::string elsewhere = file_builder::field(1, 8) + "\1f";
  const parquet_file file = file_builder(int32)
                                .row_group({"01000000"})
                                .row_group_at(0)
                                .row_group({}, encrypted)
                                .row_group({}, elsewhere)
                                .open();
  EXPECT_EQ(file.columns()[0].row_groups_with_filter, 1U);
  EXPECT_FALSE(file.filter_in(0, 1));
  EXPECT_EQ(file.column("c")->info().estimated_error_rate, 1);
  EXPECT_THAT(file.column("c")->row_groups_of(as_text({"1", "2"})),
              ElementsAre(ElementsAre(0, 1, 2, 3), ElementsAre(1, 2, 3)));
  EXPECT_THAT(file_builder(int32).open().column("c")->row_groups_of(as_text({"1"})),
              ElementsAre(IsEmpty()));
}

TEST(ParquetFile, NamesItsColumnsWhenNoneIsChosen) {
  const auto path = golden("parquet/java.parquet");
  for (const char* name : {"", "id"}) {
    EXPECT_THAT([&] { open_filter(path, {.parquet_column = name}); },
                fails_with(error_code::invalid_argument, "'s', 'i'"));
  }
  EXPECT_EQ(open_filter(path, {.parquet_column = "I"})->kind(), key_kind::integer);
}

TEST(ParquetFile, IsNeverChanged) {
  const auto column =
      filter_from_bytes(bytes_of(golden_file("parquet/java.parquet")), {.parquet_column = "s"});
  EXPECT_TRUE(may_contain(*column, golden_lines("keys/text.members").back()));
  EXPECT_THAT([&] { insert(*column, "a"); }, fails_with(error_code::read_only));
  EXPECT_THAT([&] { column->merge(*column); }, fails_with(error_code::read_only));
  EXPECT_THAT([&] { column->to_bytes(); }, fails_with(error_code::read_only));
  EXPECT_THAT([] { open_filter(golden("parquet/java.parquet"), {.without_keys = true}); },
              fails_with(error_code::invalid_argument, "only be listed and asked"));
}

TEST(ParquetFile, LyingFootersAreRefused) {
  const auto refuses = [](const file_builder& file, const std::string& why) {
    EXPECT_THAT([&] { file.open().column("c"); }, fails_with(error_code::damaged, why));
  };
  refuses(file_builder(int32).row_group_at(1 << 30), "outside");
  refuses(file_builder(int32).row_group_at(-4), "outside");
  refuses(file_builder(int32).row_group({}).row_group_at(4), "same place");
  refuses(file_builder(int32).row_group({}).row_group_at(100), "asks for");
  for (const std::string& file : {"PAR1"s, "PAR1\0\1\0\0\0PAR1"s, "PAR1\xff\xff\xff\xffPAR1"s,
                                  "PAR1\x29\xfc\xff\xff\xff\x7f\6\0\0\0PAR1"s,
                                  golden_file("parquet/java.parquet").substr(0, 60'000)}) {
    EXPECT_THAT([&] { parquet_of(file); }, fails_with(error_code::damaged, "test.parquet"));
  }
  EXPECT_THAT([] { parquet_of("PARE....PARE"); },
              fails_with(error_code::invalid_argument, "encrypted"));
}

}  // namespace
}  // namespace maybeset::test
