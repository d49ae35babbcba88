#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "maybeset/files.hpp"
#include "maybeset/keys.hpp"
#include "maybeset/options.hpp"

namespace maybeset {

struct filter_info {
  std::string format;  // "maybeset", or the system whose format it is.
  std::string type;    // "filter", "fixed", "classic", "counting", "window", ...
  std::string key_type;
  std::uint64_t capacity = 0;  // 0 where the format records none.
  double error_rate = 0;       // The promised rate; 0 where the format records none.
  std::uint64_t size_in_bytes = 0;
  double fill = 0;  // The share of bits that are set.
  double estimated_count = 0;
  double estimated_error_rate = 0;
  std::vector<std::pair<std::string, std::uint64_t>> details;  // Particular to the type.
};

/// A filter whose type, format and kind of key are known only at run time.
///
/// Const calls may run on many threads at once; any other call needs the filter to itself.
/// Keys of the wrong kind are an error, never a "no". `answers` is as long as `keys`.
class any_filter {
 public:
  virtual ~any_filter() = default;

  /// What to pass as keys: text (bytes), integers, or the values of a custom hash.
  virtual key_kind kind() const = 0;
  /// Reads every bit.
  virtual filter_info info() const = 0;

  virtual void insert(const key_batch& keys, threads limit) = 0;
  /// False: certainly absent.
  virtual void may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const = 0;
  /// Inserts in order. True: that key was certainly new. If it throws `full`, no key stays.
  virtual void try_insert(const key_batch& keys, std::span<bool> answers) = 0;

  /// Union. If the filters differ in shape or the result would break the rate, nothing changes.
  virtual void merge(const any_filter& other) = 0;
  virtual void intersect(const any_filter& other) = 0;
  /// Compares shape and bits.
  virtual bool equals(const any_filter& other) const = 0;
  virtual void clear() = 0;
  /// A writable copy in memory of its own.
  virtual std::unique_ptr<any_filter> clone() const = 0;

  /// Produces the filter's file.
  virtual void write(const byte_sink& sink) const = 0;
  std::vector<std::byte> to_bytes() const;
  /// Replaces the file, atomically and durably.
  void save(const std::filesystem::path& path) const;
  void save(locked_file& file) const;

 protected:
  any_filter() = default;
  any_filter(const any_filter&) = default;
  any_filter& operator=(const any_filter&) = default;
};

/// Throws unless there is one answer for each key.
void require_answer_for_each(const key_batch& keys, std::span<bool> answers);

}  // namespace maybeset
