#include "batches.hpp"

#include <algorithm>
#include <cstring>

#include "gil.hpp"
#include "keys/slices.hpp"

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

/// Moves the keys' answers, which lie at the front, to their rows.
void spread(std::span<bool> rows, std::span<const std::uint32_t> nulls) {
  std::size_t end = rows.size();
  for (std::size_t left = nulls.size(); left > 0; --left) {
    const std::size_t null = nulls[left - 1];
    std::memmove(rows.data() + null + 1, rows.data() + null + 1 - left, end - null - 1);
    end = null;
  }
  for (const std::uint32_t null : nulls) rows[null] = false;
}

}  // namespace

threads threads_for(const key_batch& keys, unsigned limit) {
  if (keys.size() < large_batch) return {};
  return limit == 0 ? threads::all() : threads{limit};
}

std::size_t insert_all(shared_filter& filter, nb::handle keys, unsigned thread_limit) {
  return for_each_slice(keys, [&](const key_slice& slice) {
    run(filter, intent::write, slice.keys, [&](any_filter& target) {
      target.insert(slice.keys, threads_for(slice.keys, thread_limit));
    });
  });
}

std::size_t count_all(distinct_counter& counter, nb::handle keys, unsigned thread_limit) {
  return for_each_slice(keys, [&](const key_slice& slice) {
    if (slice.keys.size() == 0) return;
    const gil_release released;
    counter.add(slice.keys, threads_for(slice.keys, thread_limit));
  });
}

nb::bytearray answer_all(
    shared_filter& filter, intent mode, nb::handle keys,
    const std::function<void(any_filter&, const key_batch&, std::span<bool>)>& ask) {
  nb::bytearray answers("", 0);
  for_each_slice(keys, [&](const key_slice& slice) {
    const std::size_t first = answers.size();
    answers.resize(first + slice.rows());
    const std::span rows(static_cast<bool*>(answers.data()) + first, slice.rows());
    run(filter, mode, slice.keys,
        [&](any_filter& target) { ask(target, slice.keys, rows.first(slice.keys.size())); });
    spread(rows, slice.nulls);
  });
  return answers;
}

}  // namespace maybeset::python
