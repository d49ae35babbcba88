#include "shared_filter.hpp"

#include <pthread.h>

#include <optional>
#include <utility>

#include "gil.hpp"

namespace maybeset::python {
namespace {

/// Held for reading around every filter's own lock, and for writing across a fork.
fair_mutex fork_gate;

class held {
 public:
  held(fair_mutex& mutex, intent mode) : mutex_(mutex), mode_(mode) { mutex.lock(mode); }
  held(fair_mutex& mutex, intent mode, std::adopt_lock_t) : mutex_(mutex), mode_(mode) {}
  held(const held&) = delete;
  held& operator=(const held&) = delete;
  ~held() { mutex_.unlock(mode_); }

 private:
  fair_mutex& mutex_;
  intent mode_;
};

class counted {
 public:
  explicit counted(unsigned& count) : count_(++count) {}
  counted(const counted&) = delete;
  counted& operator=(const counted&) = delete;
  ~counted() { --count_; }

 private:
  unsigned& count_;
};

}  // namespace

void fair_mutex::lock(intent mode) {
  const std::lock_guard first_in_line(turnstile_);
  mode == intent::read ? mutex_.lock_shared() : mutex_.lock();
}

bool fair_mutex::try_lock(intent mode) {
  return mode == intent::read ? mutex_.try_lock_shared() : mutex_.try_lock();
}

void fair_mutex::unlock(intent mode) {
  mode == intent::read ? mutex_.unlock_shared() : mutex_.unlock();
}

shared_filter::shared_filter(std::unique_ptr<any_filter> filter)
    : filter_(std::move(filter)),
      native_(dynamic_cast<core::native_filter*>(filter_.get())),
      growing_(dynamic_cast<core::growing*>(filter_.get())) {}

bool shared_filter::is_counting() const {
  return native_ != nullptr && native_->header().type == core::filter_type::counting;
}

void shared_filter::without_gil(intent mode, const std::function<void(any_filter&)>& work) {
  without_gil(mode, *this, [&](any_filter& filter, const any_filter&) { work(filter); });
}

void shared_filter::without_gil(intent mode, shared_filter& other,
                                const std::function<void(any_filter&, const any_filter&)>& work) {
  const counted this_call(calls_without_gil_);
  const counted other_call(other.calls_without_gil_);
  const gil_release released;
  const held gate(fork_gate, intent::read);
  // In order of address, so that `a |= b` and `b |= a` do not wait for each other.
  std::optional<held> other_lock;
  if (std::less()(&other, this)) other_lock.emplace(other.mutex_, intent::read);
  const held lock(mutex_, mode);
  if (std::less()(this, &other)) other_lock.emplace(other.mutex_, intent::read);
  work(*filter_, *other.filter_);
}

void shared_filter::with_lock(intent mode, const std::function<void(any_filter&)>& work) {
  if (mutex_.try_lock(mode)) {
    const held lock(mutex_, mode, std::adopt_lock);
    work(*filter_);
  } else {
    without_gil(mode, work);
  }
}

void guard_forks() {
  // The child starts afresh: threads that were waiting at the gate do not exist there.
  pthread_atfork([] { fork_gate.lock(intent::write); }, [] { fork_gate.unlock(intent::write); },
                 [] { std::construct_at(&fork_gate); });
}

}  // namespace maybeset::python
