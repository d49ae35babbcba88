#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <utility>
#include <vector>

#include "maybeset/core/key_traits.hpp"
#include "maybeset/core/native_filter.hpp"
#include "maybeset/core/single_key.hpp"

namespace maybeset::core {

/// The calls that every filter has. `Self` is the public class, constructible from a `Core`, which
/// does the work.
///
/// Const calls may run on many threads at once; any other call needs the filter to itself.
/// A batch is a vector, span or other random-access range of keys, or a braced list.
template <class Self, class Core, class Key, class Hash>
class typed_filter {
 protected:
  using traits = key_traits<Key, Hash>;
  using key_argument = typename traits::argument;

 public:
  using key_type = Key;

  MAYBESET_SINGLE_KEY void insert(key_argument key) { core_.insert_one(hash(key)); }
  /// False: certainly absent.
  MAYBESET_SINGLE_KEY bool may_contain(key_argument key) const {
    return core_.may_contain_one(hash(key));
  }
  /// Inserts. True: the key was certainly new.
  MAYBESET_SINGLE_KEY bool try_insert(key_argument key) { return core_.try_insert_one(hash(key)); }

  template <batch_for<traits> Batch = typename traits::list>
  void insert(const Batch& keys, threads limit = {}) {
    core_.insert(traits::batch(keys), limit);
  }
  template <batch_for<traits> Batch = typename traits::list>
  void may_contain(const Batch& keys, std::span<bool> answers, threads limit = {}) const {
    core_.may_contain(traits::batch(keys), answers, limit);
  }
  template <batch_for<traits> Batch = typename traits::list>
  void try_insert(const Batch& keys, std::span<bool> answers) {
    core_.try_insert(traits::batch(keys), answers);
  }

  /// Both need the same capacity, rate and seed, and a union must still hold the rate.
  Self& operator|=(const Self& other) {
    core_.merge(other.untyped());
    return static_cast<Self&>(*this);
  }
  Self& operator&=(const Self& other) {
    core_.intersect(other.untyped());
    return static_cast<Self&>(*this);
  }
  friend bool operator==(const Self& a, const Self& b) { return a.untyped().equals(b.untyped()); }
  void clear() { core_.clear(); }

  std::uint64_t capacity() const { return core_.capacity(); }
  /// The rate that was asked for.
  double error_rate() const { return core_.header().error_rate; }
  std::uint64_t size_in_bytes() const { return core_.size_in_bytes(); }
  /// These two read every bit.
  double estimated_count() const { return core_.info().estimated_count; }
  double estimated_error_rate() const { return core_.info().estimated_error_rate; }

  /// Replaces the file, atomically and durably.
  void save(const std::filesystem::path& path) const { core_.save(path); }
  std::vector<std::byte> to_bytes() const { return core_.to_bytes(); }

  static Self load(const std::filesystem::path& path) {
    return open(read_file(path, stored_length), open_mode::copy, path.native());
  }
  /// Read-only and shared between processes. Bytes are verified when first needed, so a lookup
  /// may throw. A copy of the result is writable.
  static Self map(const std::filesystem::path& path) {
    return open(read_file(path, stored_length), open_mode::map, path.native());
  }
  static Self from_bytes(std::span<const std::byte> bytes) {
    return open({bytes, nullptr}, open_mode::copy, {});
  }
  /// Loads, calls `change(filter)` and saves, while other writers wait. If it throws, the file
  /// stays as it was.
  template <std::invocable<Self&> Change>
  static void update(const std::filesystem::path& path, Change&& change) {
    locked_file file(path);
    Self filter = load(path);
    std::forward<Change>(change)(filter);
    filter.untyped().save(file);
  }

  const Core& untyped() const { return core_; }

 protected:
  explicit typed_filter(Core core) : core_(std::move(core)) {}
  typed_filter(const typed_filter&) = default;
  typed_filter(typed_filter&&) noexcept = default;
  /// Member by member, a failed allocation would leave old bits under a new seed.
  typed_filter& operator=(const typed_filter& other) {
    if (this != &other) core_ = Core(other.core_);
    return *this;
  }
  typed_filter& operator=(typed_filter&& other) noexcept {
    if (this != &other) core_ = std::move(other.core_);
    return *this;
  }
  ~typed_filter() = default;

  MAYBESET_SINGLE_KEY key_hash hash(key_argument key) const {
    return traits::hash(core_.hasher(), key);
  }

  Core core_;

 private:
  static Self open(const shared_bytes& file, open_mode mode, std::string_view origin) {
    stored_filter stored = read_stored(file, mode, origin);
    const key_hasher wanted = traits::hasher(0);
    stored.header.hasher.adopt_exactly(wanted.kind(), wanted.name());
    return Self(Core(std::move(stored)));
  }
};

}  // namespace maybeset::core
