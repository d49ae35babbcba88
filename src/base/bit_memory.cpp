#include "maybeset/core/bit_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include "maybeset/error.hpp"

namespace maybeset::core {
namespace {

constexpr std::uint64_t cache_line = 64;
constexpr std::uint64_t huge_page = 2 << 20;

bool takes_huge_pages(std::uint64_t size) { return size >= huge_page; }

std::uint64_t* aligned(void* address, std::uint64_t alignment) {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  return reinterpret_cast<std::uint64_t*>(static_cast<char*>(address) +
                                          (-number & (alignment - 1)));
}

void* map_zeroes(std::uint64_t size) {
  void* const start =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return start == MAP_FAILED ? nullptr : start;
}

}  // namespace

bit_memory::bit_memory(std::uint64_t size_in_bytes) : size_(size_in_bytes) {
  const bool huge = takes_huge_pages(size_);
  allocation_ = huge ? map_zeroes(size_ + huge_page) : std::calloc(size_ + cache_line, 1);
  if (allocation_ == nullptr) {
    throw error(error_code::out_of_memory,
                "there is no memory for " + std::to_string(size_) +
                    " bytes of filter; ask for fewer keys or a higher error rate");
  }
  words_ = aligned(allocation_, huge ? huge_page : cache_line);
#ifdef MADV_HUGEPAGE
  // Only a hint: without it the filter is slower, not wrong.
  if (huge) madvise(words_, size_, MADV_HUGEPAGE);
#endif
}

bit_memory bit_memory::borrowed(std::span<std::byte> buffer) {
  if (reinterpret_cast<std::uintptr_t>(buffer.data()) % 8 != 0) {
    throw error(error_code::invalid_argument, "a filter's buffer must be aligned to 8 bytes");
  }
  bit_memory memory;
  memory.words_ = reinterpret_cast<std::uint64_t*>(buffer.data());
  memory.size_ = buffer.size();
  return memory;
}

bit_memory bit_memory::mapped(std::span<const std::byte> bytes,
                              std::shared_ptr<const unverified_bytes> verifier) {
  bit_memory memory = borrowed({const_cast<std::byte*>(bytes.data()), bytes.size()});
  memory.read_only_ = true;
  memory.verifier_ = std::move(verifier);
  return memory;
}

bit_memory::bit_memory(const bit_memory& other) : bit_memory(other.size_) {
  std::ranges::copy(other.words(), words_);
}

bit_memory::~bit_memory() {
  if (allocation_ != nullptr && takes_huge_pages(size_)) {
    munmap(allocation_, size_ + huge_page);
  } else {
    std::free(allocation_);
  }
}

std::span<const std::uint64_t> bit_memory::words() const {
  if (verifier_ && !verifier_->all_verified()) verifier_->verify(0, size_);
  return {words_, size_ / 8};
}

std::span<std::uint64_t> bit_memory::writable_words() {
  if (read_only_) {
    throw error(error_code::read_only,
                "this filter is mapped read-only; change a copy of it, or load it instead");
  }
  return {words_, size_ / 8};
}

bool bit_memory::verifies_singly(std::uint64_t reads) const {
  return verifier_ && reads < size_ / unverified_bytes::chunk_size && !verifier_->all_verified();
}

bool bit_memory::operator==(const bit_memory& other) const {
  return std::ranges::equal(words(), other.words());
}

void bit_memory::swap(bit_memory& other) noexcept {
  std::swap(words_, other.words_);
  std::swap(size_, other.size_);
  std::swap(allocation_, other.allocation_);
  std::swap(read_only_, other.read_only_);
  verifier_.swap(other.verifier_);
}

}  // namespace maybeset::core
