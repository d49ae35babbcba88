// Draws a small classic filter after each insert and each question.

#include <algorithm>
#include <cmath>
#include <functional>

#include "commands/commands.hpp"
#include "maybeset/core/classic.hpp"
#include "system/failure.hpp"
#include "system/numbers.hpp"
#include "system/terminal.hpp"

namespace maybeset::cli {
namespace {

constexpr std::uint64_t most_bits = 256;
constexpr std::uint64_t most_hashes = 16;
constexpr std::uint64_t default_bits = 24;
constexpr std::uint64_t default_hashes = 3;

using bit_list = std::vector<std::uint64_t>;

struct step {
  std::string key;
  bit_list positions;  // Empty until hashed, unless they were given.
};

/// "KEY" or "KEY=2,5,9".
step parse_step(const std::string& text) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos || equals + 1 == text.size() ||
      text.find_first_not_of("0123456789,", equals + 1) != std::string::npos) {
    return {text, {}};
  }
  step result{text.substr(0, equals), {}};
  for (std::size_t at = equals + 1; at <= text.size();) {
    const std::size_t comma = std::min(text.find(',', at), text.size());
    result.positions.push_back(parse_count(text.substr(at, comma - at), "a position"));
    at = comma + 1;
  }
  return result;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : std::string(separator)) + part;
  return text;
}

class lesson {
 public:
  lesson(std::uint64_t bits, std::uint64_t hashes)
      : filter_(core::classic::of_shape(core::key_hasher(key_kind::text), bits, hashes)),
        setters_(bits) {
    text_ = fmt::format("A Bloom filter of m = {} bits, with k = {} positions for each key.\n",
                        bits, hashes);
    draw({}, {});
  }

  void insert(step next) {
    begin("insert", next);
    std::vector<std::string> shared;
    for (const std::uint64_t bit : next.positions) {
      if (!filter_.bit(bit) || setters_[bit] == next.key) continue;
      shared.push_back(fmt::format("{} with {}", bit, printable(setters_[bit])));
    }
    for (const std::uint64_t bit : next.positions) {
      if (!filter_.bit(bit)) setters_[bit] = next.key;
    }
    const bool changed = filter_.set_bits(next.positions);
    draw(next.positions, [&](std::uint64_t bit) { return setters_[bit] == next.key ? '^' : '='; });
    if (!shared.empty()) text_ += "  Shared bits (=): " + joined(shared, ", ") + ".\n";
    if (!changed) text_ += "  Nothing changes: every bit was set already.\n";
    inserted_.push_back(std::move(next));
  }

  void ask(step next) {
    begin("ask", next);
    const auto zero =
        std::ranges::find_if(next.positions, [&](auto bit) { return !filter_.bit(bit); });
    const bit_list probed(next.positions.begin(), zero == next.positions.end() ? zero : zero + 1);
    draw(probed, [&](std::uint64_t bit) { return filter_.bit(bit) ? '^' : 'x'; });
    const std::string key = printable(next.key);
    if (zero != next.positions.end()) {
      text_ += fmt::format("  Bit {} is 0, so the search stops: {} is {}.\n", *zero, key,
                           paint("definitely absent", green));
    } else if (earlier(next.key) != nullptr) {
      text_ += fmt::format("  Every bit is 1: maybe. That is right, since {} was inserted.\n", key);
    } else {
      std::vector<std::string> causes;
      for (const std::uint64_t bit : probed) {
        causes.push_back(fmt::format("{} by {}", bit, printable(setters_[bit])));
      }
      text_ += fmt::format(
          "  Every bit is 1: maybe. But {} was never inserted: a {}.\n"
          "  Its bits were set by others: {}.\n",
          key, paint("false positive", red), joined(causes, ", "));
    }
  }

  std::string finish() {
    std::string bits;
    for (std::uint64_t i = 0; i < filter_.bit_count(); ++i) bits += filter_.bit(i) ? '1' : '0';
    const auto set = static_cast<double>(std::ranges::count(bits, '1'));
    const double rate = std::pow(set / static_cast<double>(bits.size()), filter_.hash_count());
    return text_ + fmt::format(
                       "\nThe filter is {}.\nWith {} of {} bits set, an absent key passes "
                       "with chance ({}/{})^{} = {}.\n",
                       bits, set, bits.size(), set, bits.size(), filter_.hash_count(),
                       format_rate(rate));
  }

 private:
  static constexpr std::string_view bold = "1";
  static constexpr std::string_view faint = "2";
  static constexpr std::string_view red = "1;31";
  static constexpr std::string_view green = "1;32";
  static constexpr std::string_view yellow = "1;33";

  static std::string paint(std::string_view text, std::string_view colour) {
    return wants_colour() ? fmt::format("\033[{}m{}\033[0m", colour, text) : std::string(text);
  }

  const step* earlier(const std::string& key) const {
    const auto found = std::ranges::find(inserted_, key, &step::key);
    return found == inserted_.end() ? nullptr : &*found;
  }

  void begin(std::string_view verb, step& next) {
    const step* same = earlier(next.key);
    if (next.positions.empty()) {
      next.positions =
          same != nullptr ? same->positions : filter_.positions(filter_.hasher().of_text(next.key));
    }
    if (same != nullptr && same->positions != next.positions) {
      fail("{} was inserted with other positions; a key always has the same", in_quotes(next.key));
    }
    if (next.positions.size() != filter_.hash_count() ||
        std::ranges::max(next.positions) >= filter_.bit_count()) {
      fail("{} needs {} positions (-k), each below {} (-m)", in_quotes(next.key),
           filter_.hash_count(), filter_.bit_count());
    }
    std::vector<std::string> numbers;
    for (const std::uint64_t bit : next.positions) numbers.push_back(std::to_string(bit));
    text_ +=
        fmt::format("\n{} -> {}\n", paint(fmt::format("{} {}", verb, printable(next.key)), bold),
                    joined(numbers, ", "));
  }

  void draw(const bit_list& marked, const std::function<char(std::uint64_t)>& mark_of) {
    const std::uint64_t bits = filter_.bit_count();
    const int width = bits > 100 ? 4 : 3;
    const std::uint64_t per_row = bits > 100 ? 16 : 24;
    for (std::uint64_t first = 0; first < bits; first += per_row) {
      std::string numbers;
      std::string values;
      std::string marks;
      for (std::uint64_t bit = first; bit < std::min(bits, first + per_row); ++bit) {
        const char mark = std::ranges::count(marked, bit) != 0 ? mark_of(bit) : ' ';
        const std::string value = fmt::format("{:>{}}", filter_.bit(bit) ? 1 : 0, width);
        numbers += fmt::format("{:>{}}", bit, width);
        values += mark == ' ' ? value : paint(value, mark == '=' ? yellow : bold);
        marks += fmt::format("{:>{}}", mark, width);
      }
      marks.erase(marks.find_last_not_of(' ') + 1);
      text_ += paint(numbers, faint) + "\n" + values + "\n" + (marks.empty() ? "" : marks + "\n");
    }
  }

  core::classic filter_;
  std::vector<std::string> setters_;  // The first key to set each bit.
  std::vector<step> inserted_;
  std::string text_;
};

settings worked_example() {
  settings example;
  example.bits = 12;
  example.keys = {"A=2,5,9", "B=1,5,10", "C=0,4,8"};
  example.questions = {"A", "X=3,6,11", "D=2,5,9"};
  return example;
}

}  // namespace

status explain(const settings& given) {
  if (given.keys.empty() && given.questions.empty()) {
    if (given.bits || given.hashes) fail("name some keys, as in: --insert cat dog --ask cow");
    return explain(worked_example());
  }
  const step first = parse_step(given.keys.empty() ? given.questions.front() : given.keys.front());
  const std::uint64_t bits = given.bits.value_or(default_bits);
  const std::uint64_t hashes =
      given.hashes.value_or(first.positions.empty() ? default_hashes : first.positions.size());
  if (bits == 0 || bits > most_bits || hashes == 0 || hashes > most_hashes) {
    fail("explain draws small filters: -m is from 1 to {}, and -k from 1 to {}", most_bits,
         most_hashes);
  }
  lesson drawing(bits, hashes);
  for (const std::string& key : given.keys) drawing.insert(parse_step(key));
  for (const std::string& key : given.questions) drawing.ask(parse_step(key));
  print(drawing.finish());
  return status::done;
}

}  // namespace maybeset::cli
