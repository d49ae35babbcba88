#include <algorithm>
#include <array>
#include <utility>

#include "hash/text_hash.hpp"
#include "maybeset/core/hash.hpp"
#include "maybeset/error.hpp"

namespace maybeset::core {
namespace {

constexpr std::size_t max_name_length = 255;

[[gnu::noinline, gnu::flatten]] std::uint64_t hash_exactly(std::string_view key, std::uint64_t seed,
                                                           bool wide, std::uint64_t& high) {
  const key_hash hash = wide ? hash_bytes<true>(key, seed) : hash_bytes<false>(key, seed);
  high = hash.high;
  return hash.low;
}

[[gnu::noinline]] std::uint64_t hash_ignoring_case(std::string_view key, std::uint64_t seed,
                                                   bool wide, std::uint64_t& high) {
  std::array<char, 256> small;
  std::string large;
  if (key.size() > small.size()) large.resize(key.size());
  char* const folded = large.empty() ? small.data() : large.data();
  std::ranges::transform(key, folded, [](char c) {
    return static_cast<char>(static_cast<unsigned char>(c - 'A') < 26 ? c | 0x20 : c);
  });
  return hash_exactly({folded, key.size()}, seed, wide, high);
}

[[noreturn]] void refuse_kind(const std::string& held, const std::string& offered) {
  throw error(error_code::wrong_key_kind, "this filter holds " + held + " keys, not " + offered +
                                              " keys; use the kind of key that it was built from");
}

}  // namespace

key_hasher::key_hasher(key_kind kind, std::uint64_t seed, std::string name)
    : salt_(salt_of(seed)), seed_(seed), kind_(kind), name_(std::move(name)) {
  if (name_.size() > max_name_length) {
    throw error(error_code::invalid_argument, "the name of a hash may have at most 255 bytes");
  }
}

[[gnu::flatten]] std::uint64_t key_hasher::hash_text(std::string_view key,
                                                     std::uint64_t& high) const {
  if (kind_ == key_kind::text_ignoring_case) return hash_ignoring_case(key, seed_, wide_, high);
  if (seed_ != 0 || wide_ || key.size() > 128) return hash_exactly(key, seed_, wide_, high);
  return hash_bytes<false>(key, 0).low;  // The common case, where XXH3 needs no stack.
}

void key_hasher::require_compatible(key_kind offered) const {
  if (kind_ == key_kind::unset) return;
  if (kind_ == key_kind::text_ignoring_case && offered == key_kind::text) return;
  refuse_kind(describe(), std::string(name_of(offered)));
}

void key_hasher::adopt_exactly(key_kind kind, std::string_view name) {
  if (kind_ == key_kind::unset) {
    kind_ = kind;
    name_ = name;
  }
  if (kind_ != kind || name_ != name) {
    refuse_kind(describe(), key_hasher(kind, 0, std::string(name)).describe());
  }
}

std::string key_hasher::describe() const {
  std::string text(name_of(kind_));
  if (kind_ == key_kind::custom) text += ' ' + in_quotes(name_);
  return text;
}

}  // namespace maybeset::core
