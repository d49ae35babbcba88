#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <type_traits>

#include "maybeset/any_filter.hpp"
#include "maybeset/core/growing.hpp"
#include "maybeset/core/native_filter.hpp"

namespace maybeset::python {

enum class intent { read, write };

/// A reader-writer lock at which a stream of readers cannot starve a writer.
class fair_mutex {
 public:
  void lock(intent mode);
  bool try_lock(intent mode);
  void unlock(intent mode);

 private:
  std::mutex turnstile_;
  std::shared_mutex mutex_;
};

/// A filter that Python threads may share, and that a fork copies whole.
///
/// Every call starts and ends with the GIL held, and while no call has let go of the GIL, it is all
/// the locking needed. `work` must not touch Python: then nothing that holds a lock waits for the
/// GIL, and neither threads nor signal handlers can deadlock.
class shared_filter {
 public:
  explicit shared_filter(std::unique_ptr<any_filter> filter);

  /// Runs long work while other Python threads run.
  void without_gil(intent mode, const std::function<void(any_filter&)>& work);
  /// The same for work that also reads `other`, which may be this filter.
  void without_gil(intent mode, shared_filter& other,
                   const std::function<void(any_filter&, const any_filter&)>& work);

  /// Runs short work, and keeps the GIL unless it must wait.
  void with_lock(intent mode, const std::function<void(any_filter&)>& work);
  /// The same for work with a result. It leaves out the lock where the GIL is enough.
  template <class Work>
  [[gnu::always_inline]] auto briefly(intent mode, Work work) {
    if (calls_without_gil_ == 0) [[likely]] {
      return work(*filter_);
    }
    return briefly_with_lock(mode, work);
  }

  /// The filter that `work` is given, if it has our own format; otherwise null.
  core::native_filter* native() const { return native_; }
  bool is_counting() const;
  bool is_foreign() const { return native_ == nullptr; }
  /// The filter, if it has the default type and the GIL is all the locking that it needs now.
  core::growing* growing_if_idle() const { return calls_without_gil_ == 0 ? growing_ : nullptr; }

 private:
  template <class Work>
  [[gnu::noinline]] auto briefly_with_lock(intent mode, Work work) {
    std::invoke_result_t<Work, any_filter&> result{};
    with_lock(mode, [&](any_filter& filter) { result = work(filter); });
    return result;
  }

  std::unique_ptr<any_filter> filter_;
  core::native_filter* native_;
  core::growing* growing_;
  unsigned calls_without_gil_ = 0;  // Guarded by the GIL.
  fair_mutex mutex_;
};

/// Makes fork wait until no thread is inside a filter. Call it once.
void guard_forks();

}  // namespace maybeset::python
