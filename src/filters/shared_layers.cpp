#include "filters/shared_layers.hpp"

#include <algorithm>
#include <bit>
#include <thread>

#include "layout/growth.hpp"
#include "maybeset/options.hpp"

namespace maybeset::core {
namespace {

constexpr std::size_t key_lock_count = 1024;
constexpr std::size_t prefetch_distance = 16;

std::size_t seat_count() {
  static const std::size_t count = std::bit_ceil(2 * std::max(threads::all().count, 4U));
  return count;
}

// Relaxed order is enough: bits are only ever set, so whoever learns that an insert has returned
// cannot read an older word than the inserting thread did.
template <unsigned block_words>
bool find_in_block(std::uint64_t* block, std::uint64_t pattern) {
  std::uint64_t missing = 0;
#pragma GCC unroll 8
  for (unsigned word = 0; word < block_words; ++word) {
    missing |=
        bit_in_word(pattern, word) & ~std::atomic_ref(block[word]).load(std::memory_order_relaxed);
  }
  return missing == 0;
}

bool find_atomically(const layer& bits, key_hash key) {
  std::uint64_t* const words = bits.memory().unchecked_words();
  const bool whole_lines = bits.shape().block_words == line_words;
  return for_each_block(bits.shape(), key, [=](std::uint64_t first, std::uint64_t pattern) {
    return whole_lines ? find_in_block<line_words>(words + first, pattern)
                       : find_in_block<half_line_words>(words + first, pattern);
  });
}

void insert_atomically(const layer& bits, key_hash key) {
  std::uint64_t* const words = bits.memory().unchecked_words();
  const layer_shape shape = bits.shape();  // A copy, which need not be read again after each write.
  for_each_bit(shape, key, [words](std::uint64_t word, std::uint64_t bit) {
    std::atomic_ref(words[word]).fetch_or(bit, std::memory_order_relaxed);
    return true;
  });
}

bool any_contains(std::span<const layer> layers, key_hash key) {
  return std::ranges::any_of(layers, [key](const layer& one) { return find_atomically(one, key); });
}

/// Takes the line from other cores at once; after a plain prefetch, a write would still wait for
/// them.
void prefetch_to_write(const void* address) {
#ifdef __x86_64__
  asm volatile("prefetchw (%0)" : : "r"(address));  // Compilers emit it only with an -m flag.
#else
  __builtin_prefetch(address, 1);
#endif
}

template <bool to_write>
void prefetch(const layer& bits, key_hash key) {
  for_each_block(bits.shape(), key, [&](std::uint64_t first, std::uint64_t) {
    const std::uint64_t* const block = bits.memory().unchecked_words() + first;
    to_write ? prefetch_to_write(block) : __builtin_prefetch(block);
    asm volatile("");  // Or g++ drops the call, as one without effect.
    return true;
  });
}

}  // namespace

/// Holds every seat. Its maker holds pause_mutex_.
class shared_layers::pause {
 public:
  explicit pause(const shared_layers& owner) : owner_(owner) {
    owner_.pausing_.store(true, std::memory_order_relaxed);
    for (seat& each : owner_.seats_) each.lock.lock();
  }
  pause(const pause&) = delete;
  pause& operator=(const pause&) = delete;
  ~pause() {
    for (seat& each : owner_.seats_) each.lock.unlock();
    owner_.pausing_.store(false, std::memory_order_relaxed);
  }

 private:
  const shared_layers& owner_;
};

shared_layers::shared_layers(const filter_header& header, std::vector<layer> layers)
    : layers_(std::move(layers)),
      published_(layers_.size()),
      seats_(seat_count()),
      key_locks_(key_lock_count),
      header_(header) {
  layers_.reserve(max_layers);
  if (layers_.empty()) add_layer();
}

bool shared_layers::may_contain(key_hash key) const { return any_contains(layers(), key); }

void shared_layers::may_contain(const hash_span& keys, bool* answers) const {
  std::fill_n(answers, keys.size, false);
  for (const layer& one : layers()) {
    for (std::size_t i = 0; i < keys.size; ++i) {
      if (i + prefetch_distance < keys.size) prefetch<false>(one, keys[i + prefetch_distance]);
      answers[i] |= find_atomically(one, keys[i]);
    }
  }
}

spin_lock& shared_layers::lock_of(key_hash key) {
  return key_locks_[scale(key.low, key_lock_count)];
}

shared_layers::seat& shared_layers::take_seat() {
  thread_local std::size_t favourite = 0;
  for (std::size_t tries = 1;; ++tries, ++favourite) {
    // Without this, busy writers would take their seats back before the pausing thread could.
    if (pausing_.load(std::memory_order_relaxed)) const std::scoped_lock wait(pause_mutex_);
    seat& candidate = seats_[favourite & (seats_.size() - 1)];
    if (candidate.lock.try_lock()) return candidate;
    if (tries >= seats_.size()) std::this_thread::yield();
  }
}

/// Returns how many of the keys there was room for. Keys that are present need none.
std::size_t shared_layers::insert_seated(seat& own, const hash_span& keys, bool* is_new) {
  const std::scoped_lock seated(std::adopt_lock, own.lock);
  const std::span<const layer> all = layers();
  for (std::size_t i = 0; i < keys.size; ++i) {
    if (i + prefetch_distance < keys.size) {
      const key_hash coming = keys[i + prefetch_distance];
      for (const layer& full : all.first(all.size() - 1)) prefetch<false>(full, coming);
      prefetch<true>(all.back(), coming);
      if (is_new != nullptr) prefetch_to_write(&lock_of(coming));
    }
    const key_hash key = keys[i];
    bool absent = !any_contains(all, key);
    if (absent) {
      if (own.room == 0) return i;
      --own.room;
      std::unique_lock<spin_lock> turn;
      if (is_new != nullptr) {
        turn = std::unique_lock(lock_of(key));
        absent = !find_atomically(all.back(), key);
      }
      insert_atomically(all.back(), key);
    }
    if (is_new != nullptr) is_new[i] = absent;
  }
  return keys.size;
}

void shared_layers::insert(const hash_span& keys, bool* is_new) {
  if (keys.size == 0) return;
  // So that a single key waits for its lines and its lock at the same time.
  prefetch<false>(layers().back(), keys[0]);
  if (is_new != nullptr) prefetch_to_write(&lock_of(keys[0]));
  for (std::size_t done = 0; done < keys.size;) {
    seat& own = take_seat();
    done += insert_seated(own, keys.slice(done, keys.size - done),
                          is_new != nullptr ? is_new + done : nullptr);
    if (done < keys.size) hand_room_to(own);
  }
}

void shared_layers::hand_room_to(seat& own) {
  const std::scoped_lock only_one(pause_mutex_);
  if (room_ == 0) make_room();
  // A small share, so that little lies idle at the seats of threads that have stopped.
  const std::uint64_t share = room_ / (2 * seats_.size()) + 1;
  room_ -= share;
  const std::scoped_lock seated(own.lock);
  own.room += share;
}

void shared_layers::forget_room() {
  room_ = 0;
  for (seat& each : seats_) each.room = 0;
}

void shared_layers::make_room() {
  const pause paused(*this);
  forget_room();
  const layer& last = layers_.back();
  const layer_plan plan = plan_layer(header_.capacity, header_.error_rate, layers_.size() - 1);
  room_ = room_left(last.shape(), last.usage().error_rate, plan.error_rate);
  if (room_ == 0) add_layer();
}

void shared_layers::add_layer() {
  const std::size_t index = layers_.size();
  layers_.emplace_back(
      shape_of_layer(header_.capacity, header_.error_rate, header_.hasher.wide(), index));
  room_ =
      std::max<std::uint64_t>(plan_layer(header_.capacity, header_.error_rate, index).capacity, 1);
  published_.store(layers_.size(), std::memory_order_release);
}

void shared_layers::while_paused(const std::function<void()>& work) const {
  const std::scoped_lock only_one(pause_mutex_);
  const pause paused(*this);
  work();
}

}  // namespace maybeset::core
