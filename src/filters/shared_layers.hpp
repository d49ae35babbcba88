#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "base/spin_lock.hpp"
#include "maybeset/core/layer.hpp"

namespace maybeset::core {

/// The layers of a `filter`, for many threads at once.
///
/// Bits are read and set atomically and layers never move, so lookups need no lock. A writer takes
/// a seat, normally its own, and spends the room that was handed to that seat, so writers share no
/// counter. When all room is spent, one thread takes every seat, which pauses the writers, and
/// measures the last layer, to hand out more room or add a layer.
class shared_layers {
 public:
  /// With no layers, it starts empty.
  shared_layers(const filter_header& header, std::vector<layer> layers);

  /// Their shapes may be read at any time, their bits only while_paused.
  std::span<const layer> layers() const {
    return {layers_.data(), published_.load(std::memory_order_acquire)};
  }
  void while_paused(const std::function<void()>& work) const;

  bool may_contain(key_hash key) const;
  void may_contain(const hash_span& keys, bool* answers) const;
  /// With `is_new`, at most one caller is told that a key is new.
  void insert(const hash_span& keys, bool* is_new);
  /// After bits were set in another way. It needs the layers to itself.
  void forget_room();

 private:
  class pause;
  struct seat {
    spin_lock lock;
    std::uint64_t room = 0;
  };

  spin_lock& lock_of(key_hash key);
  seat& take_seat();
  std::size_t insert_seated(seat& own, const hash_span& keys, bool* is_new);
  void hand_room_to(seat& own);
  void make_room();
  void add_layer();

  // Read by every call, and seldom written.
  std::vector<layer> layers_;
  std::atomic<std::size_t> published_ = 0;
  mutable std::atomic<bool> pausing_ = false;
  mutable std::vector<seat> seats_;
  std::vector<spin_lock> key_locks_;
  filter_header header_;

  alignas(64) mutable std::mutex pause_mutex_;  // Also guards room_ and the adding of layers.
  std::uint64_t room_ = 0;                      // Not yet handed to a seat.
};

}  // namespace maybeset::core
