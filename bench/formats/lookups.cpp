// Usage: FORMAT text|integer MEMBERS FOLDER
//
// Writes FOLDER/filter and three files of keys, of which none, half and all are members, and prints
// "hits nanoseconds-a-key" for each. The formats boost-xxh64 and boost-own time Boost.Bloom's
// 8 x 32 layout at the size of the Parquet filter, with Parquet's hash and with Boost's.

#include <xxhash.h>

#include <algorithm>
#include <boost/bloom.hpp>
#include <chrono>
#include <fstream>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "maybeset/foreign_shapes.hpp"
#include "maybeset/open.hpp"

namespace {

constexpr std::size_t probe_count = 500'000;

std::int64_t integer_key(std::uint64_t index) {
  index = (index ^ (index >> 30)) * 0xbf58476d1ce4e5b9;
  return static_cast<std::int64_t>((index ^ (index >> 27)) * 0x94d049bb133111eb);
}

/// Keys of one type, side by side in memory. Text is 14 to 36 bytes long.
template <class Key>
class key_list {
 public:
  explicit key_list(const std::vector<std::uint64_t>& indexes) {
    if constexpr (std::integral<Key>) {
      for (const std::uint64_t index : indexes) keys_.push_back(integer_key(index));
    } else {
      text_.reserve(40 * indexes.size());
      for (const std::uint64_t index : indexes) {
        const auto random = static_cast<std::uint64_t>(integer_key(index));
        const std::size_t start = text_.size();
        text_.append(std::to_string(random), 0, random % 16);
        text_.append(".").append(std::to_string(index)).append("@example.org");
        keys_.push_back(std::string_view(text_).substr(start));
      }
    }
  }
  std::span<const Key> keys() const { return keys_; }

 private:
  std::string text_;
  std::vector<Key> keys_;
};

template <class Call>
double nanoseconds_a_key(Call call) {
  std::chrono::duration<double, std::nano> best = std::chrono::hours(1);
  for (int round = 0; round < 9; ++round) {
    const auto start = std::chrono::steady_clock::now();
    call();
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count() / probe_count;
}

/// `time(keys, answers)` fills the answers and returns the time that it takes.
template <class Key, class Time>
void time_each_mix(std::uint64_t members, const std::string& folder, Time time) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc*): every run asks the same keys.
  const auto answers = std::make_unique<bool[]>(probe_count);
  for (const unsigned percent : {0, 50, 100}) {
    std::vector<std::uint64_t> indexes(probe_count);
    for (std::size_t i = 0; i < probe_count; ++i) {
      indexes[i] =
          random() % 100 < percent ? random() % members : members + random() % (9 * members);
    }
    const key_list<Key> probes(indexes);
    const double nanoseconds = time(probes.keys(), std::span(answers.get(), probe_count));
    std::cout << std::count(answers.get(), answers.get() + probe_count, true) << ' ' << nanoseconds
              << '\n';
    std::ofstream file(folder + "/" + std::to_string(percent));
    for (const Key key : probes.keys()) file << key << '\n';
  }
}

struct xxh64 {
  using is_avalanching = std::true_type;
  std::size_t operator()(std::int64_t key) const { return XXH64(&key, sizeof key, 0); }
  std::size_t operator()(std::string_view key) const { return XXH64(key.data(), key.size(), 0); }
};

template <class Key, class Hash>
void time_boost(std::span<const Key> members, std::uint64_t bytes, const std::string& folder) {
  boost::bloom::filter<Key, 1, boost::bloom::fast_multiblock32<8>, 0, Hash> filter(8 * bytes);
  filter.insert(members.begin(), members.end());
  time_each_mix<Key>(members.size(), folder, [&](auto keys, std::span<bool> answers) {
    const double singly = nanoseconds_a_key([&] {
      std::ranges::transform(keys, answers.data(),
                             [&](Key key) { return filter.may_contain(key); });
    });
    const double in_bulk = nanoseconds_a_key([&] {
      filter.may_contain(keys.begin(), keys.end(),
                         [out = answers.data()](Key, bool answer) mutable { *out++ = answer; });
    });
    return std::min(singly, in_bulk);
  });
}

std::unique_ptr<maybeset::any_filter> filter_for(const std::string& format, std::uint64_t count,
                                                 const std::string& key_type) {
  if (format != "spark-v2") return maybeset::make_filter(format, count, 0.01, key_type);
  return make_filter(maybeset::spark_shape{count * 96 / 640, 7, 2}, key_type);  // 9.6 bits a key.
}

template <class Key>
void run(const std::string& format, const std::string& key_type, std::uint64_t count,
         const std::string& folder) {
  std::vector<std::uint64_t> indexes(count);
  for (std::uint64_t i = 0; i < count; ++i) indexes[i] = i;
  const key_list<Key> members(indexes);
  const bool is_boost = format.starts_with("boost");
  const auto filter = filter_for(is_boost ? "parquet" : format, count, key_type);
  if (is_boost) {
    const auto time =
        format == "boost-own" ? time_boost<Key, boost::hash<Key>> : time_boost<Key, xxh64>;
    return time(members.keys(), filter->info().size_in_bytes, folder);
  }
  filter->insert(members.keys(), {});
  filter->save(folder + "/filter");
  time_each_mix<Key>(count, folder, [&](auto keys, std::span<bool> answers) {
    return nanoseconds_a_key([&] { filter->may_contain(keys, answers, {}); });
  });
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> args(argv + 1, argv + argc);
  const auto time = args.at(1) == "text" ? run<std::string_view> : run<std::int64_t>;
  time(args.at(0), args.at(1), std::stoull(args.at(2)), args.at(3));
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
