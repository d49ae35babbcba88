#include "maybeset/core/fixed.hpp"

#include <utility>

#include "filters/bulk.hpp"
#include "filters/hashed_chunks.hpp"
#include "layout/growth.hpp"
#include "layout/sizing.hpp"

namespace maybeset::core {
namespace {

double allowed_rate(double error_rate) {
  require_error_rate(error_rate);
  return error_rate * (1 - collision_share);
}

layer_shape shape_within(std::uint64_t size_in_bytes, double error_rate) {
  return shape_for_size(size_in_bytes, sizing_rate(allowed_rate(error_rate)));
}

layer_shape shape_holding(key_count capacity, double error_rate) {
  return shape_for_keys(capacity.value, sizing_rate(allowed_rate(error_rate)));
}

stored_array& only_array(stored_filter& stored) {
  require_type(stored, filter_type::fixed);
  require_stored(stored.arrays.size() == 1 && stored.arrays[0].header.tag == 0 &&
                     stored.header.error_rate != 0 && stored.header.state == 0,
                 "its header is not that of a fixed filter");
  return stored.arrays[0];
}

}  // namespace

fixed::fixed(key_hasher hasher, key_count capacity, double error_rate)
    : native_filter(new_header(filter_type::fixed, std::move(hasher), capacity.value, error_rate)),
      layer_(shape_holding(capacity, error_rate)) {}

fixed::fixed(key_hasher hasher, double error_rate, layer bits)
    : native_filter(new_header(filter_type::fixed, std::move(hasher),
                               capacity_of(bits.shape(), sizing_rate(allowed_rate(error_rate))),
                               error_rate)),
      layer_(std::move(bits)) {}

fixed::fixed(stored_filter stored)
    : native_filter(stored.header), layer_(std::move(only_array(stored))) {}

fixed fixed::of_size(key_hasher hasher, std::uint64_t size_in_bytes, double error_rate) {
  return {std::move(hasher), error_rate, layer(shape_within(size_in_bytes, error_rate))};
}

fixed fixed::over(key_hasher hasher, std::span<std::byte> buffer, double error_rate) {
  const layer_shape shape = shape_within(buffer.size(), error_rate);
  return {std::move(hasher),
          error_rate,
          {shape, bit_memory::borrowed(buffer.first(shape.size_in_bytes()))}};
}

fixed fixed::over(key_hasher hasher, std::span<const std::byte> buffer, double error_rate) {
  const layer_shape shape = shape_within(buffer.size(), error_rate);
  return {std::move(hasher),
          error_rate,
          {shape, bit_memory::mapped(buffer.first(shape.size_in_bytes()), nullptr)}};
}

std::uint64_t fixed::size_for(key_count capacity, double error_rate) {
  return shape_holding(capacity, error_rate).size_in_bytes();
}

filter_info fixed::info() const {
  filter_info result = info_with(layer_.usage());
  result.details = {{"seed", hasher().seed()}};
  return result;
}

void fixed::insert(const key_batch& keys, threads limit) {
  hasher().adopt(keys.kind());
  bulk_insert(layer_, keys, hasher(), limit);
}

void fixed::may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const {
  require_answer_for_each(keys, answers);
  hasher().require(keys.kind());
  for_each_span(keys, hasher(), limit, [&](const hash_span& hashes, std::size_t first) {
    layer_.may_contain(hashes, answers.data() + first);
  });
}

void fixed::try_insert(const key_batch& keys, std::span<bool> answers) {
  require_answer_for_each(keys, answers);
  hasher().adopt(keys.kind());
  for_each_chunk(keys, hasher(), {}, [&](const hash_span& hashes, std::size_t first) {
    layer_.try_insert(hashes, &answers[first]);
  });
}

const fixed& fixed::twin(const any_filter& other) const {
  require_same_header(other);
  const auto& result = static_cast<const fixed&>(other);
  require_same_shape(layer_.shape(), result.layer_.shape());
  return result;
}

void fixed::merge(const any_filter& other) {
  const fixed& addend = twin(other);
  require_room_for(layer_, addend.layer_, allowed_rate(header_.error_rate));
  layer_.merge(addend.layer_);
  adopt_kind_of(addend);
}

void fixed::intersect(const any_filter& other) {
  const fixed& limit = twin(other);
  layer_.intersect(limit.layer_);
  adopt_kind_of(limit);
}

bool fixed::equals(const any_filter& other) const {
  return has_same_header(other) && layer_ == static_cast<const fixed&>(other).layer_;
}

void fixed::write(const byte_sink& sink) const {
  const array_view array = layer_.view();
  write_stored(header_, {&array, 1}, sink);
}

}  // namespace maybeset::core
