#include "storage/checksums.hpp"

#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>
#include <vector>

#include "maybeset/error.hpp"

namespace maybeset::core {
namespace {

constexpr std::uint64_t chunk_size = unverified_bytes::chunk_size;

class lazy_verifier final : public unverified_bytes {
 public:
  lazy_verifier(checksummed_array array, std::shared_ptr<const void> owner)
      : array_(std::move(array)),
        owner_(std::move(owner)),
        passed_(chunk_count(array_.bytes.size())),
        left_(passed_.size()) {}

  void verify(std::uint64_t offset, std::uint64_t size) const override {
    for (std::uint64_t i = offset / chunk_size; i * chunk_size < offset + size; ++i) {
      if (passed_[i]) continue;
      array_.verify(chunk_of(array_.bytes, i), i);
      if (!passed_[i].exchange(true)) --left_;
    }
  }
  bool all_verified() const override { return left_ == 0; }

 private:
  checksummed_array array_;
  std::shared_ptr<const void> owner_;
  mutable std::vector<std::atomic<bool>> passed_;
  mutable std::atomic<std::uint64_t> left_;
};

}  // namespace

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t chunk_count(std::uint64_t size_in_bytes) {
  return (size_in_bytes + chunk_size - 1) / chunk_size;
}

std::span<const std::byte> chunk_of(std::span<const std::byte> bytes, std::uint64_t index) {
  const std::span<const std::byte> rest = bytes.subspan(index * chunk_size);
  return rest.first(std::min<std::uint64_t>(rest.size(), chunk_size));
}

void refuse_damaged(const std::string& file_name, std::string_view what) {
  throw error(error_code::damaged, file_name + " is damaged: " + std::string(what) +
                                       "; restore it from a copy, or build it again");
}

void checksummed_array::verify(std::span<const std::byte> chunk, std::uint64_t index) const {
  std::uint64_t expected = 0;
  std::memcpy(&expected, checksums + 8 * index, 8);
  if (checksum(chunk, first_seed + index) != expected) {
    refuse_damaged(file_name, "its bits fail their checksum");
  }
}

bit_memory checksummed_array::copy() const {
  bit_memory memory(bytes.size());
  const std::span<std::byte> copied = std::as_writable_bytes(memory.writable_words());
  for (std::uint64_t i = 0; i < chunk_count(bytes.size()); ++i) {
    // The copy is what gets checked: it is in the cache, and no other process can change it.
    std::ranges::copy(chunk_of(bytes, i), &copied[i * chunk_size]);
    verify(chunk_of(copied, i), i);
  }
  return memory;
}

bit_memory checksummed_array::map(std::shared_ptr<const void> owner) const {
  return bit_memory::mapped(bytes, std::make_shared<lazy_verifier>(*this, std::move(owner)));
}

}  // namespace maybeset::core
