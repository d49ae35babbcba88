#include "maybeset/core/native_filter.hpp"

#include "base/number_text.hpp"
#include "maybeset/core/layer.hpp"

namespace maybeset::core {
namespace {

constexpr std::string_view way_out =
    "; build each part the same way, with the total number of keys as its capacity";

/// What sets two filters apart; empty if nothing does.
std::string difference(const filter_header& a, const any_filter& other) {
  const auto* const native = dynamic_cast<const native_filter*>(&other);
  if (native == nullptr) return "format";
  const filter_header& b = native->header();
  const auto both = [](const std::string& what, std::string_view first, std::string_view second) {
    return what + " (" + std::string(first) + " and " + std::string(second) + ")";
  };
  if (a.type != b.type) return both("type", name_of(a.type), name_of(b.type));
  if (a.hasher.kind() != key_kind::unset && b.hasher.kind() != key_kind::unset &&
      (a.hasher.kind() != b.hasher.kind() || a.hasher.name() != b.hasher.name())) {
    return both("kind of key", a.hasher.describe(), b.hasher.describe());
  }
  if (a.capacity != b.capacity) {
    return both("capacity", std::to_string(a.capacity), std::to_string(b.capacity));
  }
  if (a.error_rate != b.error_rate) {
    return both("error rate", rate_text(a.error_rate, true), rate_text(b.error_rate, true));
  }
  if (a.hasher.seed() != b.hasher.seed()) {
    return both("seed", std::to_string(a.hasher.seed()), std::to_string(b.hasher.seed()));
  }
  return a.hasher.wide() != b.hasher.wide() ? "the width of their hashes" : "";
}

[[noreturn]] void refuse_unlike(const std::string& what) {
  throw error(error_code::mismatch, "the filters differ in " + what + std::string(way_out));
}

}  // namespace

filter_info native_filter::basic_info() const {
  filter_info info;
  info.format = "maybeset";
  info.type = name_of(header_.type);
  info.key_type = hasher().describe();
  info.capacity = capacity();
  info.error_rate = header_.error_rate;
  info.size_in_bytes = size_in_bytes();
  return info;
}

filter_info native_filter::info_with(const layer_usage& usage) const {
  filter_info info = basic_info();
  info.fill = static_cast<double>(usage.set_bits) / (8 * static_cast<double>(info.size_in_bytes));
  info.estimated_count = usage.estimated_count;
  info.estimated_error_rate = usage.error_rate;
  return info;
}

void native_filter::require_same_header(const any_filter& other) const {
  const std::string what = difference(header_, other);
  if (!what.empty()) refuse_unlike(what);
  // A concurrent filter has the header of a plain one.
  if (typeid(*this) != typeid(other)) refuse_unlike("type");
}

bool native_filter::has_same_header(const any_filter& other) const {
  return typeid(*this) == typeid(other) && difference(header_, other).empty();
}

void native_filter::require_same_shape(const layer_shape& ours, const layer_shape& theirs) {
  if (ours != theirs) {
    refuse_unlike("size (" + std::to_string(ours.size_in_bytes()) + " and " +
                  std::to_string(theirs.size_in_bytes()) + " bytes)");
  }
}

void native_filter::require_union_within(double union_rate, double allowed_rate) const {
  if (union_rate > allowed_rate) {
    throw error(error_code::full, "the union is too full for the promised error rate of " +
                                      rate_text(header_.error_rate) + " (it would have " +
                                      rate_text(union_rate) + ")" + std::string(way_out));
  }
}

void native_filter::require_room_for(const layer& ours, const layer& theirs,
                                     double allowed_rate) const {
  const double rate = ours.error_rate_with(theirs);
  if (rate > allowed_rate && rate > ours.usage().error_rate && rate > theirs.usage().error_rate) {
    require_union_within(rate, allowed_rate);
  }
}

void native_filter::adopt_kind_of(const native_filter& other) {
  if (kind() == key_kind::unset) hasher() = other.hasher();
}

}  // namespace maybeset::core
