#include "formats/parquet_values.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <optional>

#include "formats/key_encoding.hpp"

namespace maybeset::formats {
namespace {

namespace chrono = std::chrono;
using family = parquet_type::family;

constexpr chrono::year_month_day last_julian_date = chrono::year(1582) / 10 / 4;
constexpr chrono::year_month_day first_gregorian_date = chrono::year(1582) / 10 / 15;

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
std::optional<T> parse_whole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool is_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

/// `digits` times ten to the `exponent`, with no zeros at either end of the digits.
struct exact_number {
  bool is_negative = false;
  std::string digits;
  std::int64_t exponent = 0;
};

std::optional<exact_number> parse_exactly(std::string_view text) {
  exact_number number{text.starts_with('-'), {}, 0};
  if (number.is_negative || text.starts_with('+')) text.remove_prefix(1);
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    const auto exponent = parse_whole<std::int32_t>(text.substr(mark + 1));
    if (!exponent) return std::nullopt;
    number.exponent = *exponent;
    text = text.substr(0, mark);
  }
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::string_view fraction = text.substr(std::min(point + 1, text.size()));
  number.digits.append(text.substr(0, point)).append(fraction);
  if (number.digits.empty() || !is_digits(number.digits)) return std::nullopt;

  const std::size_t significant = number.digits.find_last_not_of('0') + 1;
  number.exponent += static_cast<std::int64_t>(number.digits.size() - significant);
  number.exponent -= std::ssize(fraction);
  number.digits.resize(significant);
  number.digits.erase(0, number.digits.find_first_not_of('0'));
  return number;
}

/// Sets a little-endian number to `number * factor + addend`. False if that does not fit.
bool multiply_add(std::string& number, unsigned factor, unsigned addend) {
  for (char& byte : number) {
    addend += static_cast<unsigned char>(byte) * factor;
    byte = static_cast<char>(addend);
    addend >>= 8;
  }
  return addend == 0;
}

/// An integer is a decimal of scale 0. Nothing if the column cannot hold the number.
std::optional<std::string> unscaled_bytes(const exact_number& number, const parquet_type& type) {
  std::string bytes(type.width, '\0');
  if (number.digits.empty()) return bytes;
  const std::int64_t zeros = number.exponent + type.scale;
  if (zeros < 0 || (number.is_negative && !type.is_signed)) return std::nullopt;
  for (const char digit : number.digits) {
    if (!multiply_add(bytes, 10, static_cast<unsigned>(digit - '0'))) return std::nullopt;
  }
  for (std::int64_t i = 0; i < zeros; ++i) {
    if (!multiply_add(bytes, 10, 0)) return std::nullopt;
  }
  if (number.is_negative) {
    for (char& byte : bytes) byte = static_cast<char>(~byte);
    multiply_add(bytes, 1, 1);
  }
  if (type.is_signed && ((bytes.back() & 0x80) != 0) != number.is_negative) return std::nullopt;
  if (type.is_big_endian) std::ranges::reverse(bytes);
  return bytes;
}

bool encode_exact(const parquet_type& type, std::string_view text, stored_forms& forms) {
  const auto number = parse_exactly(text);
  if (!number) return false;
  if (auto bytes = unscaled_bytes(*number, type)) forms.bytes.push_back(std::move(*bytes));
  return true;
}

bool encode_real(const parquet_type& type, std::string_view text, stored_forms& forms) {
  const auto value = parse_whole<double>(text);
  if (!value) return false;
  const auto add = [&](auto stored) {
    forms.bytes.push_back(bytes_of(stored));
    if (stored == 0) forms.bytes.push_back(bytes_of(-stored));
  };
  if (std::isnan(*value)) {
    forms.is_anything = true;
  } else if (type.width == 8) {
    add(*value);
  } else {
    // A writer may have rounded the text once, or twice by way of a double.
    const auto twice = static_cast<float>(*value);
    add(twice);
    if (const auto once = parse_whole<float>(text); once && *once != twice) add(*once);
  }
  return true;
}

void add_day(chrono::sys_days day, stored_forms& forms) {
  forms.bytes.push_back(bytes_of(static_cast<std::int32_t>(day.time_since_epoch().count())));
}

/// The days that Spark's and Hive's legacy calendar stores for a date before its Gregorian part.
void add_legacy_days(chrono::year_month_day date, stored_forms& forms) {
  if (date > last_julian_date) return add_day(first_gregorian_date, forms);
  const int year = static_cast<int>(date.year());
  const bool has_extra_leap_day = year % 4 == 0 && !date.year().is_leap();
  if (!date.ok() && !(has_extra_leap_day && date == date.year() / 2 / 29)) return;
  // The calendars agree in the third century, and drift apart at each leap day that one lacks.
  const int centuries = (date.month() <= chrono::February ? year - 1 : year) / 100;
  const chrono::sys_days day = chrono::sys_days(date) + chrono::days(centuries - centuries / 4 - 2);
  add_day(day, forms);
  // Spark reads such a leap day as the first of March.
  if (has_extra_leap_day && date == date.year() / 3 / 1) add_day(day - chrono::days(1), forms);
}

bool encode_date(const parquet_type& type, std::string_view text, stored_forms& forms) {
  // Only with the year first is the order of day and month certain.
  if (text.size() < 8 || (text[4] != '-' && text[4] != '/')) return false;
  const std::size_t last = std::max<std::size_t>(text.rfind(text[4]), 5);
  const auto year = parse_whole<std::uint16_t>(text.substr(0, 4));
  const auto month = parse_whole<std::uint8_t>(text.substr(5, last - 5));
  const auto day = parse_whole<std::uint8_t>(text.substr(last + 1));
  if (!year || !month || !day) return false;
  const chrono::year_month_day date{chrono::year(static_cast<int>(*year)), chrono::month(*month),
                                    chrono::day(*day)};
  // Other readers show the stored day as it is, even in a Julian file.
  if (date.ok()) add_day(date, forms);
  if (type.may_be_julian && date < first_gregorian_date) add_legacy_days(date, forms);
  return !forms.bytes.empty();
}

bool encode_uuid(std::string_view text, stored_forms& forms) {
  std::string digits(text);
  std::erase(digits, '-');
  return digits.size() == 32 && append_from_hex(digits, forms.bytes.emplace_back());
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

}  // namespace

void encode_value(const parquet_type& type, std::string_view text, stored_forms& forms) {
  forms.bytes.clear();
  forms.is_anything = false;
  const std::string_view value = trimmed(text);
  if (value.empty()) return;  // A null, which no filter holds.
  if (type.values == family::date) {
    if (!encode_date(type, value, forms)) throw_bad_key(text, "a date such as 2024-02-29");
  } else if (type.values == family::uuid) {
    if (!encode_uuid(value, forms)) throw_bad_key(text, "a UUID of 32 hex digits");
  } else if (!(type.values == family::real ? encode_real : encode_exact)(type, value, forms)) {
    throw_bad_key(text, "a number, which a column of type " + type.name + " holds");
  }
}

}  // namespace maybeset::formats
