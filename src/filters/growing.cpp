#include "maybeset/core/growing.hpp"

#include <utility>

#include "filters/hashed_chunks.hpp"
#include "layout/growth.hpp"
#include "layout/sizing.hpp"

namespace maybeset::core {
namespace {

std::vector<layer> take_layers(stored_filter& stored) {
  require_type(stored, filter_type::growing);
  std::vector<layer> layers;
  for (stored_array& array : stored.arrays) {
    require_stored(array.header.tag == 0 && stored.header.state == 0,
                   "its header has a field that must be 0");
    layers.emplace_back(std::move(array));
  }
  return layers;
}

}  // namespace

growing::growing(key_hasher hasher, key_count capacity, double error_rate)
    : native_filter(
          new_header(filter_type::growing, std::move(hasher), capacity.value, error_rate)),
      layers_(capacity.value, error_rate, header_.hasher.wide()) {}

growing::growing(stored_filter stored)
    : native_filter(stored.header),
      layers_(header_.capacity, header_.error_rate, header_.hasher.wide(), take_layers(stored)) {}

filter_info growing::info() const {
  filter_info result = info_with(layers_.usage());
  result.details = {{"layers", layers_.size()}, {"seed", hasher().seed()}};
  return result;
}

void growing::insert(const key_batch& keys, threads limit) {
  hasher().adopt(keys.kind());
  layers_.insert(keys, hasher(), limit);
}

void growing::may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const {
  require_answer_for_each(keys, answers);
  hasher().require(keys.kind());
  for_each_span(keys, hasher(), limit, [&](const hash_span& hashes, std::size_t first) {
    layers_.may_contain(hashes, answers.data() + first);
  });
}

void growing::try_insert(const key_batch& keys, std::span<bool> answers) {
  require_answer_for_each(keys, answers);
  hasher().adopt(keys.kind());
  for_each_chunk(keys, hasher(), {}, [&](const hash_span& hashes, std::size_t first) {
    layers_.try_insert(hashes, &answers[first]);
  });
}

const growing& growing::ungrown_twin(const any_filter& other) const {
  require_same_header(other);
  const auto& twin = static_cast<const growing&>(other);
  if (layers_.size() != 1 || twin.layers_.size() != 1) {
    throw error(
        error_code::mismatch,
        "a filter that has grown past its capacity of " + std::to_string(header_.capacity) +
            " cannot be combined; build each part with the total number of keys as its capacity");
  }
  require_same_shape(layers_[0].shape(), twin.layers_[0].shape());
  return twin;
}

void growing::merge(const any_filter& other) {
  const growing& twin = ungrown_twin(other);
  require_room_for(layers_[0], twin.layers_[0], plan_layer(0, header_.error_rate, 0).error_rate);
  layers_.edit_first().merge(twin.layers_[0]);
  adopt_kind_of(twin);
}

void growing::intersect(const any_filter& other) {
  const growing& twin = ungrown_twin(other);
  layers_.edit_first().intersect(twin.layers_[0]);
  adopt_kind_of(twin);
}

bool growing::equals(const any_filter& other) const {
  return has_same_header(other) && layers_ == static_cast<const growing&>(other).layers_;
}

void growing::write(const byte_sink& sink) const {
  std::vector<array_view> arrays;
  for (std::size_t i = 0; i < layers_.size(); ++i) arrays.push_back(layers_[i].view());
  write_stored(header_, arrays, sink);
}

}  // namespace maybeset::core
