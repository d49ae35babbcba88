#include "maybeset/any_filter.hpp"

#include <algorithm>

namespace maybeset {

std::vector<std::byte> any_filter::to_bytes() const {
  std::vector<std::byte> bytes;
  write([&bytes](std::span<const std::byte> piece) {
    // Room for the checksums that follow an array, so that it is not copied again.
    const std::size_t needed = bytes.size() + piece.size();
    if (needed > bytes.capacity())
      bytes.reserve(std::max(needed + needed / 1024 + 256, 2 * bytes.size()));
    bytes.insert(bytes.end(), piece.begin(), piece.end());
  });
  return bytes;
}

void any_filter::save(const std::filesystem::path& path) const {
  locked_file file(path);
  save(file);
}

void any_filter::save(locked_file& file) const {
  file.replace([this](const byte_sink& sink) { write(sink); });
}

void require_answer_for_each(const key_batch& keys, std::span<bool> answers) {
  if (keys.size() != answers.size()) {
    throw error(error_code::invalid_argument,
                "there are " + std::to_string(keys.size()) + " keys but room for " +
                    std::to_string(answers.size()) + " answers; pass one for each key");
  }
}

}  // namespace maybeset
