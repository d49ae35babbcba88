#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "keys/key.hpp"
#include "keys/slices.hpp"

namespace maybeset::python {

/// Collects the keys of Python objects, and visits them in slices so small that the objects are
/// still in the cache. Text is not copied: its object is kept alive instead.
class gatherer {
 public:
  /// Calls `feed(gatherer)`, then visits what is left, even if `feed` throws: keys taken from an
  /// iterator cannot be taken again.
  static void run(const slice_visitor& visit, const std::function<void(gatherer&)>& feed);

  /// Takes `object_at(i)` for as long as i < `size()`. Both are asked afresh for every key, because
  /// Python code that runs in between may change the collection.
  template <class Size, class ObjectAt>
  void take_all(Size size, ObjectAt object_at) {
    constexpr std::size_t ahead = 16;
    for (std::size_t i = 0; i < size(); ++i) {
      if (i + ahead < size()) {
        const auto* upcoming = reinterpret_cast<const char*>(object_at(i + ahead));
        __builtin_prefetch(upcoming);
        __builtin_prefetch(upcoming + 64);  // A str's text follows a header of 40 bytes or more.
      }
      take(object_at(i));
    }
  }

  [[gnu::always_inline]] void take(PyObject* object) {
    if (kind_ == key_kind::text && PyUnicode_Check(object)) return push(text_of(object), object);
    if (kind_ == key_kind::integer && PyLong_Check(object)) return push(integer_of(object));
    if (kind_ == key_kind::text && PyBytes_Check(object)) return push(bytes_of(object), object);
    take_slowly(object);
  }

 private:
  static constexpr std::size_t max_rows = 1024;
  /// Bounds what a generator of long keys leaves alive.
  static constexpr std::size_t max_text_bytes = std::size_t{1} << 22;

  explicit gatherer(const slice_visitor& visit) : visit_(visit) {}

  [[gnu::always_inline]] void push(std::string_view key, PyObject* owner) {
    const std::size_t at = count_++;
    texts_[at] = key;
    owners_[at] = Py_NewRef(owner);
    text_bytes_ += key.size();
    if (at + 1 == max_rows || text_bytes_ > max_text_bytes) [[unlikely]] {
      flush();
    }
  }
  [[gnu::always_inline]] void push(integer_key key) {
    const std::size_t at = count_++;
    integers_[at] = key.bits;
    above_int64_[at] = key.above_int64;
    if (at + 1 == max_rows) [[unlikely]] {
      flush();
    }
  }
  void take_slowly(PyObject* object);
  void switch_to(key_kind kind);
  key_batch batch() const;
  void flush();
  void clear();

  const slice_visitor& visit_;
  key_kind kind_ = key_kind::unset;
  std::size_t count_ = 0;
  std::size_t null_count_ = 0;
  std::size_t text_bytes_ = 0;
  std::array<bool, max_rows> above_int64_;
  std::array<std::uint64_t, max_rows> integers_;
  std::array<std::string_view, max_rows> texts_;
  std::array<PyObject*, max_rows> owners_;
  std::array<std::size_t, max_rows> nulls_;
};

}  // namespace maybeset::python
