#include "base/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

namespace maybeset {

threads threads::all() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return {static_cast<unsigned>(CPU_COUNT(&allowed))};
  }
#endif
  return {std::max(1U, std::thread::hardware_concurrency())};
}

namespace core {

unsigned useful_threads(threads limit, std::size_t keys) {
  // Starting a thread takes as long as about 50,000 integer keys.
  constexpr std::size_t keys_per_thread = 1 << 17;
  if (limit.count <= 1 || keys < 2 * keys_per_thread) return 1;
  return static_cast<unsigned>(
      std::min<std::size_t>({limit.count, keys / keys_per_thread, threads::all().count}));
}

void run_in_parallel(unsigned count, const std::function<void(unsigned)>& work) {
  // Each future waits for its thread when destroyed. If no thread can be had, get() does the work.
  std::vector<std::future<void>> others;
  for (unsigned i = 1; i < count; ++i) {
    others.push_back(std::async(std::launch::async | std::launch::deferred, std::cref(work), i));
  }
  work(0);
  for (std::future<void>& other : others) other.get();
}

void split_in_parallel(unsigned count, std::size_t size,
                       const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t share = (size + count - 1) / count;
  run_in_parallel(count, [&](unsigned i) {
    const std::size_t first = std::min(size, i * share);
    work(first, std::min(share, size - first));
  });
}

}  // namespace core
}  // namespace maybeset
