#include "input/record_format.hpp"

namespace maybeset::cli {
namespace {

class lines final : public record_format {
 public:
  using record_format::record_format;

  void parse(record_batch& batch) const override {
    if (batch.split_lines()) return;
    batch.revise([&](std::string_view line, std::size_t begin, std::size_t end) {
      std::string_view key = without_marks(line);
      while (key.ends_with('\r') && terminator() == '\n') key.remove_suffix(1);
      if (key.empty()) {
        ++batch.blank;
      } else if (add(batch, key, begin, end) && key.size() != line.size()) {
        // Release 1.0 left out only one CR and one mark.
        batch.add_former_key(line.substr(line.starts_with(utf8_mark) ? utf8_mark.size() : 0));
      }
    });
  }
};

}  // namespace

std::unique_ptr<record_format> line_format(char terminator, const input_options& options) {
  return std::make_unique<lines>(terminator, options);
}

}  // namespace maybeset::cli
