#include "maybeset/core/layer_stack.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "filters/bulk.hpp"
#include "filters/hashed_chunks.hpp"
#include "filters/selection.hpp"
#include "layout/growth.hpp"

namespace maybeset::core {
namespace {

/// Measuring reads every block, so blind room must be ample enough to pay for that: duplicates
/// spend it without filling anything.
bool is_ample(std::uint64_t room, const layer_shape& shape) {
  return room >= std::max<std::uint64_t>(4 * shape.blocks * shape.sections, 8192);
}

}  // namespace

layer_stack::layer_stack(std::uint64_t capacity, double error_rate, bool wide,
                         unsigned most_sections)
    : first_(shape_of_layer(capacity, error_rate, wide, 0, most_sections)),
      blind_room_(capacity),
      first_capacity_(capacity),
      error_rate_(error_rate),
      wide_(wide) {}

layer_stack::layer_stack(std::uint64_t capacity, double error_rate, bool wide,
                         std::vector<layer> layers)
    : first_(std::move(layers.front())),
      later_(std::make_move_iterator(layers.begin() + 1), std::make_move_iterator(layers.end())),
      first_capacity_(capacity),
      error_rate_(error_rate),
      wide_(wide) {
  require_stored(error_rate != 0 && size() <= max_layers,
                 "its header is not that of a filter that grows");
  for (std::size_t i = 0; i < size(); ++i) {
    // Otherwise a small file could make the next layer huge.
    require_stored(
        plan_layer(capacity, error_rate, i).capacity <= 8 * (*this)[i].shape().size_in_bytes(),
        "its layers are too small for its capacity");
  }
}

std::uint64_t layer_stack::capacity() const {
  return planned_capacity(first_capacity_, error_rate_, size());
}

std::uint64_t layer_stack::size_in_bytes() const {
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < size(); ++i) bytes += (*this)[i].shape().size_in_bytes();
  return bytes;
}

std::uint64_t layer_stack::size_after(std::uint64_t keys) const {
  std::uint64_t bytes = size_in_bytes();
  std::uint64_t room = blind_room_ + checked_room_;
  if (room < keys) room = std::max(room, measured_room());
  for (std::size_t i = size(); room < keys; ++i) {
    bytes += shape_of_layer(first_capacity_, error_rate_, wide_, i).size_in_bytes();
    room += plan_layer(first_capacity_, error_rate_, i).capacity;
  }
  return bytes;
}

layer_usage layer_stack::usage() const {
  layer_usage total;
  for (std::size_t i = 0; i < size(); ++i) {
    const layer_usage usage = (*this)[i].usage();
    total.set_bits += usage.set_bits;
    // Keys that passed an older layer by chance never reached this one.
    total.estimated_count +=
        usage.estimated_count / (1 - std::min(total.error_rate, max_error_rate));
    total.error_rate += usage.error_rate * (1 - total.error_rate);
  }
  return total;
}

bool layer_stack::later_may_contain(key_hash key) const {
  // The newest layer holds most of the keys.
  return std::any_of(later_.rbegin(), later_.rend(),
                     [key](const layer& one) { return one.may_contain(key); });
}

void layer_stack::may_contain(const hash_span& keys, bool* answers) const {
  first_.may_contain(keys, answers);
  if (later_.empty()) return;
  in_runs(keys, [&](const hash_span& run, std::size_t first) {
    bool* const found = answers + first;
    std::array<bool, selection::max_run> in_layer;
    for (const layer& one : later_) {
      one.may_contain(run, in_layer.data());
      for (std::size_t i = 0, count = run.size; i < count; ++i) found[i] |= in_layer[i];
    }
  });
}

std::uint64_t layer_stack::measured_room() const {
  const layer& newest = (*this)[size() - 1];
  const double allowed = plan_layer(first_capacity_, error_rate_, size() - 1).error_rate;
  return room_left(newest.shape(), newest.usage().error_rate, allowed);
}

void layer_stack::make_room() {
  const std::uint64_t room = measured_room();
  if (room != 0) {
    (later_.empty() && is_ample(room, first_.shape()) ? blind_room_ : checked_room_) = room;
    return;
  }
  later_.emplace_back(shape_of_layer(first_capacity_, error_rate_, wide_, size()));
  checked_room_ = plan_layer(first_capacity_, error_rate_, size() - 1).capacity;
}

bool layer_stack::try_insert(key_hash key) {
  if (blind_room_ != 0) {
    --blind_room_;
    return first_.try_insert(key);
  }
  first_.memory().writable_words();
  if (may_contain(key)) return false;
  if (checked_room_ == 0) make_room();
  --(blind_room_ != 0 ? blind_room_ : checked_room_);
  last().insert(key);
  return true;
}

/// Takes a run while there is no blind room; `is_new` starts as may_contain's answers. It stops
/// after a key that needed new room, since the rules may then change, and returns how many keys it
/// took. Inlined, its selection would be on the stack together with may_contain's.
[[gnu::noinline]] std::size_t layer_stack::insert_checked(const hash_span& keys, bool* is_new) {
  const selection absent(keys, is_new, false);
  std::fill_n(is_new, keys.size, false);

  const std::size_t count = std::min<std::uint64_t>(absent.keys().size, checked_room_);
  std::array<bool, selection::max_run> set_a_bit;
  last().try_insert(absent.keys().slice(0, count), set_a_bit.data());
  absent.scatter(set_a_bit.data(), count, is_new);
  checked_room_ -=
      static_cast<std::uint64_t>(std::count(set_a_bit.begin(), set_a_bit.begin() + count, true));
  if (count == absent.keys().size) return keys.size;

  const std::size_t next = absent.origin(count);
  is_new[next] = try_insert(keys[next]);
  return next + 1;
}

void layer_stack::try_insert(const hash_span& keys, bool* answers) {
  for (std::size_t done = 0; done < keys.size;) {
    const std::size_t left = keys.size - done;
    if (blind_room_ == 0) {
      const hash_span run = keys.slice(done, std::min(left, selection::max_run));
      may_contain(run, answers + done);
      done += insert_checked(run, answers + done);
      continue;
    }
    const std::size_t count = std::min<std::uint64_t>(left, blind_room_);
    first_.try_insert(keys.slice(done, count), answers + done);
    blind_room_ -= count;
    done += count;
  }
}

void layer_stack::insert(const key_batch& keys, const key_hasher& hasher, threads limit) {
  for (std::size_t done = 0; done < keys.size();) {
    const bool blind = blind_room_ != 0;
    const std::size_t count =
        std::min<std::uint64_t>(keys.size() - done, blind ? blind_room_ : max_chunk);
    const key_batch part = keys.slice(done, count);
    if (blind) {
      blind_room_ -= count;
      bulk_insert(first_, part, hasher, limit);
    } else {
      for_each_chunk(part, hasher, {}, [this](const hash_span& hashes, std::size_t) {
        std::array<bool, max_chunk> is_new;
        try_insert(hashes, is_new.data());
      });
    }
    done += count;
  }
}

layer& layer_stack::edit_first() {
  blind_room_ = 0;
  checked_room_ = 0;
  return first_;
}

void layer_stack::clear() {
  edit_first().clear();
  later_.clear();
  blind_room_ = first_capacity_;
}

}  // namespace maybeset::core
