#include "support.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "maybeset/open.hpp"

namespace maybeset::fuzz {
namespace {

constexpr std::size_t key_total = 40;  // More than one vector of them, and a remainder.
using answers = std::array<bool, key_total>;

key_batch keys_for(const any_filter& filter) {
  // Six digits are good text, good hex and a good number.
  static const auto digits = [] {
    std::array<std::string, key_total> all;
    for (std::size_t i = 0; i < key_total; ++i) all[i] = std::to_string(100'000 + i);
    return all;
  }();
  if (filter.kind() == key_kind::integer || filter.kind() == key_kind::custom) {
    const auto number = [](std::size_t i) { return i; };
    return key_batch::of_integers(key_total, number, filter.kind());
  }
  return key_batch::of_text(key_total, [](std::size_t i) { return std::string_view(digits[i]); });
}

answers ask(const any_filter& filter) {
  answers found{};
  filter.may_contain(keys_for(filter), found, {});
  return found;
}

}  // namespace

void read_from(const any_filter& filter) {
  accepts([&] { ask(filter); });
  accepts([&] {
    const filter_info info = filter.info();
    require(info.fill >= 0 && info.fill <= 1, "the fill is a share");
    require(info.estimated_error_rate >= 0, "the estimated rate is a number");
    require(info.estimated_count >= 0, "the estimated count is a number");
  });
}

void exercise(const any_filter& filter, std::string_view key_type) {
  read_from(filter);
  const auto copy = filter.clone();
  require(copy->equals(filter), "a copy is equal");
  accepts([&] { copy->intersect(filter); });
  accepts([&] { copy->merge(filter); });

  const key_batch keys = keys_for(*copy);
  answers is_new{};
  const bool inserted = accepts([&] {
    copy->try_insert(keys.slice(0, key_total / 2), std::span(is_new).first(key_total / 2));
    copy->insert(keys, {});
  });
  if (inserted) {
    // A window may have forgotten all but the last.
    const answers found = ask(*copy);
    require(copy->info().type == "window" ? found.back() : std::ranges::count(found, false) == 0,
            "inserted keys are found");
  }
  const auto reopened = filter_from_bytes(copy->to_bytes(), {.key_type = std::string(key_type)});
  require(reopened->equals(*copy), "what was saved opens, and is equal");
  accepts([&] { copy->clear(); });
}

}  // namespace maybeset::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  maybeset::fuzz::try_input(std::as_bytes(std::span(data, size)));
  return 0;
}
