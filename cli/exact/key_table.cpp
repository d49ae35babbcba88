#include "exact/key_table.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "input/text.hpp"

namespace maybeset::cli {
namespace {

// An entry is a label over an address. The label is 7 bits of the hash and 9 of the length; 0 is an
// empty slot. A longer key has the largest length, and an index into long_keys_ for its address.
constexpr unsigned address_bits = 48;  // Linux maps nothing higher unless it is asked to.
constexpr std::uint64_t address_mask = (std::uint64_t{1} << address_bits) - 1;
constexpr unsigned length_bits = 9;
constexpr std::uint64_t long_length = (1U << length_bits) - 1;

constexpr double planned_load = 0.6;
constexpr double greatest_load = 0.85;

std::uint64_t label_of(std::uint64_t hash, std::string_view key) {
  return ((hash << length_bits) & 0xffff) | std::min<std::uint64_t>(key.size(), long_length);
}

/// Nobody can choose keys that pile up in one place. No answer depends on it.
std::uint64_t secret_seed() {
  static const std::uint64_t seed = core::salt_of(std::random_device{}());
  return seed;
}

}  // namespace

key_table::key_table(double expected_keys, key_kind kind) : hasher_(kind, secret_seed()) {
  resize(expected_keys);
}

std::uint64_t* key_table::home_of(std::uint64_t hash) const {
  return slots_.data() + static_cast<std::size_t>(__uint128_t{hash} * slots_.size() >> 64);
}

std::string_view key_table::key_in(std::uint64_t entry) const {
  const std::uint64_t length = (entry >> address_bits) & long_length;
  if (length == long_length) return long_keys_[entry & address_mask];
  return {reinterpret_cast<const char*>(entry & address_mask), length};
}

/// The first slot from `slot` on that has this label or is empty.
std::uint64_t* key_table::next_with_label(std::uint64_t label, std::uint64_t* slot) const {
  for (;; ++slot) {
    if (slot == slots_.data() + slots_.size()) slot = slots_.data();
    if (*slot == 0 || *slot >> address_bits == label) return slot;
  }
}

/// The key's slot, or the empty one where it belongs.
std::uint64_t* key_table::slot_of(std::uint64_t hash, std::string_view key) const {
  const bool folds = hasher_.kind() == key_kind::text_ignoring_case;
  for (std::uint64_t* slot = home_of(hash);; ++slot) {
    slot = next_with_label(label_of(hash, key), slot);
    if (*slot == 0) return slot;
    const std::string_view held = key_in(*slot);
    if (held == key || (folds && equal_ignoring_case(held, key))) return slot;
  }
}

/// Calls `visit(index, hash)`. A slot and a key's bytes are each a miss of the cache, so both are
/// fetched for a group of keys before any is needed.
template <class Visit>
void key_table::for_each_candidate(record_batch& batch, Visit visit) const {
  constexpr std::size_t group = 64;
  std::array<std::uint32_t, group> indexes{};
  std::array<std::uint64_t, group> hashes{};
  const auto keys = batch.keys();
  const auto answers = batch.answers();
  for (std::size_t next = 0; next < keys.size();) {
    std::size_t count = 0;
    for (; count < group && next < keys.size(); ++next) {
      indexes[count] = static_cast<std::uint32_t>(next);
      count += answers[next] ? 1 : 0;
    }
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = hasher_.of_text(keys[indexes[i]]).low;
      __builtin_prefetch(home_of(hashes[i]));
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view key = keys[indexes[i]];
      const std::uint64_t entry = *next_with_label(label_of(hashes[i], key), home_of(hashes[i]));
      if (entry == 0) continue;
      const std::string_view held = key_in(entry);
      __builtin_prefetch(&held.front());
      __builtin_prefetch(&held.back());
    }
    for (std::size_t i = 0; i < count; ++i) visit(indexes[i], hashes[i]);
  }
}

void key_table::find(record_batch& batch) const {
  for_each_candidate(batch, [&](std::size_t i, std::uint64_t hash) {
    batch.answers()[i] = *slot_of(hash, batch.keys()[i]) != 0;
  });
}

void key_table::insert(record_batch& batch, const keeper& keep) {
  for_each_candidate(batch, [&](std::size_t i, std::uint64_t hash) {
    std::string_view key = batch.keys()[i];
    std::uint64_t* slot = slot_of(hash, key);
    batch.answers()[i] = *slot != 0;
    if (*slot != 0) return;

    if (keep) key = keep(key, batch.record(i));
    auto address = static_cast<std::uint64_t>(reinterpret_cast<std::uintptr_t>(key.data()));
    if (key.size() >= long_length) {
      address = long_keys_.size();
      long_keys_.push_back(key);
    }
    *slot = label_of(hash, key) << address_bits | address;
    const auto size = static_cast<double>(++size_);
    if (size > greatest_load * static_cast<double>(slots_.size())) resize(size * 1.25);
  });
}

void key_table::resize(double keys) {
  const auto slots = static_cast<std::uint64_t>(keys / planned_load) + 16;
  const core::bit_memory old_memory = std::exchange(memory_, core::bit_memory(slots * 8));
  for (const std::uint64_t entry : std::exchange(slots_, memory_.writable_words())) {
    if (entry == 0) continue;
    const std::string_view key = key_in(entry);
    *slot_of(hasher_.of_text(key).low, key) = entry;
  }
}

}  // namespace maybeset::cli
