#include "keys/gatherer.hpp"

#include <concepts>
#include <cstring>
#include <memory>
#include <span>

namespace maybeset::python {

void gatherer::run(const slice_visitor& visit, const std::function<void(gatherer&)>& feed) {
  // Not on the stack: a generator may start another batch, as deep as Python lets it.
  const std::unique_ptr<gatherer> keys(new gatherer(visit));
  try {
    feed(*keys);
  } catch (const std::exception&) {
    keys->flush();
    throw;
  }
  keys->flush();
}

void gatherer::take_slowly(PyObject* object) {
  visit_key(object, [&]<class Key>(Key key, [[maybe_unused]] PyObject* owner) {
    if constexpr (std::same_as<Key, std::string_view>) {
      switch_to(key_kind::text);
      push(key, owner);
    } else if constexpr (std::same_as<Key, integer_key>) {
      switch_to(key_kind::integer);
      push(key);
    } else {
      nulls_[null_count_] = count_ + null_count_;
      if (++null_count_ == max_rows) flush();
    }
  });
}

void gatherer::switch_to(key_kind kind) {
  if (kind == kind_) return;
  flush();
  kind_ = kind;
}

key_batch gatherer::batch() const {
  if (kind_ == key_kind::text) return std::span(texts_.data(), count_);
  if (std::memchr(above_int64_.data(), 1, count_) == nullptr) {
    return std::span(reinterpret_cast<const std::int64_t*>(integers_.data()), count_);
  }
  return key_batch::of_integers(count_, [this](std::size_t i) {
    integer_key key(integers_[i]);
    key.above_int64 = above_int64_[i];
    return key;
  });
}

void gatherer::flush() {
  if (count_ + null_count_ == 0) return;
  try {
    visit_({batch(), {nulls_.data(), null_count_}});
  } catch (const std::exception&) {
    clear();  // A slice that fails is not visited again.
    throw;
  }
  clear();
}

void gatherer::clear() {
  if (kind_ == key_kind::text) {
    for (PyObject* owner : std::span(owners_.data(), count_)) Py_DECREF(owner);
  }
  count_ = null_count_ = text_bytes_ = 0;
}

}  // namespace maybeset::python
