#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/input_file.hpp"
#include "input/scan.hpp"
#include "system/descriptor.hpp"

namespace maybeset::cli {

class progress_bar;

/// The files that a command reads keys from. No paths, or "-", means standard input.
class input_files {
 public:
  enum class use {
    once_through,
    /// The answer is exact, so the text is checked against what was first read.
    exact,
    /// The same for the KEYS of match, which has options of its own.
    exact_keys,
    /// Nothing is mapped, since a mapped file that is cut short ends the process at once.
    before_saving,
  };
  using header_step = std::function<void(std::string_view header, char terminator)>;

  /// Throws at once if a file is missing.
  input_files(std::vector<std::string> paths, input_options options, unsigned threads,
              use purpose = use::once_through);

  unsigned threads() const { return threads_; }
  /// The bytes to read, unless some come from a pipe.
  std::optional<std::uint64_t> size() const { return size_; }
  void read_keys_as(key_kind kind) { options_.integer_keys = kind == key_kind::integer; }

  /// Lets scan() run more than once. The first copies text that is not already a plain file to a
  /// temporary one. After that, every batch's text stays valid.
  void keep() { keeps_ = true; }
  /// Lets the system keep the text mapped, for a command that will come back to parts of it.
  void expect_random_reads() { drops_pages_ = false; }

  /// `label` names the work on the progress bar; without one there is no bar. `on_header` gets the
  /// header of each table before its rows.
  void scan(std::string_view label, const scan_steps& steps, const header_step& on_header = {});

  /// For a step that is about to print some of its batch's text.
  void require_not_rewritten() const {
    if (current_ != nullptr) current_->watch.require_same(file_watch::effort::ends);
  }
  /// Throws if kept text has changed. Each scan ends with this.
  void require_same_text(file_watch::effort how);
  /// All the first file's records, once it is kept and scanned.
  std::string_view first_records() const { return records_of(kept_.front()); }

 private:
  struct source {
    preamble above;
    std::unique_ptr<input_file> file;  // Null once its records are in copy_.
    std::string_view records = {};     // If it is mapped.
    std::size_t copy_begin = 0;
    std::size_t copy_end = 0;
  };

  template <class Work>
  void naming_faults(std::size_t index, Work work) const;
  bool is_exact() const { return purpose_ == use::exact || purpose_ == use::exact_keys; }
  source open(std::size_t index) const;
  std::string_view records_of(const source& kept) const;
  void scan_one(std::size_t index, source& input, const scan_steps& steps, progress_bar& progress);

  std::vector<std::string> paths_;
  input_options options_;
  unsigned threads_;
  use purpose_;
  std::optional<std::uint64_t> size_ = 0;
  bool is_typed_ = false;  // A progress bar would be in the way.
  bool keeps_ = false;
  bool drops_pages_ = true;
  bool has_scanned_ = false;

  std::vector<source> kept_;
  std::optional<temporary_file> copy_;
  shared_text copied_;
  input_file* current_ = nullptr;
  std::uint64_t bytes_ = 0;  // So far in this scan.
  std::uint64_t keys_ = 0;
};

}  // namespace maybeset::cli
