// Measures the false-positive rate of every type of filter against its promise.
// Usage: accuracy CHART.svg. Prints Markdown tables, and exits 1 if a promise is broken.

#include <algorithm>
#include <array>
#include <fstream>
#include <functional>
#include <iostream>
#include <maybeset/maybeset.hpp>
#include <memory>
#include <string>
#include <vector>

#include "report.hpp"

namespace maybeset::accuracy {
namespace {

using visitor = std::function<void(const key_batch&)>;

/// Hands the keys numbered from `first` to `first + count` to a visitor. Members have even numbers
/// and absent keys odd ones, so that each absent key lies between two members.
using key_pattern =
    std::function<void(std::uint64_t first, std::size_t count, bool absent, const visitor& visit)>;

template <class KeyOf>
key_pattern integers(KeyOf key_of) {
  return [key_of](std::uint64_t first, std::size_t count, bool absent, const visitor& visit) {
    visit(key_batch::of_integers(
        count, [&](std::size_t i) -> std::uint64_t { return key_of(2 * (first + i) + absent); }));
  };
}

key_pattern numbered_text(const std::string& prefix) {
  return [prefix](std::uint64_t first, std::size_t count, bool absent, const visitor& visit) {
    std::vector<std::string> keys(count);
    for (std::size_t i = 0; i < count; ++i) {
      keys[i] = prefix + std::to_string(2 * (first + i) + absent);
    }
    visit(key_batch::of_text(
        count, [&](std::size_t i) -> auto& { return keys[i]; }));
  };
}

/// A bijection, so members and absent keys stay apart.
std::uint64_t scrambled(std::uint64_t number) {
  number *= 0x9fb21c651e98df25;
  return (number ^ (number >> 28)) * 0x2545f4914f6cdd1d;
}

struct trial {
  std::uint64_t capacity = 200'000;
  double rate = 1e-3;
  std::uint64_t overfill = 1;  // Keys inserted, as a multiple of the capacity.
  key_pattern keys = integers(scrambled);
  key_kind kind = key_kind::integer;
  double allowed_false_positives = 4000;
};

/// A filter being filled. It takes the members in order, and remembers which it must still hold.
class subject {
 public:
  subject(const trial& setup, std::uint64_t first_key)
      : setup_(setup), oldest_(first_key), next_(first_key) {}

  template <class Core>
  Core& start(Core (*make)(core::key_hasher, key_count, double)) {
    auto made =
        std::make_unique<Core>(make(core::key_hasher(setup_.kind), setup_.capacity, setup_.rate));
    Core& result = *made;
    filter_ = std::move(made);
    return result;
  }
  void insert(std::uint64_t count) {
    in_pieces(next_, count, false, [&](const key_batch& keys) { filter_->insert(keys, {}); });
    next_ += count;
  }
  void drop_oldest(
      std::uint64_t count, const visitor& visit = [](const key_batch&) {}) {
    in_pieces(oldest_, count, false, visit);
    oldest_ += count;
  }
  /// For the types that promise no rate past their capacity, but report the true one.
  void promise_reported_rate() {
    if (setup_.overfill > 1) promised_rate_ = filter_->info().estimated_error_rate;
  }

  void measure(std::uint64_t first_probe, std::uint64_t probes, measurement& total) const {
    total.false_negatives +=
        static_cast<double>(next_ - oldest_) - count_found(oldest_, next_ - oldest_, false);
    total.false_positives += count_found(first_probe, probes, true);
    total.promised += promised_rate_ * static_cast<double>(probes);
  }

 private:
  static constexpr std::uint64_t piece = 16384;

  void in_pieces(std::uint64_t first, std::uint64_t count, bool absent,
                 const visitor& visit) const {
    for (std::uint64_t done = 0; done < count; done += piece) {
      setup_.keys(first + done, std::min(piece, count - done), absent, visit);
    }
  }
  double count_found(std::uint64_t first, std::uint64_t count, bool absent) const {
    double found = 0;
    in_pieces(first, count, absent, [&](const key_batch& keys) {
      std::array<bool, piece> storage;
      const std::span answers(storage.data(), keys.size());
      filter_->may_contain(keys, answers, {});
      found += static_cast<double>(std::ranges::count(answers, true));
    });
    return found;
  }

  const trial& setup_;
  double promised_rate_ = setup_.rate;
  std::uint64_t oldest_;
  std::uint64_t next_;
  std::unique_ptr<any_filter> filter_;
};

template <class Core>
Core construct(core::key_hasher hasher, key_count capacity, double rate) {
  return {std::move(hasher), capacity, rate};
}

// Each of these leaves one type of filter in its fullest state.

template <class Core>
void fill_growing(subject& filter, const trial& setup) {
  filter.start(construct<Core>);
  filter.insert(setup.capacity * setup.overfill);
}

template <class Core>
void fill_fixed(subject& filter, const trial& setup) {
  fill_growing<Core>(filter, setup);
  filter.promise_reported_rate();
}

void fill_counting(subject& filter, const trial& setup) {
  core::counting& counting = filter.start(construct<core::counting>);
  filter.insert(setup.capacity);
  const std::uint64_t half = setup.capacity / 2;
  for (std::uint64_t turn = 2; turn < 2 * setup.overfill; ++turn) {
    filter.drop_oldest(half, [&](const key_batch& keys) { counting.erase(keys); });
    filter.insert(half);
  }
}

void fill_window(subject& filter, const trial& setup) {
  filter.start(construct<core::window>);
  filter.insert(setup.capacity * (setup.overfill + 1) - 1);
  filter.drop_oldest(setup.capacity * setup.overfill - 1);
}

void fill_clock_window(subject& filter, const trial& setup) {
  core::window& window = filter.start(core::window::by_clock);
  filter.insert(setup.capacity * setup.overfill);
  window.advance();
  filter.insert(setup.capacity * setup.overfill);
}

const std::array<std::string, 7> type_names = {"filter",   "fixed",  "classic",        "concurrent",
                                               "counting", "window", "window by clock"};
const std::array fillers = {fill_growing<core::growing>,
                            fill_fixed<core::fixed>,
                            fill_fixed<core::classic>,
                            fill_growing<core::concurrent>,
                            fill_counting,
                            fill_window,
                            fill_clock_window};

/// Small filters vary much with their keys, so many of them are pooled.
experiment_case run(const std::string& label, const trial& setup) {
  const std::uint64_t keys = setup.capacity * setup.overfill;
  const std::uint64_t filters = std::clamp<std::uint64_t>(200'000 / keys, 1, 2000);
  const auto probes =
      static_cast<std::uint64_t>(std::max(setup.allowed_false_positives / setup.rate, 1e6)) /
      filters;
  experiment_case result{label, {}};
  for (const auto fill : fillers) {
    measurement& total = result.by_type.emplace_back();
    for (std::uint64_t i = 0; i < filters; ++i) {
      subject filter(setup, i * 2 * keys);
      fill(filter, setup);
      filter.measure(i * probes, probes, total);
    }
  }
  return result;
}

experiment by_rate() {
  experiment result{"By rate, with 200,000 keys", {}};
  for (const char* rate : {"0.5", "0.1", "1e-2", "1e-3", "1e-4", "1e-5", "1e-6", "1e-7"}) {
    const double value = std::stod(rate);
    result.cases.push_back(run(
        rate, {.rate = value, .allowed_false_positives = std::clamp(value * 1e8, 100.0, 4000.0)}));
  }
  return result;
}

experiment by_size() {
  experiment result{"By number of keys, at 1e-3", {}};
  for (const char* keys : {"1", "10", "100", "1e3", "1e4", "1e5", "1e6", "1e7"}) {
    result.cases.push_back(run(keys, {.capacity = key_count(std::stod(keys)).value}));
  }
  return result;
}

experiment tiny_filters() {
  experiment result{"Tiny filters, at 1e-6", {}};
  for (const std::uint64_t keys : {1, 2, 5, 20, 100}) {
    result.cases.push_back(run(std::to_string(keys),
                               {.capacity = keys, .rate = 1e-6, .allowed_false_positives = 100}));
  }
  return result;
}

experiment by_integer_pattern() {
  const auto multiples_of = [](std::uint64_t step) {
    return trial{.rate = 1e-4, .keys = integers([step](std::uint64_t i) { return i * step; })};
  };
  return {"Multiples of an integer, at 1e-4",
          {run("1", multiples_of(1)), run("-1", multiples_of(-1)), run("1000", multiples_of(1000)),
           run("2^16", multiples_of(1 << 16)), run("2^32", multiples_of(1ULL << 32)),
           run("2^32 + 1", multiples_of((1ULL << 32) + 1)), run("2^37", multiples_of(1ULL << 37))}};
}

experiment by_text_pattern() {
  const auto with_prefix = [](const std::string& prefix) {
    return trial{.keys = numbered_text(prefix), .kind = key_kind::text};
  };
  return {"Numbered text, at 1e-3",
          {run("digits", with_prefix("")), run("user123", with_prefix("user")),
           run("URLs", with_prefix("https://example.com/items/")),
           run("1 KB prefix", with_prefix(std::string(1024, 'x')))}};
}

experiment by_overfill() {
  experiment result{"Past a capacity of 1,000, at 1e-3", {}};
  for (const std::uint64_t times : {1, 2, 3, 10, 30, 100, 300, 1000}) {
    result.cases.push_back(run(std::to_string(times) + "x", {.capacity = 1000, .overfill = times}));
  }
  return result;
}

int run_all(const char* chart_path) {
  std::cout << "Measured false-positive rate over the promised one.\n";
  std::vector<experiment> results;
  bool all_hold = true;
  for (const auto conduct :
       {by_rate, by_size, tiny_filters, by_overfill, by_integer_pattern, by_text_pattern}) {
    print_table(std::cout, results.emplace_back(conduct()), type_names);
    for (const experiment_case& one : results.back().cases) {
      all_hold &= std::ranges::all_of(one.by_type, &measurement::holds);
    }
  }
  std::cout << (all_hold ? "\nEvery promise holds.\n" : "\nA promise is broken.\n");

  std::ofstream chart(chart_path);
  draw_chart(chart, results, type_names);
  if (!chart.flush()) {
    std::cerr << "accuracy: cannot write " << in_quotes(chart_path) << '\n';
    return 2;
  }
  return all_hold ? 0 : 1;
}

}  // namespace
}  // namespace maybeset::accuracy

int main(int argc, char** argv) {
  if (argc == 2) return maybeset::accuracy::run_all(argv[1]);
  std::cerr << "usage: accuracy CHART.svg\n";
  return 2;
}
