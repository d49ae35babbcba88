// The tool's input: compression, encodings, lines, tables and JSON Lines.
// The first two bytes choose the options, and the rest is the file.

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "input/record_reader.hpp"
#include "input/scan.hpp"
#include "support.hpp"

namespace maybeset::fuzz {
namespace {

using namespace cli;

/// A pipe that gives a few bytes at a time, with pauses.
class trickle final : public byte_source {
 public:
  explicit trickle(std::string_view bytes) : rest_(bytes), step_(1 + bytes.size() % 61) {}

  bool ready(int /*milliseconds*/) override { return rest_.size() % 3 != 0; }
  std::size_t read(std::span<char> out) override {
    const std::size_t count = rest_.copy(out.data(), std::min(out.size(), step_));
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
  std::size_t step_;
};

input_options options_from(unsigned char key, unsigned char flags) {
  const std::array<const char*, 8> columns{"", "1", "2", "id", "3", "", "", ""};
  const std::array<const char*, 8> fields{"", "", "", "", "", "id", "/a/0/id", ""};
  const std::array<const char*, 8> encodings{"", "", "", "", "", "utf-16le", "utf-16be", "cp1252"};
  input_options options;
  options.column = columns[key & 7];
  options.json_field = fields[key & 7];
  options.encoding = encodings[key >> 5];
  if ((key & 8) != 0) options.delimiter = ':';
  options.header = (flags & 1) != 0;
  if ((flags & 2) != 0) options.quotes = (key & 16) != 0;
  options.lenient = (flags & 4) != 0;
  if ((flags & 8) != 0) options.terminator = '\0';
  options.integer_keys = (flags & 16) != 0;
  if ((flags & 32) != 0) options.escapes = true;
  if ((flags & 64) != 0) options.trim = true;
  options.any_bytes = (flags & 128) != 0;
  options.window_log = 27;  // libFuzzer counts memory that is never touched.
  return options;
}

/// Each key followed by its record, or nothing if the input is refused.
std::optional<std::vector<std::string>> parse(byte_stream bytes, const input_options& options,
                                              key_kind kind) {
  std::vector<std::string> found;
  std::size_t text_size = 0;
  scan_steps steps;
  steps.in_order = [&](record_batch& batch) {
    text_size += batch.text.size();
    if (text_size > (1 << 18)) throw bad_input("enough: a few compressed bytes can hold gigabytes");
    batch.keys_as(kind);
    std::size_t end = 0;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      require(batch.extents()[i].begin >= end, "records are in order, and do not overlap");
      end = batch.extents()[i].end;
      require(end <= batch.text.size(), "records lie in the text");
      found.emplace_back(batch.keys()[i]);
      found.emplace_back(batch.record(i));
    }
  };
  const bool accepted = accepts<bad_input>([&] {
    byte_stream text = open_text(std::move(bytes), options);
    const preamble above = read_preamble(text, options);
    record_reader reader(std::move(text), above);
    scan(reader, 1, steps);
  });
  return accepted ? std::optional(std::move(found)) : std::nullopt;
}

}  // namespace

void try_input(std::span<const std::byte> input) {
  if (input.size() < 2) return;
  const std::string_view all(reinterpret_cast<const char*>(input.data()), input.size());
  const input_options options = options_from(all[0], all[1]);
  const key_kind kind = options.integer_keys ? key_kind::integer : key_kind::text;
  const std::string_view file = all.substr(2);
  require(parse(byte_stream(file), options, kind) ==
              parse(byte_stream(std::make_unique<trickle>(file)), options, kind),
          "a file and a pipe give the same keys");
}

}  // namespace maybeset::fuzz
