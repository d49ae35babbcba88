#include "maybeset/core/concurrent.hpp"

#include <optional>

#include "filters/hashed_chunks.hpp"
#include "filters/shared_layers.hpp"
#include "layout/growth.hpp"
#include "layout/sizing.hpp"

namespace maybeset::core {
namespace {

const filter_header& with_known_kind(const filter_header& header) {
  if (header.hasher.kind() == key_kind::unset) {
    throw error(error_code::invalid_argument, "a concurrent filter must be given its kind of key");
  }
  return header;
}

stored_array borrow(const array_header& header, const bit_memory& memory) {
  const std::span words(memory.unchecked_words(), memory.size_in_bytes() / 8);
  return {header, bit_memory::borrowed(std::as_writable_bytes(words))};
}

/// Checks the arrays as a plain filter would, without copying them.
std::vector<layer> take_layers(stored_filter& stored) {
  stored_filter view{stored.header, {}};
  for (stored_array& array : stored.arrays) {
    if (array.memory.is_mapped()) array.memory = bit_memory(array.memory);
    view.arrays.push_back(borrow(array.header, array.memory));
  }
  const growing checked(std::move(view));
  std::vector<layer> layers;
  for (stored_array& array : stored.arrays) layers.emplace_back(std::move(array));
  return layers;
}

}  // namespace

concurrent::concurrent(key_hasher hasher, key_count capacity, double error_rate)
    : native_filter(with_known_kind(
          new_header(filter_type::growing, std::move(hasher), capacity.value, error_rate))),
      layers_(std::make_unique<shared_layers>(header_, std::vector<layer>())) {}

concurrent::concurrent(stored_filter stored)
    : native_filter(with_known_kind(stored.header)),
      layers_(std::make_unique<shared_layers>(header_, take_layers(stored))) {}

concurrent::concurrent(const concurrent& other) : native_filter(other.header_) {
  other.layers_->while_paused([&] {
    const std::span<const layer> layers = other.layers_->layers();
    layers_ = std::make_unique<shared_layers>(header_, std::vector(layers.begin(), layers.end()));
  });
}

concurrent::concurrent(concurrent&& other) noexcept = default;
concurrent& concurrent::operator=(const concurrent& other) { return *this = concurrent(other); }
concurrent& concurrent::operator=(concurrent&& other) noexcept = default;
concurrent::~concurrent() = default;

void concurrent::as_plain(const std::function<void(growing&)>& work) const {
  layers_->while_paused([&] {
    stored_filter view{header_, {}};
    for (const layer& one : layers_->layers()) {
      view.arrays.push_back(borrow(one.view().header, one.memory()));
    }
    growing plain(std::move(view));
    work(plain);
  });
}

growing concurrent::snapshot() const {
  std::optional<growing> copy;
  as_plain([&copy](const growing& plain) { copy.emplace(plain); });
  return std::move(copy).value();
}

void concurrent::insert_one(key_hash key) { layers_->insert({&key.low, &key.high, 1}, nullptr); }

bool concurrent::may_contain_one(key_hash key) const { return layers_->may_contain(key); }

bool concurrent::try_insert_one(key_hash key) {
  bool is_new = false;
  layers_->insert({&key.low, &key.high, 1}, &is_new);
  return is_new;
}

void concurrent::insert(const key_batch& keys, threads limit) {
  hasher().require(keys.kind());
  for_each_chunk(keys, hasher(), {limit},
                 [&](const hash_span& hashes, std::size_t) { layers_->insert(hashes, nullptr); });
}

void concurrent::may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const {
  require_answer_for_each(keys, answers);
  hasher().require(keys.kind());
  for_each_chunk(keys, hasher(), {limit}, [&](const hash_span& hashes, std::size_t first) {
    layers_->may_contain(hashes, &answers[first]);
  });
}

void concurrent::try_insert(const key_batch& keys, std::span<bool> answers) {
  require_answer_for_each(keys, answers);
  hasher().require(keys.kind());
  for_each_chunk(keys, hasher(), {}, [&](const hash_span& hashes, std::size_t first) {
    layers_->insert(hashes, &answers[first]);
  });
}

std::uint64_t concurrent::capacity() const {
  return planned_capacity(header_.capacity, header_.error_rate, layers_->layers().size());
}

std::uint64_t concurrent::size_in_bytes() const {
  std::uint64_t size = 0;
  for (const layer& one : layers_->layers()) size += one.shape().size_in_bytes();
  return size;
}

filter_info concurrent::info() const {
  filter_info result;
  as_plain([&result](const growing& plain) { result = plain.info(); });
  return result;
}

// These three copy the other filter first, so that no thread ever waits while it pauses one.

void concurrent::merge(const any_filter& other) {
  require_same_header(other);
  const growing twin = static_cast<const concurrent&>(other).snapshot();
  as_plain([&twin](growing& plain) { plain.merge(twin); });
  layers_->forget_room();
}

void concurrent::intersect(const any_filter& other) {
  require_same_header(other);
  const growing twin = static_cast<const concurrent&>(other).snapshot();
  as_plain([&twin](growing& plain) { plain.intersect(twin); });
}

bool concurrent::equals(const any_filter& other) const {
  if (!has_same_header(other)) return false;
  const growing twin = static_cast<const concurrent&>(other).snapshot();
  bool same = false;
  as_plain([&](const growing& plain) { same = plain.equals(twin); });
  return same;
}

void concurrent::clear() {
  layers_ = std::make_unique<shared_layers>(header_, std::vector<layer>());
}

void concurrent::write(const byte_sink& sink) const {
  as_plain([&sink](const growing& plain) { plain.write(sink); });
}

}  // namespace maybeset::core
