#pragma once

// Which kind of key a C++ type is, and how one key or a range of them reaches the core.

#include <concepts>
#include <initializer_list>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>

#include "maybeset/core/hash.hpp"
#include "maybeset/keys.hpp"

namespace maybeset {

/// The default second argument of every filter: text by its bytes, integers by their value.
struct by_value {};
/// As a filter's second argument: text with its ASCII letters folded.
struct ignoring_case {};

namespace core {

template <class Key>
concept text_key = std::convertible_to<const Key&, std::string_view>;

/// A key in a braced list. It is never a pointer, since two of those could be the ends of one key.
struct listed_text : std::string_view {
  template <text_key Text>
  requires(!std::is_pointer_v<Text>) constexpr listed_text(
      const Text& text)  // NOLINT(google-explicit-constructor)
      : std::string_view(text) {}
};

template <class Hash, class Key>
concept named_hash = requires(const Key& key) {
  { Hash{}(key) } -> std::convertible_to<std::uint64_t>;
  { Hash::name } -> std::convertible_to<std::string_view>;
};

template <class Range>
concept indexed_range =
    std::ranges::random_access_range<const Range> && std::ranges::sized_range<const Range>;

template <class Range, class Element>
concept array_of = std::ranges::contiguous_range<const Range> &&
    std::same_as<std::ranges::range_value_t<const Range>, Element>;

template <class Range>
auto element_of(const Range& keys) {
  return [first = std::ranges::begin(keys)](std::size_t i) -> decltype(auto) {
    return first[static_cast<std::ptrdiff_t>(i)];
  };
}

template <class Key, class Hash>
struct key_traits {
  static_assert(named_hash<Hash, Key>,
                "Keys are text or integers. For a float, round it to an integer or format it as "
                "text. For another type, pass a hash with a `static constexpr std::string_view "
                "name` whose values never change; std::hash does not promise that.");

  using argument = const Key&;
  using list = void;  // Braces make one key.
  template <class Range>
  static constexpr bool is_batch = std::same_as<std::ranges::range_value_t<const Range>, Key>;

  static key_hasher hasher(std::uint64_t seed) {
    return key_hasher(key_kind::custom, seed, std::string(Hash::name));
  }
  [[gnu::always_inline]] static key_hash hash(const key_hasher& hasher, argument key) {
    return hasher.of_integer(std::uint64_t{Hash{}(key)});
  }
  template <class Range>
  static key_batch batch(const Range& keys) {
    const auto hash_at = [at = element_of(keys)](std::size_t i) -> std::uint64_t {
      return Hash{}(at(i));
    };
    return key_batch::of_integers(std::ranges::size(keys), hash_at, key_kind::custom);
  }
};

template <std::integral Key>
struct key_traits<Key, by_value> {
  using argument = integer_key;
  using list = std::initializer_list<Key>;
  template <class Range>
  static constexpr bool is_batch =
      std::integral<std::ranges::range_value_t<const Range>> && !text_key<Range>;

  static key_hasher hasher(std::uint64_t seed) { return key_hasher(key_kind::integer, seed); }
  [[gnu::always_inline]] static key_hash hash(const key_hasher& hasher, argument key) {
    return hasher.of_integer(key);
  }
  template <class Range>
  static key_batch batch(const Range& keys) {
    if constexpr (array_of<Range, std::uint64_t> || array_of<Range, std::int64_t>) {
      return std::span<const std::ranges::range_value_t<const Range>>(keys);
    } else {
      return key_batch::of_integers(std::ranges::size(keys), element_of(keys));
    }
  }
};

template <text_key Key, class Hash>
requires std::same_as<Hash, by_value> || std::same_as<Hash, ignoring_case>
struct key_traits<Key, Hash> {
  using argument = text_view;
  using list = std::initializer_list<listed_text>;
  // A range that makes its strings as it goes would leave the views dangling.
  template <class Range, class Element = std::ranges::range_reference_t<const Range>>
  static constexpr bool is_batch = text_key<std::remove_cvref_t<Element>> &&
                                   (std::is_lvalue_reference_v<Element> ||
                                    std::same_as<Element, std::string_view>);

  static key_hasher hasher(std::uint64_t seed) {
    const bool folds = std::same_as<Hash, ignoring_case>;
    return key_hasher(folds ? key_kind::text_ignoring_case : key_kind::text, seed);
  }
  [[gnu::always_inline]] static key_hash hash(const key_hasher& hasher, argument key) {
    return hasher.of_text(key);
  }
  template <class Range>
  static key_batch batch(const Range& keys) {
    if constexpr (array_of<Range, std::string_view>) {
      return std::span<const std::string_view>(keys);
    } else {
      return key_batch::of_text(std::ranges::size(keys), element_of(keys));
    }
  }
};

template <class Range, class Traits>
concept batch_for = indexed_range<Range> && Traits::template is_batch<Range>;

}  // namespace core
}  // namespace maybeset
