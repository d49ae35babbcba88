// Times the classic, window, counting and concurrent filters and the distinct counter.
// Usage: bench_types [TABLE...]. The tables are named in main.

#include <sched.h>

#include <array>
#include <cstdio>
#include <maybeset/maybeset.hpp>
#include <random>
#include <string>
#include <thread>

#include "contest.hpp"

namespace maybeset::bench {
namespace {

using integer = std::uint64_t;
using text = std::string_view;

constexpr std::array<std::size_t, 3> sizes = {20'000, 400'000, 10'000'000};

workload<integer> integers(std::size_t count) {
  std::mt19937_64 random(count);
  workload<integer> work{{}, {}, std::make_unique<bool[]>(count)};
  for (std::size_t i = 0; i < count; ++i) work.members.push_back(random());
  for (const integer key : work.members) work.questions.push_back(random() % 2 ? key : random());
  return work;
}

/// The same keys as 36 characters each, kept in `storage`.
workload<text> as_text(const workload<integer>& numbers, std::string& storage) {
  constexpr std::size_t length = 36;
  const auto spell = [&](const std::vector<integer>& keys) {
    std::vector<text> views;
    for (const integer key : keys) {
      const std::string digits = std::to_string(key);
      storage.append(length - digits.size(), '0').append(digits);
      views.push_back(text(storage).substr(storage.size() - length));
    }
    return views;
  };
  storage.reserve(2 * length * numbers.members.size());
  return {spell(numbers.members), spell(numbers.questions),
          std::make_unique<bool[]>(numbers.members.size())};
}

template <class Filter, class Key>
double time_lookups(const Filter& filter, const workload<Key>& work) {
  return best_time(
      work.questions.size(), [] {}, [&] { filter.may_contain(work.questions, work.answers()); });
}

template <class Filter, class Key>
timing time_batches(Filter& filter, const workload<Key>& work) {
  const std::size_t count = work.members.size();
  return {best_time(
              count, [&] { filter.clear(); }, [&] { filter.insert(work.members); }),
          time_lookups(filter, work),
          8 * static_cast<double>(filter.size_in_bytes()) / static_cast<double>(count)};
}

template <class Key>
void classic_rows(const char* kind, const workload<Key>& work) {
  for (const double rate : {1e-2, 1e-6}) {
    classic_filter<Key> filter(work.members.size(), rate);
    const timing ours = time_batches(filter, work);
    const timing peer = time_boost_classic(work, rate);
    std::printf("| %zu %s | %g | %.1f / %.1f | %.1f / %.1f | %.2fx | %.1f / %.1f | %.2fx |\n",
                work.members.size(), kind, rate, ours.bits_per_key, peer.bits_per_key, ours.insert,
                peer.insert, peer.insert / ours.insert, ours.lookup, peer.lookup,
                peer.lookup / ours.lookup);
  }
}

void classic_table() {
  std::puts(
      "\n`classic_filter` / Boost.Bloom's classic layout, ns a key\n\n"
      "| Keys | Rate | Bits a key | Insert | Speed-up | Lookup | Speed-up |\n"
      "|---|--:|--:|--:|--:|--:|--:|");
  for (const std::size_t count : sizes) {
    const auto work = integers(count);
    std::string storage;
    classic_rows("integers", work);
    classic_rows("texts", as_text(work, storage));
  }
}

/// Prints the timing `row(work, rate)` for each size and rate.
template <class Row>
void beside_plain_filter(Row row) {
  for (const std::size_t count : sizes) {
    const auto work = integers(count);
    for (const double rate : {1e-1, 1e-2, 1e-3, 1e-6}) {
      filter<integer> plain(count, rate);
      const timing base = time_batches(plain, work);
      const timing ours = row(work, rate);
      std::printf("| %zu | %g | %.2fx | %.2f (%.1fx) | %.2f (%.1fx) |", count, rate,
                  ours.bits_per_key / base.bits_per_key, ours.insert, ours.insert / base.insert,
                  ours.lookup, ours.lookup / base.lookup);
      if (ours.erase != 0) std::printf(" %.2f |", ours.erase);
      std::puts("");
    }
  }
}

void window_table() {
  std::puts(
      "\n`window_filter`, ns an integer (and as a multiple of `filter`)\n\n"
      "| Keys | Rate | Memory | Insert | Lookup |\n|--:|--:|--:|--:|--:|");
  beside_plain_filter([](const workload<integer>& work, double rate) {
    window_filter<integer> filter(work.members.size(), rate);
    timing result = time_batches(filter, work);
    // Lookups are slowest just before a generation ends.
    std::vector<integer> others(work.members.begin() + 1, work.members.end());
    for (integer& key : others) key = ~key;
    filter.insert(others);
    result.lookup = time_lookups(filter, work);
    return result;
  });
}

void counting_table() {
  std::puts(
      "\n`counting_filter`, ns an integer (and as a multiple of `filter`)\n\n"
      "| Keys | Rate | Memory | Insert | Lookup | Erase |\n|--:|--:|--:|--:|--:|--:|");
  beside_plain_filter([](const workload<integer>& work, double rate) {
    counting_filter<integer> filter(work.members.size(), rate);
    timing result = time_batches(filter, work);
    const auto refill = [&] {
      filter.clear();
      filter.insert(work.members);
    };
    result.erase =
        best_time(work.members.size(), refill, [&] { filter.erase(work.members, work.answers()); });
    return result;
  });
}

/// Otherwise the scheduler may leave two new threads on one core for most of a run.
void keep_to_core([[maybe_unused]] std::size_t index) {
#ifdef __linux__
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  for (std::size_t core = 0, seen = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &cores) && seen++ != index) CPU_CLR(core, &cores);
  }
  sched_setaffinity(0, sizeof cores, &cores);
#endif
}

void concurrent_rows(const workload<integer>& work, std::size_t capacity) {
  const std::size_t count = work.members.size();
  concurrent_filter<integer> filter(capacity, 0.01);
  const auto clear = [&] {
    filter.clear();
    filter.insert(std::span(work.members).first(count / 1000));  // Touches every page.
  };
  const auto row = [&](const char* name, const std::vector<integer>& keys, auto prepare,
                       auto call) {
    const auto on_threads = [&](std::size_t threads) {
      return best_time(count, prepare, [&] {
        std::vector<std::jthread> workers;
        for (std::size_t i = 0, share = count / threads; i < threads; ++i) {
          workers.emplace_back([&, i, share] {
            keep_to_core(i);
            call(std::span(keys).subspan(i * share, share),
                 work.answers().subspan(i * share, share));
          });
        }
      });
    };
    const double one = on_threads(1);
    const double two = on_threads(2);
    std::printf("| %.0f MB | %s | %.1f | %.1f | %.2fx |\n",
                static_cast<double>(filter.size_in_bytes()) / 1e6, name, one, two, one / two);
  };
  const auto singly = [](auto call) {
    return [call](auto keys, auto answers) { std::ranges::transform(keys, answers.begin(), call); };
  };

  row("insert, batch", work.members, clear, [&](auto keys, auto) { filter.insert(keys); });
  row("insert, single", work.members, clear, [&](auto keys, auto) {
    for (const integer key : keys) filter.insert(key);
  });
  row("try_insert, batch", work.members, clear,
      [&](auto keys, auto answers) { filter.try_insert(keys, answers); });
  row("try_insert, single", work.members, clear,
      singly([&](integer key) { return filter.try_insert(key); }));
  const auto keep = [] {};
  row("may_contain, batch", work.questions, keep,
      [&](auto keys, auto answers) { filter.may_contain(keys, answers); });
  row("may_contain, single", work.questions, keep,
      singly([&](integer key) { return filter.may_contain(key); }));
}

void concurrent_table() {
  std::puts(
      "\n`concurrent_filter` at 0.01, ns an integer over 4 million calls or keys\n\n"
      "| Size | Call | One thread | Two threads | Speed-up |\n|--:|---|--:|--:|--:|");
  const auto work = integers(4'000'000);
  for (const std::size_t capacity : {4'000'000, 400'000'000}) concurrent_rows(work, capacity);
}

template <class Filter>
void single_row(const char* name, const workload<integer>& work) {
  const std::size_t count = work.members.size();
  Filter filter(count, 0.01);
  const auto insert = [&] {
    for (const integer key : work.members) filter.insert(key);
  };
  const auto ask = [&] {
    std::ranges::transform(work.questions, work.answers().begin(),
                           [&](integer key) { return filter.may_contain(key); });
  };
  const double insert_time = best_time(
      count, [&] { filter.clear(); }, insert);
  std::printf("| `%s` | %.1f | %.1f |\n", name, insert_time,
              best_time(
                  count, [] {}, ask));
}

void single_table() {
  std::puts(
      "\nSingle calls, 20,000 integers at 0.01, ns a key\n\n| Type | Insert | Lookup "
      "|\n|---|--:|--:|");
  const auto work = integers(20'000);
  single_row<filter<integer>>("filter", work);
  single_row<classic_filter<integer>>("classic_filter", work);
  single_row<window_filter<integer>>("window_filter", work);
  single_row<counting_filter<integer>>("counting_filter", work);
  single_row<concurrent_filter<integer>>("concurrent_filter", work);
}

void distinct_table() {
  const auto numbers = integers(400'000);
  std::string storage;
  const auto texts = as_text(numbers, storage);
  const auto time = [](const key_batch& keys) {
    distinct_counter counter;
    return best_time(
        keys.size(), [&] { counter = distinct_counter(); }, [&] { counter.add(keys); });
  };
  std::printf(
      "\n`distinct_counter`, ns a key\n\n| Integers | Texts |\n|--:|--:|\n| %.2f | %.2f |\n",
      time(std::span(numbers.members)), time(std::span(texts.members)));
}

}  // namespace
}  // namespace maybeset::bench

int main(int argc, char** argv) {
  using namespace maybeset::bench;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const std::vector<std::string_view> wanted(argv + 1, argv + argc);
  for (const auto& [name, print] : {std::pair{"classic", &classic_table},
                                    {"window", &window_table},
                                    {"counting", &counting_table},
                                    {"concurrent", &concurrent_table},
                                    {"single", &single_table},
                                    {"distinct", &distinct_table}}) {
    if (wanted.empty() || std::ranges::count(wanted, name) != 0) print();
  }
}
