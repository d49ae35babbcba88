#include "input/scan.hpp"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

namespace maybeset::cli {
namespace {

/// Lets numbered blocks through one at a time, in order.
class turnstile {
 public:
  void wait_for(std::uint64_t number) {
    // Most waits are shorter than falling asleep and waking up.
    constexpr int spins = 500;
    for (int i = 0; i < spins; ++i) {
      if (turn_ == number) return;
      std::this_thread::yield();
    }
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return turn_ == number; });
  }

  void advance() {
    {
      const std::lock_guard lock(mutex_);
      ++turn_;
    }
    changed_.notify_all();
  }

 private:
  std::atomic<std::uint64_t> turn_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

/// Each thread takes a block from reading to its last step, so the block stays in one core's cache.
class scanner {
 public:
  scanner(record_reader& reader, unsigned threads, const scan_steps& steps)
      : reader_(reader), steps_(steps), workers_(threads), lines_(reader.lines_before()) {}

  void run() {
    work(0);
    for (std::thread& helper : helpers_) helper.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct alignas(64) worker {
    std::vector<char> buffer;
    record_batch batch;
  };
  struct abandoned {};

  template <class Step>
  static std::exception_ptr attempt(Step step) {
    try {
      step();
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  void work(unsigned index) {
    record_batch& batch = workers_[index].batch;
    batch.worker = index;
    batch.terminator = reader_.format().terminator();
    for (bool more = true; more;) {
      const std::uint64_t number = next_number_++;
      reading_.wait_for(number);
      std::exception_ptr fault = attempt([&] { read(number, workers_[index]); });
      more = !fault && !batch.text.empty();
      exhausted_ = !more;
      reading_.advance();

      if (more && number == 1) start_helpers();  // Small inputs never pay for threads.
      if (more) fault = attempt([&] { parse(batch); });

      finishing_.wait_for(number);
      if (more && !fault && !failed_) fault = attempt([&] { finish(batch); });
      if (fault && !failed_) record(fault, batch);
      finishing_.advance();
    }
  }

  void read(std::uint64_t number, worker& self) {
    self.batch.reset({});
    if (exhausted_ || failed_) return;
    // If an earlier block ends the scan, nobody may be left waiting on an idle pipe.
    self.batch.reset(reader_.next(self.buffer, [&] {
      finishing_.wait_for(number);
      if (failed_) throw abandoned{};
    }));
    self.batch.follows_backslash = after_backslash_;
    after_backslash_ = self.batch.is_after_backslash(self.batch.text.size());
  }

  void parse(record_batch& batch) const {
    if (steps_.before_parsing) steps_.before_parsing(batch);
    reader_.format().parse(batch);
    if (steps_.in_parallel) steps_.in_parallel(batch);
  }

  void finish(record_batch& batch) {
    if (steps_.in_order) steps_.in_order(batch);
    lines_ += batch.lines;
  }

  void record(const std::exception_ptr& fault, const record_batch& batch) {
    failure_ = attempt([&] {
      try {
        std::rethrow_exception(fault);
      } catch (const bad_record& bad) {
        const auto text = batch.text.empty() ? std::string_view(bad.where, bad.where) : batch.text;
        throw at_its_line(bad, text, batch.terminator, lines_);
      }
    });
    failed_ = true;
  }

  void start_helpers() {
    // If the system allows fewer threads, those do the work.
    attempt([&] {
      for (unsigned i = 1; i < workers_.size(); ++i) helpers_.emplace_back([this, i] { work(i); });
    });
  }

  record_reader& reader_;
  const scan_steps& steps_;
  std::vector<worker> workers_;
  std::vector<std::thread> helpers_;
  std::atomic<std::uint64_t> next_number_ = 0;
  std::atomic<bool> failed_ = false;

  turnstile reading_;
  bool exhausted_ = false;
  bool after_backslash_ = false;

  turnstile finishing_;
  std::uint64_t lines_;
  std::exception_ptr failure_;
};

}  // namespace

void scan(record_reader& reader, unsigned threads, const scan_steps& steps) {
  scanner(reader, threads, steps).run();
}

}  // namespace maybeset::cli
