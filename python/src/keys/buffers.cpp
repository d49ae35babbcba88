// Keys from NumPy arrays, and anything else with the buffer protocol.

#include <algorithm>
#include <bit>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "keys/gatherer.hpp"
#include "keys/integer_types.hpp"
#include "keys/slices.hpp"

namespace nb = nanobind;

namespace maybeset::python {
namespace {

static_assert(std::endian::native == std::endian::little);

struct strided_array {
  const char* first;
  std::size_t size;
  std::ptrdiff_t stride;
  std::size_t item_size;
  bool big_endian;

  const char* operator[](std::size_t i) const {
    return first + static_cast<std::ptrdiff_t>(i) * stride;
  }
  /// NumPy pads text with zeros, and drops them when it hands an item out.
  std::string_view unpadded(std::size_t i) const {
    const char* item = (*this)[i];
    std::size_t length = item_size;
    for (; length >= 8; length -= 8) {
      const auto tail = element<std::uint64_t>(item + length - 8);
      if (tail != 0) return {item, length - std::countl_zero(tail) / 8};
    }
    while (length > 0 && item[length - 1] == 0) --length;
    return {item, length};
  }
};

template <class T>
T byte_swapped(T value) {
  return static_cast<T>(__builtin_bswap64(static_cast<std::uint64_t>(value)) >>
                        (64 - 8 * sizeof(T)));
}

key_batch integers(const strided_array& array, bool is_signed) {
  return visit_integer_type(array.item_size, is_signed, [&]<class T>(T) {
    if (array.stride == sizeof(T) && !array.big_endian) {
      return packed_integers<T>(array.first, array.size);
    }
    return key_batch::of_integers(array.size, [array](std::size_t i) {
      const T value = element<T>(array[i]);
      return array.big_endian ? byte_swapped(value) : value;
    });
  });
}

/// Writes an item of a UTF-32 array to `out` as UTF-8, which is never longer.
std::string_view as_utf8(const strided_array& array, std::size_t i, char* out) {
  const char* item = array[i];
  const std::size_t length = (array.unpadded(i).size() + 3) / 4;
  const unsigned shift = array.big_endian ? 24 : 0;
  std::uint32_t all_bits = 0;
  for (std::size_t at = 0; at < length; ++at) {
    const auto unit = element<std::uint32_t>(item, at);
    all_bits |= unit;
    out[at] = static_cast<char>(unit >> shift);
  }
  if ((all_bits & ~(0x7fU << shift)) == 0) return {out, length};

  int order = array.big_endian ? 1 : -1;
  const auto text =
      nb::steal(PyUnicode_DecodeUTF32(item, static_cast<Py_ssize_t>(4 * length), nullptr, &order));
  if (!text) throw nb::python_error();
  const std::string_view encoded = text_of(text.ptr());
  return {out, encoded.copy(out, array.item_size)};
}

void read_utf32(const strided_array& array, const slice_visitor& visit) {
  constexpr std::size_t buffer_size = std::size_t{1} << 17;
  const std::size_t rows = std::min(array.size, 1 + buffer_size / (1 + array.item_size));
  std::string buffer(rows * array.item_size, '\0');
  std::vector<std::string_view> texts;
  for (std::size_t first = 0; first < array.size; first += rows) {
    texts.clear();
    char* out = buffer.data();
    for (std::size_t i = first; i < std::min(array.size, first + rows); ++i) {
      out += texts.emplace_back(as_utf8(array, i, out)).size();
    }
    visit({std::span<const std::string_view>(texts)});
  }
}

void read_objects(const strided_array& array, const slice_visitor& visit) {
  const auto object_at = [array](std::size_t i) {
    auto* object = static_cast<PyObject*>(element<void*>(array[i]));
    return object != nullptr ? object : Py_None;
  };
  gatherer::run(visit, [&](gatherer& gather) {
    gather.take_all([size = array.size] { return size; }, object_at);
  });
}

}  // namespace

bool read_buffer(nb::handle keys, const slice_visitor& visit) {
  if (PyObject_CheckBuffer(keys.ptr()) == 0) return false;
  Py_buffer view;
  if (PyObject_GetBuffer(keys.ptr(), &view, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();  // Some NumPy types have no buffer, but can be iterated.
    return false;
  }
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&view, PyBuffer_Release);
  if (view.ndim != 1) return false;

  // A format is a byte order and a length, both optional, and then one letter.
  const std::string_view format = view.format;
  const strided_array array{
      static_cast<const char*>(view.buf), static_cast<std::size_t>(view.shape[0]),
      view.strides != nullptr ? view.strides[0] : view.itemsize,
      static_cast<std::size_t>(view.itemsize), format.starts_with('>') || format.starts_with('!')};
  const char letter = format.back();
  const bool is_signed = std::string_view("bhilqn").find(letter) != std::string_view::npos;
  if (is_signed || std::string_view("BHILQN").find(letter) != std::string_view::npos) {
    slice_batch(integers(array, is_signed), visit);
  } else if (letter == 's') {
    const auto text_at = [array](std::size_t i) { return array.unpadded(i); };
    slice_batch(key_batch::of_text(array.size, text_at), visit);
  } else if (letter == 'w') {
    read_utf32(array, visit);
  } else if (letter == 'O') {
    read_objects(array, visit);
  } else {
    return false;
  }
  return true;
}

}  // namespace maybeset::python
