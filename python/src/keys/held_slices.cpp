#include "keys/held_slices.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "keys/exported_buffer.hpp"
#include "keys/key.hpp"
#include "maybeset/error.hpp"

namespace nb = nanobind;

namespace maybeset::python {
namespace {

/// What a slice refers to, once the reader has moved on.
class slice_store {
 public:
  explicit slice_store(std::shared_ptr<const void> source = {}) : source_(std::move(source)) {}

  void add_nulls(const key_slice& slice) {
    for (const std::size_t null : slice.nulls) nulls_.push_back(rows_ + null);
    rows_ += slice.rows();
  }

  /// Text is not copied.
  void add_keys(const key_batch& keys) {
    if (keys.kind() == key_kind::text) {
      append(texts_, keys.size(), [&](auto room) { return keys.texts(0, room); });
      return;
    }
    const std::size_t first = integers_.size();
    append(integers_, keys.size(), [&](auto room) { return keys.integers(0, room); });
    if (keys.integer_array() != nullptr && !keys.is_unsigned_array()) return;
    // Only negative keys change with a twist.
    std::vector<std::uint64_t> scratch(keys.size());
    const std::span<const std::uint64_t> twisted = keys.integers(0, scratch, 1);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (twisted[i] >> 63 == 0 || twisted[i] != integers_[first + i]) continue;
      above_int64_.resize(integers_.size());
      above_int64_[first + i] = true;
    }
  }

  void copy_text() {
    std::size_t size = 0;
    for (const std::string_view text : texts_) size += text.size();
    bytes_ = std::make_unique_for_overwrite<char[]>(size);
    char* out = bytes_.get();
    for (std::string_view& text : texts_) {
      text = {out, text.copy(out, text.size())};
      out += text.size();
    }
  }

  std::span<const std::size_t> nulls() const { return nulls_; }

  key_batch keys() const {
    if (!texts_.empty()) return std::span(texts_);
    if (above_int64_.empty()) {
      return std::span(reinterpret_cast<const std::int64_t*>(integers_.data()), integers_.size());
    }
    return key_batch::of_integers(integers_.size(), [this](std::size_t i) {
      integer_key key(integers_[i]);
      key.above_int64 = i < above_int64_.size() && above_int64_[i];
      return key;
    });
  }

 private:
  /// `read(room)` gives the items either there or in place.
  template <class T, class Read>
  static void append(std::vector<T>& all, std::size_t count, Read read) {
    all.resize(all.size() + count);
    const std::span<T> room = std::span(all).last(count);
    const std::span<const T> items = read(room);
    if (items.data() != room.data()) std::ranges::copy(items, room.begin());
  }

  std::shared_ptr<const void> source_;
  std::size_t rows_ = 0;
  std::vector<std::size_t> nulls_;
  std::vector<std::string_view> texts_;
  std::unique_ptr<char[]> bytes_;
  std::vector<std::uint64_t> integers_;
  std::vector<bool> above_int64_;
};

/// Nulls, and plain keys of one kind. It runs no Python code, so the rows cannot change meanwhile.
bool are_sound(std::span<PyObject* const> rows) {
  constexpr std::size_t ahead = 32;
  bool has_text = false;
  bool has_integers = false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i + ahead < rows.size()) __builtin_prefetch(rows[i + ahead]);
    PyObject* const row = rows[i];
    if (row == nullptr || row == Py_None) continue;
    // The conversions throw for a lone surrogate, and for more than 64 bits.
    if (PyLong_Check(row)) {
      integer_of(row);
      has_integers = true;
      continue;
    }
    if (PyUnicode_Check(row)) {
      text_of(row);
    } else if (!PyBytes_Check(row)) {
      return false;
    }
    has_text = true;
  }
  return !(has_text && has_integers);
}

/// The same slice, valid for as long as it lives. Keys that have an owner stay in place.
key_slice held(key_slice&& slice) {
  if (slice.owner && slice.nulls.empty()) return std::move(slice);
  const auto store = std::make_shared<slice_store>(slice.owner);
  store->add_nulls(slice);
  if (slice.owner) return {std::move(slice.keys), store->nulls(), store};
  store->add_keys(slice.keys);
  store->copy_text();
  return {store->keys(), store->nulls(), store};
}

}  // namespace

std::vector<key_slice> read_whole(nb::handle keys) {
  std::vector<key_slice> slices;
  key_kind kind = key_kind::unset;
  for_each_slice(keys, [&](key_slice&& slice) {
    if (slice.keys.size() != 0) {
      if (kind != key_kind::unset && kind != slice.keys.kind()) {
        throw error(error_code::wrong_key_kind,
                    "a filter holds one kind of key, and this batch has both text and integers");
      }
      kind = slice.keys.kind();
    }
    slices.push_back(held(std::move(slice)));
  });
  return slices;
}

bool has_only_sound_objects(nb::handle keys) {
  if (PyList_CheckExact(keys.ptr())) {
    return are_sound({PySequence_Fast_ITEMS(keys.ptr()), nb::len(keys)});
  }
  if (PyObject_CheckBuffer(keys.ptr()) == 0) return false;
  const exported_buffer buffer(keys.ptr());
  const Py_buffer& view = buffer.view();
  return buffer.item_letter() == 'O' && PyBuffer_IsContiguous(&view, 'C') != 0 &&
         are_sound({static_cast<PyObject* const*>(view.buf), view.len / sizeof(PyObject*)});
}

key_slice joined(std::span<const key_slice> slices) {
  const auto store = std::make_shared<slice_store>();
  for (const key_slice& slice : slices) {
    store->add_nulls(slice);
    store->add_keys(slice.keys);
  }
  return {store->keys(), store->nulls(), store};
}

}  // namespace maybeset::python
