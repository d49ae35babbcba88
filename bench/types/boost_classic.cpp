#include <boost/bloom.hpp>
#include <cstdint>
#include <string_view>

#include "contest.hpp"

namespace maybeset::bench {
namespace {

template <std::size_t Hashes, class Key>
timing time_with(const workload<Key>& work, double rate) {
  const std::size_t count = work.members.size();
  boost::bloom::filter<Key, Hashes> filter(count, rate);
  const auto clear = [&] { filter.clear(); };
  const auto insert_singly = [&] {
    for (const Key& key : work.members) filter.insert(key);
  };
  const auto insert_in_bulk = [&] { filter.insert(work.members.begin(), work.members.end()); };
  const auto ask_singly = [&] {
    bool* out = work.storage.get();
    for (const Key& key : work.questions) *out++ = filter.may_contain(key);
  };
  const auto ask_in_bulk = [&] {
    filter.may_contain(
        work.questions.begin(), work.questions.end(),
        [out = work.storage.get()](const Key&, bool found) mutable { *out++ = found; });
  };
  const auto nothing = [] {};
  return {std::min(best_time(count, clear, insert_singly), best_time(count, clear, insert_in_bulk)),
          std::min(best_time(count, nothing, ask_singly), best_time(count, nothing, ask_in_bulk)),
          static_cast<double>(filter.capacity()) / static_cast<double>(count)};
}

}  // namespace

template <class Key>
timing time_boost_classic(const workload<Key>& work, double rate) {
  return rate == 1e-2 ? time_with<7>(work, rate) : time_with<20>(work, rate);
}

template timing time_boost_classic(const workload<std::uint64_t>&, double);
template timing time_boost_classic(const workload<std::string_view>&, double);

}  // namespace maybeset::bench
