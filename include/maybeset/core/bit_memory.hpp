#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace maybeset::core {

/// Bytes that must be checked before they are believed: part of a mapped file.
class unverified_bytes {
 public:
  /// So many bytes share a checksum.
  static constexpr std::uint64_t chunk_size = 64 << 10;

  virtual ~unverified_bytes() = default;
  /// Throws if the range is damaged. Thread-safe, and cheap for a range that has passed.
  virtual void verify(std::uint64_t offset, std::uint64_t size) const = 0;
  virtual bool all_verified() const = 0;
};

/// The words of one bit array: our own, a caller's buffer, or a read-only part of a mapped file.
/// A copy always owns its words.
class bit_memory {
 public:
  bit_memory() = default;
  /// Zeroed and aligned to a cache line, on huge pages if large. The size is a multiple of 8.
  explicit bit_memory(std::uint64_t size_in_bytes);
  static bit_memory borrowed(std::span<std::byte> buffer);
  /// Read-only. Without a verifier the bytes are believed.
  static bit_memory mapped(std::span<const std::byte> bytes,
                           std::shared_ptr<const unverified_bytes> verifier);

  bit_memory(const bit_memory& other);
  bit_memory(bit_memory&& other) noexcept { swap(other); }
  bit_memory& operator=(bit_memory other) noexcept {
    swap(other);
    return *this;
  }
  ~bit_memory();

  std::uint64_t size_in_bytes() const { return size_; }
  bool is_mapped() const { return read_only_; }
  bool needs_verifying() const { return verifier_ != nullptr; }

  /// All the words, verified first if they are mapped.
  std::span<const std::uint64_t> words() const;
  /// Throws if they are mapped.
  std::span<std::uint64_t> writable_words();

  /// For callers that verify only what they read, or know that the words are not mapped.
  std::uint64_t* unchecked_words() const { return words_; }
  void verify_word(std::uint64_t index) const {
    if (verifier_) verifier_->verify(index * 8, 8);
  }
  /// Whether this many scattered reads are better verified one by one than all at once.
  bool verifies_singly(std::uint64_t reads) const;

  bool operator==(const bit_memory& other) const;

 private:
  void swap(bit_memory& other) noexcept;

  std::uint64_t* words_ = nullptr;
  std::uint64_t size_ = 0;
  void* allocation_ = nullptr;
  bool read_only_ = false;
  std::shared_ptr<const unverified_bytes> verifier_;
};

}  // namespace maybeset::core
