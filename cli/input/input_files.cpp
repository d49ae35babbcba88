#include "input/input_files.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "system/failure.hpp"
#include "system/numbers.hpp"
#include "system/terminal.hpp"

namespace maybeset::cli {
namespace {

/// Unmaps the text behind a scan, so that a process that only passes through a file stays small.
class page_dropper {
 public:
  void reach(const char* position) {
    constexpr std::uintptr_t step = std::uintptr_t{8} << 20;
    const auto here = reinterpret_cast<std::uintptr_t>(position);
    if (next_ == 0) next_ = (here + step - 1) / step * step;
    if (here < next_ + step) return;
    ::madvise(reinterpret_cast<void*>(next_), step, MADV_DONTNEED);
    next_ += step;
  }

 private:
  std::uintptr_t next_ = 0;
};

void note_count(const std::string& path, std::string_view what, std::uint64_t count) {
  if (count != 0)
    say(fmt::format("note: {}: {}: {}", name_of_input(path), what, format_count(count)));
}

std::string naming_options_of_keys(std::string message) {
  for (const char* option :
       {" --column", " --delimiter", " --encoding", "--header", " --line-ending"}) {
    for (std::size_t at = 0; (at = message.find(option, at)) != npos;) {
      message.insert(message.find("--", at) + 2, "keys-");
    }
  }
  return message;
}

}  // namespace

input_files::input_files(std::vector<std::string> paths, input_options options, unsigned threads,
                         use purpose)
    : paths_(std::move(paths)), options_(std::move(options)), threads_(threads), purpose_(purpose) {
  if (paths_.empty()) paths_.emplace_back("-");
  for (const std::string& path : paths_) {
    const auto size = inspect_input(path);
    is_typed_ |= path == "-" && ::isatty(STDIN_FILENO) == 1;
    size_ = size_ && size ? std::optional(*size_ + *size) : std::nullopt;
  }
}

template <class Work>
void input_files::naming_faults(std::size_t index, Work work) const {
  try {
    work();
  } catch (const bad_input& fault) {
    fail("{}: {}", name_of_input(paths_[index]),
         purpose_ == use::exact_keys ? naming_options_of_keys(fault.what()) : fault.what());
  }
}

input_files::source input_files::open(std::size_t index) const {
  const bool may_map = purpose_ != use::before_saving && (!keeps_ || index < most_mapped_files());
  auto file = std::make_unique<input_file>(paths_[index], options_, may_map, is_exact());
  source input{read_preamble(file->text, options_), std::move(file)};
  if (input.file->mapping) input.records = input.file->text.pending();
  return input;
}

std::string_view input_files::records_of(const source& kept) const {
  return kept.file ? kept.records
                   : copied_.text.substr(kept.copy_begin, kept.copy_end - kept.copy_begin);
}

void input_files::scan(std::string_view label, const scan_steps& steps,
                       const header_step& on_header) {
  progress_bar progress(is_typed_ ? "" : label, size_);
  bytes_ = keys_ = 0;
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    naming_faults(i, [&] {
      if (!keeps_) kept_.clear();
      source& input = has_scanned_ ? kept_[i] : kept_.emplace_back(open(i));
      if (on_header && !input.above.header.empty()) {
        on_header(input.above.header, input.above.format->terminator());
      }
      scan_one(i, input, steps, progress);
    });
  }
  if (copy_ && !has_scanned_) copied_ = copy_->map();
  has_scanned_ = true;
  if (!keeps_) return;
  require_same_text(file_watch::effort::full);
  size_ = 0;
  for (const source& kept : kept_) *size_ += records_of(kept).size();
}

void input_files::scan_one(std::size_t index, source& input, const scan_steps& steps,
                           progress_bar& progress) {
  input_file* const file = input.file.get();
  current_ = file;
  const bool is_mapped = has_scanned_ || file->mapping;
  const bool copies = keeps_ && !is_mapped;
  if (copies) {
    if (!copy_) copy_.emplace();
    input.copy_begin = copy_->size();
  }

  const std::uint64_t bytes_before = bytes_;
  std::uint64_t empty_keys = 0;
  std::uint64_t spaced_keys = 0;
  page_dropper pages;
  scan_steps own{steps.in_parallel, [&](record_batch& batch) {
                   if (steps.in_order) steps.in_order(batch);
                   if (copies) copy_->append(batch.text);
                   if (is_mapped && drops_pages_) pages.reach(batch.text.data());
                   bytes_ =
                       is_mapped ? bytes_ + batch.text.size() : bytes_before + file->bytes_read;
                   keys_ += batch.size();
                   empty_keys += batch.empty_keys;
                   spaced_keys += batch.spaced_keys;
                   progress.update(bytes_, keys_);
                 }};
  if (is_exact() && is_mapped && !has_scanned_) {
    own.before_parsing = [&](record_batch& batch) {
      file->watch.remember(batch.text.data() - file->mapping.get(), batch.text);
    };
  }
  record_reader reader(is_mapped ? byte_stream(records_of(input)) : std::move(file->text),
                       input.above);
  cli::scan(reader, threads_, own);
  if (has_scanned_) return;

  file->watch.require_same(file_watch::effort::full);
  if (copies) {
    input.copy_end = copy_->size();
    input.file.reset();
  }
  const std::string& path = paths_[index];
  if (input.above.has_title) {
    say(fmt::format("note: {}: the header is on line {}; the lines above it are left out",
                    name_of_input(path), input.above.lines));
  }
  note_count(path, "keys that start or end with a space, which --trim would remove",
             options_.integer_keys ? 0 : spaced_keys);
  note_count(path, "records with an empty key, which is never inserted or matched", empty_keys);
}

void input_files::require_same_text(file_watch::effort how) {
  for (std::size_t i = 0; i < kept_.size(); ++i) {
    if (kept_[i].file) naming_faults(i, [&] { kept_[i].file->watch.require_same(how); });
  }
}

}  // namespace maybeset::cli
