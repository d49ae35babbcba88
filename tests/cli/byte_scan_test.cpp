#include "maybeset/core/byte_scan.hpp"

#include "support/helpers.hpp"

namespace maybeset::test {
namespace {

constexpr std::array<char, 3> wanted{'\0', '\n', '\xe9'};

void expect_every_place(const std::string& text) {
  std::vector<std::uint16_t> expected;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (std::ranges::count(wanted, text[i]) != 0) expected.push_back(static_cast<std::uint16_t>(i));
  }
  std::vector<std::uint16_t> offsets(text.size() + core::byte_scan_slack);
  offsets.resize(core::find_bytes(text, wanted, offsets.data()));
  EXPECT_EQ(offsets, expected);
}

TEST(ByteScan, EveryKernelFindsEveryPlaceAtAnyLengthAndDensity) {
  on_each_kernel([] {
    std::mt19937 random(1);
    for (const std::size_t size : {0, 1, 63, 64, 65, 127, 128, 1000, 65535, 65536}) {
      for (const unsigned one_in : {1, 2, 10, 50, 1'000'000}) {
        std::string text(size, 'i');  // 0xe9 without its top bit.
        for (char& byte : text) {
          if (random() % one_in == 0) byte = wanted.at(random() % wanted.size());
        }
        expect_every_place(text);
      }
    }
  });
}

}  // namespace
}  // namespace maybeset::test
