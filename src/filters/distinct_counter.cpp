// HyperLogLog, with the estimator of Otmar Ertl ("New cardinality estimation algorithms for
// HyperLogLog sketches", 2017), which needs no tables and no second method for small counts. It
// uses only arithmetic and square roots, so a filter sized by it is the same on every CPU.

#include "maybeset/distinct_counter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <mutex>
#include <numbers>

#include "base/parallel.hpp"
#include "filters/hashed_chunks.hpp"

namespace maybeset {
namespace {

constexpr unsigned index_bits = 16;
constexpr std::size_t register_count = std::size_t{1} << index_bits;
constexpr unsigned max_rank = 64 - index_bits + 1;

using registers = std::vector<std::uint8_t>;

/// The top bits of a hash pick a register, which keeps the longest run of zeros seen after them.
void record(registers& ranks, const key_batch& keys, const core::key_hasher& hasher) {
  core::for_each_chunk(keys, hasher, {}, [&](const core::hash_span& hashes, std::size_t) {
    std::uint8_t* const first = ranks.data();
    for (const std::uint64_t low : std::span(hashes.low, hashes.size)) {
      const std::uint64_t hash = core::avalanche(low);
      const std::uint64_t rest = (hash << index_bits) | (register_count / 2);
      std::uint8_t& rank = first[hash >> (64 - index_bits)];
      rank = std::max(rank, static_cast<std::uint8_t>(std::countl_zero(rest) + 1));
    }
  });
}

void keep_larger(registers& ranks, const registers& others) {
  std::ranges::transform(ranks, others, ranks.begin(),
                         [](std::uint8_t a, std::uint8_t b) { return std::max(a, b); });
}

/// What the empty registers add to the harmonic sum; `share` of them are empty, and not all.
double weight_of_empty(double share) {
  double sum = share;
  double factor = 1;
  while (share > 0) {
    share *= share;
    sum += share * factor;
    factor *= 2;
  }
  return sum;
}

}  // namespace

distinct_counter::distinct_counter(key_kind kind) : kind_(kind), registers_(register_count) {}

void distinct_counter::add(const key_batch& keys, threads limit) {
  if (keys.size() == 0) return;
  core::key_hasher hasher(kind_);
  hasher.adopt(keys.kind());
  kind_ = hasher.kind();

  const unsigned workers = core::useful_threads(limit, keys.size());
  if (workers <= 1) return record(registers_, keys, hasher);
  std::mutex merging;
  core::split_in_parallel(workers, keys.size(), [&](std::size_t first, std::size_t count) {
    registers own(register_count);
    record(own, keys.slice(first, count), hasher);
    const std::scoped_lock lock(merging);
    keep_larger(registers_, own);
  });
}

void distinct_counter::merge(const distinct_counter& other) {
  if (kind_ == key_kind::unset) kind_ = other.kind_;
  if (other.kind_ != kind_ && other.kind_ != key_kind::unset) {
    throw error(error_code::mismatch, "cannot merge a count of " + std::string(name_of(kind_)) +
                                          " keys with one of " + std::string(name_of(other.kind_)) +
                                          " keys; give both counters the same kind of key");
  }
  keep_larger(registers_, other.registers_);
}

double distinct_counter::estimate() const {
  std::array<std::uint32_t, max_rank + 1> with_rank{};
  for (const std::uint8_t rank : registers_) ++with_rank[rank];
  if (with_rank[0] == register_count) return 0;

  // Registers at max_rank would need a correction too, but only near 2^64 keys.
  constexpr double count = register_count;
  double sum = 0;
  for (unsigned rank = max_rank; rank != 0; --rank) sum = (sum + with_rank[rank]) / 2;
  sum += count * weight_of_empty(with_rank[0] / count);
  return count * count / (2 * std::numbers::ln2 * sum);
}

std::uint64_t distinct_counter::capacity() const {
  // Among a few keys, two in one register would outweigh the margin: hence one more.
  const double keys = std::ceil(estimate() * (1 + margin)) + 1;
  return static_cast<std::uint64_t>(std::min(keys, static_cast<double>(key_count::max)));
}

std::vector<std::byte> distinct_counter::to_bytes() const {
  const auto ranks = std::as_bytes(std::span(registers_));
  std::vector<std::byte> bytes(ranks.begin(), ranks.end());
  bytes.push_back(static_cast<std::byte>(kind_));
  return bytes;
}

distinct_counter distinct_counter::from_bytes(std::span<const std::byte> bytes) {
  if (bytes.size() != register_count + 1 ||
      bytes.back() > static_cast<std::byte>(key_kind::custom) ||
      std::ranges::max(bytes) > std::byte{max_rank}) {
    throw error(error_code::damaged,
                "these bytes are not from distinct_counter::to_bytes of this release");
  }
  distinct_counter counter(static_cast<key_kind>(bytes.back()));
  std::ranges::transform(bytes.first(register_count), counter.registers_.begin(),
                         std::to_integer<std::uint8_t>);
  return counter;
}

}  // namespace maybeset
