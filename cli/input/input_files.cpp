#include "input/input_files.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "input/input_file.hpp"
#include "system/failure.hpp"
#include "system/numbers.hpp"
#include "system/terminal.hpp"

namespace maybeset::cli {
namespace {

template <class Work>
void naming_faults(const std::string& path, Work work) {
  try {
    work();
  } catch (const bad_input& fault) {
    fail("{}: {}", name_of_input(path), fault.what());
  }
}

shared_text copy_to_temporary_file(input_file& file, bool null_data, progress_bar& progress) {
  constexpr std::size_t piece_size = std::size_t{256} << 10;
  temporary_file copy;
  // An endless record must not fill the disk. The first scan refuses it, with its line number.
  for (std::size_t unended = 0; unended <= max_record_size + piece_size;) {
    file.text.read_more(piece_size);
    const std::string_view piece = file.text.pending();
    if (piece.empty()) break;
    copy.append(piece);
    file.text.consume(piece.size());
    const bool ends_record =
        null_data ? piece.find('\0') != npos : piece.find('\n') != npos || piece.find('\r') != npos;
    unended = ends_record ? 0 : unended + piece.size();
    progress.update(file.bytes_read, 0);
  }
  return copy.map();
}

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

void report(const std::string& path, const record_reader& reader, std::uint64_t empty_keys) {
  if (reader.has_title()) {
    say(fmt::format("note: {}: the header is on line {}; the lines above it are left out",
                    name_of_input(path), reader.lines_before()));
  }
  if (empty_keys != 0) {
    say(fmt::format("note: {}: records with an empty key, which is never inserted or matched: {}",
                    name_of_input(path), format_count(empty_keys)));
  }
}

}  // namespace

input_files::input_files(std::vector<std::string> paths, input_options options, unsigned threads)
    : paths_(std::move(paths)), options_(std::move(options)), threads_(threads) {
  if (paths_.empty()) paths_.emplace_back("-");
  for (const std::string& path : paths_) {
    const auto size = inspect_input(path);
    is_typed_ |= path == "-" && ::isatty(STDIN_FILENO) == 1;
    size_ = size_ && size ? std::optional(*size_ + *size) : std::nullopt;
  }
}

void input_files::keep() {
  std::uint64_t total = 0;
  for (const std::string& path : paths_) {
    naming_faults(path, [&] {
      input_file file(path, options_);
      progress_bar progress(is_typed_ ? "" : "reading", inspect_input(path));
      kept_.push_back(file.mapping ? shared_text{file.text.pending(), file.mapping}
                                   : copy_to_temporary_file(file, options_.null_data, progress));
    });
    total += kept_.back().text.size();
  }
  size_ = total;
}

void input_files::scan(std::string_view label, const scan_steps& steps,
                       const std::function<void(std::string_view, char)>& on_header) {
  progress_bar progress(is_typed_ ? "" : label, size_);
  std::uint64_t bytes = 0;
  std::uint64_t keys = 0;
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    naming_faults(paths_[i], [&] {
      std::optional<input_file> file;
      if (kept_.empty()) file.emplace(paths_[i], options_);
      const bool is_mapped = !file || file->mapping;
      record_reader reader(file ? std::move(file->text) : byte_stream(kept_[i].text), options_);
      if (on_header && !reader.header().empty()) {
        on_header(reader.header(), reader.format().terminator());
      }

      const std::uint64_t bytes_before = bytes;
      std::uint64_t empty_keys = 0;
      page_dropper pages;
      const auto finish = [&](record_batch& batch) {
        if (steps.in_order) steps.in_order(batch);
        if (is_mapped && drops_pages_) pages.reach(batch.text.data());
        bytes = is_mapped ? bytes + batch.text.size() : bytes_before + file->bytes_read;
        keys += batch.size();
        empty_keys += batch.empty_keys;
        progress.update(bytes, keys);
      };
      cli::scan(reader, threads_, {steps.in_parallel, finish});
      if (!has_scanned_) report(paths_[i], reader, empty_keys);
    });
  }
  has_scanned_ = true;
}

}  // namespace maybeset::cli
