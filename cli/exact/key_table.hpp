#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "input/record_batch.hpp"
#include "maybeset/core/bit_memory.hpp"
#include "maybeset/core/hash.hpp"

namespace maybeset::cli {

/// Up to this many keys, an exact table is small enough to take them all with no filter before it.
inline constexpr double few_keys = 1e6;

/// An exact set of keys whose bytes stay where they are: about 13 bytes a key, for a tag, a length
/// and an address. Every answer is confirmed against the bytes.
///
/// Both calls look only at a batch's candidates, the keys whose answer is true on entry, and leave
/// it true for those that were in the set.
class key_table {
 public:
  /// Returns bytes equal to a key, found in its record, that outlive the table.
  using keeper = std::function<std::string_view(std::string_view key, std::string_view record)>;

  /// It grows if there are more keys, but that is slow.
  key_table(double expected_keys, key_kind kind);

  /// Safe from many threads at once.
  void find(record_batch& batch) const;
  /// In order. Without a keeper, the batch's own keys must outlive the table.
  void insert(record_batch& batch, const keeper& keep = {});

 private:
  template <class Visit>
  void for_each_candidate(record_batch& batch, Visit visit) const;
  std::uint64_t* next_with_label(std::uint64_t label, std::uint64_t* slot) const;
  std::uint64_t* slot_of(std::uint64_t hash, std::string_view key) const;
  std::uint64_t* home_of(std::uint64_t hash) const;
  std::string_view key_in(std::uint64_t entry) const;
  void resize(double keys);

  core::key_hasher hasher_;
  core::bit_memory memory_;
  std::span<std::uint64_t> slots_;
  std::uint64_t size_ = 0;
  std::vector<std::string_view> long_keys_;
};

}  // namespace maybeset::cli
