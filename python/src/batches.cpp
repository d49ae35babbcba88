#include "batches.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "errors.hpp"
#include "gil.hpp"
#include "keys/held_slices.hpp"
#include "keys/slices.hpp"
#include "maybeset/core/counting.hpp"

namespace nb = nanobind;

namespace maybeset::python {
namespace {

/// Fewer keys take microseconds, while getting the GIL back from a busy thread takes 5 ms.
constexpr std::size_t large_batch = std::size_t{1} << 14;

void run(shared_filter& filter, intent mode, const key_batch& keys,
         const std::function<void(any_filter&)>& work) {
  // An empty batch has no true kind, so it must neither set the filter's nor be refused.
  if (keys.size() == 0) return;
  if (keys.size() >= large_batch) return filter.without_gil(mode, work);
  filter.with_lock(mode, work);
}

threads threads_for(const key_batch& keys, unsigned limit) {
  if (keys.size() < large_batch) return {};
  return limit == 0 ? threads::all() : threads{limit};
}

/// Runs `add`. If the filter is full, the error also says how many keys stay added.
template <class Added, class Add>
void saying_how_many(const shared_filter& filter, Added added, Add add) {
  try {
    add();
  } catch (const error& failure) {
    if (failure.code() != error_code::full) throw;
    throw error(error_code::full, refusal_by(filter, failure) + "; the first " +
                                      std::to_string(added()) + " keys of this batch stay added");
  }
}

/// A filter that fills up takes keys in order, and the one that it refuses is absent.
std::size_t keys_before_refusal(const any_filter& filter, const key_batch& keys) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    bool found = false;
    filter.may_contain(keys.slice(i, 1), {&found, 1}, {});
    if (!found) return i;
  }
  return keys.size();
}

/// For a filter that can fill up, and that takes back just the one call that it refuses.
template <class Add>
std::size_t in_one_call(const shared_filter& filter, nb::handle keys, Add add) {
  const std::vector<key_slice> slices = read_whole(keys);
  const key_slice all = slices.size() == 1 ? slices[0] : joined(slices);
  saying_how_many(
      filter, [] { return 0; }, [&] { add(all); });
  return all.rows();
}

/// Moves the keys' answers, which lie at the front, to their rows.
void spread(std::span<bool> rows, std::span<const std::size_t> nulls, bool for_null) {
  std::size_t end = rows.size();
  for (std::size_t left = nulls.size(); left > 0; --left) {
    const std::size_t null = nulls[left - 1];
    std::memmove(rows.data() + null + 1, rows.data() + null + 1 - left, end - null - 1);
    end = null;
  }
  for (const std::size_t null : nulls) rows[null] = for_null;
}

/// Asks one slice after another, and appends their answers.
struct questioner {
  shared_filter& filter;
  intent mode;
  bool for_null;
  nb::bytearray& answers;
  std::function<void(any_filter&, const key_batch&, std::span<bool>)> ask;

  /// Whether an `ask` that fails leaves the keys added for which it answered true.
  bool may_stop_midway = false;

  void operator()(const key_slice& slice) const {
    const std::size_t first = answers.size();
    answers.resize(first + slice.rows());
    const std::span rows(static_cast<bool*>(answers.data()) + first, slice.rows());
    const std::span asked = rows.first(slice.keys.size());
    if (may_stop_midway) std::ranges::fill(asked, false);
    try {
      run(filter, mode, slice.keys, [&](any_filter& target) { ask(target, slice.keys, asked); });
    } catch (const std::exception&) {
      answers.resize(first + (may_stop_midway ? spread_to_last_true(rows, slice) : 0));
      throw;
    }
    spread(rows, slice.nulls, for_null);
  }

  /// Returns how many rows that is.
  std::size_t spread_to_last_true(std::span<bool> rows, const key_slice& slice) const {
    std::size_t count = slice.keys.size();
    while (count != 0 && !rows[count - 1]) --count;
    std::size_t nulls = 0;
    for (; nulls < slice.nulls.size() && slice.nulls[nulls] < count; ++nulls) ++count;
    spread(rows.first(count), slice.nulls.first(nulls), for_null);
    return count;
  }

  /// Starts only once every row is known to be sound.
  void all_or_none(nb::handle keys) const {
    if (has_only_sound_objects(keys)) {
      for_each_slice(keys, std::cref(*this));
      return;
    }
    interpreter_turns turns;
    for (const key_slice& slice : read_whole(keys)) {
      (*this)(slice);
      turns.offer();
    }
  }
};

}  // namespace

std::size_t insert_all(shared_filter& filter, nb::handle keys, unsigned thread_limit) {
  if (filter.is_counting()) {
    // Every insert counts, so a retry after a partial one would count some keys twice.
    return in_one_call(filter, keys, [&](const key_slice& all) {
      run(filter, intent::write, all.keys,
          [&](any_filter& target) { target.insert(all.keys, {}); });
    });
  }
  std::size_t added = 0;
  return for_each_slice(keys, [&](const key_slice& slice) {
    run(filter, intent::write, slice.keys, [&](any_filter& target) {
      saying_how_many(
          filter, [&] { return added + keys_before_refusal(target, slice.keys); },
          [&] { target.insert(slice.keys, threads_for(slice.keys, thread_limit)); });
    });
    added += slice.keys.size();
  });
}

std::size_t count_all(distinct_counter& counter, nb::handle keys, unsigned thread_limit) {
  return for_each_slice(keys, [&](const key_slice& slice) {
    if (slice.keys.size() == 0) return;
    const gil_release released;
    counter.add(slice.keys, threads_for(slice.keys, thread_limit));
  });
}

void find_all(shared_filter& filter, nb::handle keys, unsigned thread_limit,
              nb::bytearray answers) {
  const questioner find{filter, intent::read, false, answers,
                        [&](any_filter& target, const key_batch& batch, std::span<bool> found) {
                          target.may_contain(batch, found, threads_for(batch, thread_limit));
                        }};
  for_each_slice(keys, std::cref(find));
}

void try_insert_all(shared_filter& filter, nb::handle keys, nb::bytearray answers) {
  questioner add{filter, intent::write, true, answers, &any_filter::try_insert};
  if (!filter.is_foreign() && !filter.is_counting()) {
    add.may_stop_midway = true;  // If there is no memory to grow.
    return add.all_or_none(keys);
  }
  in_one_call(filter, keys, add);
}

void erase_all(shared_filter& filter, nb::handle keys, nb::bytearray answers) {
  const questioner erase{filter, intent::write, false, answers,
                         [](any_filter& target, const key_batch& batch, std::span<bool> erased) {
                           dynamic_cast<core::counting&>(target).erase(batch, erased);
                         }};
  erase.all_or_none(keys);
}

}  // namespace maybeset::python
