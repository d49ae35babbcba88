// maybeset::filter beside Boost.Bloom. docs/performance.md gives the method.

#include <cstdio>
#include <stdexcept>

#include "contender.hpp"
#include "grid.hpp"
#include "keys.hpp"
#include "maybeset/filter.hpp"
#include "maybeset/kernel.hpp"
#include "report.hpp"
#include "timing.hpp"

namespace maybeset::bench {
namespace {

// 200 million URLs would not fit in memory. Filler keys stand in for the rest, untimed.
constexpr std::size_t most_timed_texts = 25'000'000;
constexpr std::size_t most_trial_keys = 1'000'000;
constexpr std::size_t beyond_l2 = 10'000'000;
constexpr std::uint64_t absent_from = 500'000'000;

template <class Key>
class our_contender final : public contender<Key> {
 public:
  our_contender(std::size_t keys, double rate) : filter_(keys, rate) {}

  std::uint64_t bits() const override { return filter_.size_in_bytes() * 8; }
  void clear() override { filter_.clear(); }
  void insert(std::span<const Key> keys, calls how) override {
    if (how != calls::single) return filter_.insert(keys, threads_for(how));
    for (const Key& key : keys) filter_.insert(key);
  }
  void look_up(std::span<const Key> keys, bool* answers, calls how) const override {
    if (how != calls::single)
      return filter_.may_contain(keys, {answers, keys.size()}, threads_for(how));
    for (const Key& key : keys) *answers++ = filter_.may_contain(key);
  }

 private:
  static threads threads_for(calls how) { return {how == calls::two_threads ? 2U : 1U}; }

  filter<Key> filter_;
};

/// One kind and number of keys, at any rate.
template <class Keys>
class contest {
  using key = typename decltype(Keys::keys)::value_type;
  using key_span = std::span<const key>;

  /// A filter, the way to call it, and where its time goes.
  struct entry {
    contender<key>& filter;
    calls how;
    double& result;
  };
  struct choice {
    best_time time;
    boost_setting<key> setting;
    calls how = calls::single;

    std::string name() const { return setting.name + (how == calls::single ? "" : " bulk"); }
  };

 public:
  contest(std::size_t count, text_style style, calls how)
      : count_(count),
        how_(how),
        members_(
            numbers_from(0, std::is_integral_v<key> ? count : std::min(count, most_timed_texts)),
            style),
        questions_(question_numbers(std::clamp<std::size_t>(count, 200'000, 10'000'000),
                                    members_.keys.size(), absent_from),
                   style),
        trial_questions_(question_numbers(std::min(questions_.keys.size(), most_trial_keys),
                                          trial_members().size(), absent_from),
                         style),
        answers_(std::make_unique<bool[]>(questions_.keys.size())) {}

  void run(row& result) {
    our_contender<key> ours(count_, result.rate);
    const auto [inserter, asker] =
        fastest_settings(result.rate, 1.1 * static_cast<double>(ours.bits()));
    result.insert.boost_setting = inserter.name();
    result.lookup.boost_setting = asker.name();

    race(
        ours, inserter, result.insert,
        [&](const entry& each, best_time& time) {
          time.measure(
              members_.keys.size(), [&] { each.filter.clear(); },
              [&] { each.filter.insert(members_.keys, each.how); });
        },
        [](contender<key>&) {});
    race(
        ours, asker, result.lookup,
        [&](const entry& each, best_time& time) {
          time.measure(questions_.keys.size(),
                       [&] { each.filter.look_up(questions_.keys, answers_.get(), each.how); });
        },
        [&](contender<key>& filter) {
          fill(filter);
          filter_quality& quality = &filter == &ours ? result.ours : result.boost;
          if (quality.bits_per_key == 0) quality = quality_of(filter, result.rate);
        });
    if (std::is_integral_v<key>) result.floor = random_read_floor(ours.bits() / 8);
  }

 private:
  key_span trial_members() const {
    return key_span(members_.keys).first(std::min(count_, most_trial_keys));
  }

  /// For inserts, and for lookups.
  std::pair<choice, choice> fastest_settings(double rate, double max_bits) {
    choice inserter;
    choice asker;
    for (const boost_setting<key>& setting : boost_settings<key>(count_, rate, max_bits)) {
      const auto filter = setting.make(false);
      for (const calls how : {calls::single, how_, calls::single, how_}) {
        choice insert{{}, setting, how};
        choice ask = insert;
        insert.time.measure(trial_members().size(), [&] { filter->insert(trial_members(), how); });
        ask.time.measure(trial_questions_.keys.size(),
                         [&] { filter->look_up(trial_questions_.keys, answers_.get(), how); });
        if (insert.time.nanoseconds < inserter.time.nanoseconds) inserter = insert;
        if (ask.time.nanoseconds < asker.time.nanoseconds) asker = ask;
      }
    }
    return {inserter, asker};
  }

  /// The contenders take turns, so that noise hits them alike.
  template <class Measure, class Prepare>
  void race(contender<key>& ours, const choice& peer, operation_result& result, Measure measure,
            Prepare prepare) {
    const auto boost = peer.setting.make(false);
    std::unique_ptr<contender<key>> huge_boost;
    std::vector<entry> entries{{ours, how_, result.ours}, {*boost, peer.how, result.boost}};
    if (count_ >= beyond_l2 && how_ == calls::batch) {
      huge_boost = peer.setting.make(true);
      entries.push_back({*huge_boost, peer.how, result.boost_huge_pages});
      entries.push_back({ours, calls::two_threads, result.two_threads});
    }
    for (const entry& each : entries) {
      if (each.how != calls::two_threads) prepare(each.filter);
    }
    std::vector<best_time> times(entries.size());
    const int rounds = count_ < beyond_l2 ? 5 : count_ == beyond_l2 ? 3 : 2;
    for (int round = 0; round < rounds; ++round) {
      for (std::size_t i = 0; i < entries.size(); ++i) {
        measure(entries[i], times[i]);
        entries[i].result = times[i].nanoseconds;
      }
    }
  }

  template <class Use>
  void with_filler(std::uint64_t first, std::uint64_t end, Use use) const {
    constexpr std::uint64_t step = 100'000;
    for (; first < end; first += step) {
      use(Keys(numbers_from(first, std::min(step, end - first)), text_style::filler).keys);
    }
  }

  void fill(contender<key>& filter) const {
    filter.clear();
    filter.insert(members_.keys, calls::batch);
    with_filler(members_.keys.size(), count_,
                [&](key_span keys) { filter.insert(keys, calls::batch); });
  }

  std::size_t count_found(const contender<key>& filter, key_span keys) {
    filter.look_up(keys, answers_.get(), calls::batch);
    return static_cast<std::size_t>(std::count(answers_.get(), answers_.get() + keys.size(), true));
  }

  filter_quality quality_of(const contender<key>& filter, double rate) {
    if (count_found(filter, trial_members()) != trial_members().size())
      throw std::logic_error("a key was lost");
    const double asked = std::max(2e6, 30 / rate);
    std::size_t passed = 0;
    with_filler(absent_from, absent_from + static_cast<std::uint64_t>(asked),
                [&](key_span keys) { passed += count_found(filter, keys); });
    return {static_cast<double>(filter.bits()) / static_cast<double>(count_),
            static_cast<double>(passed) / asked};
  }

  std::size_t count_;
  calls how_;
  Keys members_;
  Keys questions_;
  Keys trial_questions_;
  std::unique_ptr<bool[]> answers_;
};

template <class Keys>
void add_rows(const grid& wanted, const std::string& name, text_style style,
              std::vector<row>& rows) {
  if (std::ranges::count(wanted.key_names, name) == 0) return;
  for (const double count : wanted.counts) {
    contest<Keys> one(static_cast<std::size_t>(count), style,
                      wanted.single_calls ? calls::single : calls::batch);
    for (const double rate : wanted.rates) {
      rows.push_back({name, static_cast<std::uint64_t>(count), rate});
      one.run(rows.back());
      print_row(rows.back());
    }
  }
}

}  // namespace
}  // namespace maybeset::bench

int main(int argc, char** argv) {
  using namespace maybeset::bench;
  const grid wanted = grid_from_arguments(argc, argv);
  std::printf("Kernel: %s\n\n", std::string(maybeset::kernel_name()).c_str());
  print_heading();
  std::vector<row> rows;
  add_rows<integer_keys>(wanted, "integers", {}, rows);
  add_rows<text_keys>(wanted, "words", text_style::words, rows);
  add_rows<text_keys>(wanted, "UUIDs", text_style::uuids, rows);
  add_rows<text_keys>(wanted, "URLs", text_style::urls, rows);
  print_summary(rows);
  if (!wanted.chart.empty()) draw_chart(wanted.chart, rows);
}
