#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace maybeset {
namespace core {
class hashed_keys;
}

/// A filter holds one kind of key. The numbers are stored in files.
enum class key_kind : std::uint8_t {
  unset = 0,  // Empty so far: the first insert decides.
  text = 1,
  text_ignoring_case = 2,
  integer = 3,
  custom = 4,
};

std::string_view name_of(key_kind kind);

/// An integer of any width, by its value: from -2^63 to 2^64 - 1.
struct integer_key {
  template <std::integral T>
  requires(sizeof(T) <= 8) constexpr integer_key(T value) {  // NOLINT(google-explicit-constructor)
    // Plain char is signed on x86 and unsigned on Arm; the key must not depend on that.
    using portable = std::conditional_t<std::is_same_v<T, char>, unsigned char, T>;
    bits = static_cast<std::uint64_t>(+static_cast<portable>(value));
    above_int64 = std::is_unsigned_v<T> && (bits >> 63) != 0;
  }

  /// The bits, XORed with `twist` if the number is negative.
  constexpr std::uint64_t code(std::uint64_t twist) const {
    return !above_int64 && (bits >> 63) != 0 ? bits ^ twist : bits;
  }

  std::uint64_t bits = 0;
  bool above_int64 = false;
};

/// Text, by its bytes. A plain string_view would take `{"a", "b"}` as the two ends of one key.
struct text_view : std::string_view {
  template <std::convertible_to<std::string_view> Text>
  // NOLINTNEXTLINE(google-explicit-constructor,bugprone-forwarding-reference-overload)
  constexpr text_view(Text&& text) : std::string_view(std::forward<Text>(text)) {}
  constexpr text_view(const char* text, std::size_t size) : std::string_view(text, size) {}
};

/// Many keys of one kind, read in place. The keys must outlive the batch.
class key_batch {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  key_batch(std::span<const std::string_view> keys)
      : kind_(key_kind::text), size_(keys.size()), texts_(keys.data()) {}
  key_batch(std::span<const std::uint64_t> keys)
      : size_(keys.size()), integers_(keys.data()), is_unsigned_(true) {}
  key_batch(std::span<const std::int64_t> keys)
      : size_(keys.size()), integers_(reinterpret_cast<const std::uint64_t*>(keys.data())) {}
  // NOLINTEND(google-explicit-constructor)

  /// Key i is `key_at(i)`, which may be called more than once, in any order, from many threads.
  template <class KeyAt>
  static key_batch of_text(std::size_t size, KeyAt key_at) {
    key_batch batch(key_kind::text, size);
    batch.read_texts_ = [key_at](std::size_t first, std::span<std::string_view> out) {
      for (std::size_t i = 0; i < out.size(); ++i) out[i] = key_at(first + i);
    };
    return batch;
  }

  /// The same for integers, or, with `key_kind::custom`, for the values of the user's hash.
  template <class KeyAt>
  static key_batch of_integers(std::size_t size, KeyAt key_at, key_kind kind = key_kind::integer) {
    key_batch batch(kind, size);
    batch.read_integers_ = [key_at](std::size_t first, std::span<std::uint64_t> out,
                                    std::uint64_t twist) {
      for (std::size_t i = 0; i < out.size(); ++i) {
        out[i] = integer_key(key_at(first + i)).code(twist);
      }
    };
    return batch;
  }

  /// text, integer or custom.
  key_kind kind() const { return kind_; }
  std::size_t size() const { return size_; }
  key_batch slice(std::size_t first, std::size_t count) const;

  /// The `scratch.size()` keys from `first` on: in place where possible, otherwise in `scratch`.
  std::span<const std::string_view> texts(std::size_t first,
                                          std::span<std::string_view> scratch) const;
  /// The same, as integer_key::code(twist). A twist of 0 gives two's complement.
  std::span<const std::uint64_t> integers(std::size_t first, std::span<std::uint64_t> scratch,
                                          std::uint64_t twist = 0) const;

  /// The keys, if they are an array of 64-bit integers; otherwise null.
  const std::uint64_t* integer_array() const {
    return integers_ != nullptr ? integers_ + offset_ : nullptr;
  }
  bool is_unsigned_array() const { return is_unsigned_; }

 private:
  friend class core::hashed_keys;

  key_batch(key_kind kind, std::size_t size) : kind_(kind), size_(size) {}

  key_kind kind_ = key_kind::integer;
  std::size_t size_ = 0;
  std::size_t offset_ = 0;
  const std::string_view* texts_ = nullptr;
  const std::uint64_t* integers_ = nullptr;
  bool is_unsigned_ = false;
  const core::hashed_keys* hashed_ = nullptr;
  std::function<void(std::size_t, std::span<std::string_view>)> read_texts_;
  std::function<void(std::size_t, std::span<std::uint64_t>, std::uint64_t)> read_integers_;
};

}  // namespace maybeset
