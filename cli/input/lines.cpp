#include "input/record_format.hpp"

namespace maybeset::cli {
namespace {

class lines final : public record_format {
 public:
  using record_format::record_format;

  void parse(record_batch& batch) const override {
    for_each_line(batch, [&](std::string_view line, std::size_t begin, std::size_t end) {
      batch.add(line, begin, end);
    });
  }
};

}  // namespace

std::unique_ptr<record_format> line_format(char terminator) {
  return std::make_unique<lines>(terminator);
}

}  // namespace maybeset::cli
