// Keys from NumPy arrays, and anything else with the buffer protocol.

#include <algorithm>
#include <bit>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gil.hpp"
#include "keys/exported_buffer.hpp"
#include "keys/gatherer.hpp"
#include "keys/integer_types.hpp"
#include "keys/slices.hpp"
#include "maybeset/error.hpp"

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

bool is_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    if (lead < 0x80) continue;
    const int length = std::countl_one(lead);
    char32_t code = lead & (0x7f >> length);
    for (int i = 1; i < length; ++i, ++at) {
      if (at == text.size() || (text[at] & 0xc0) != 0x80) return false;
      code = code << 6 | (text[at] & 0x3f);
    }
    const char32_t lowest = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
    if (length > 4 || code < lowest || code > 0x10ffff || code >> 11 == 0xd800 >> 11) return false;
  }
  return true;
}

bool is_ascii(std::string_view text) {
  char all_bits = 0;
  for (const char byte : text) all_bits |= byte;
  return (all_bits & 0x80) == 0;
}

/// Zeros at the end of text are padding, but those of a digest are part of the key.
void require_padded_items_to_be_text(const strided_array& array) {
  constexpr std::size_t run = 256;
  const bool is_packed = array.stride == static_cast<std::ptrdiff_t>(array.item_size);
  for (std::size_t first = 0; first < array.size; first += run) {
    const std::size_t count = std::min(run, array.size - first);
    if (is_packed && is_ascii({array[first], count * array.item_size})) continue;
    for (std::size_t i = first; i < first + count; ++i) {
      const std::string_view item = array.unpadded(i);
      if (item.size() == array.item_size || is_utf8(item)) continue;
      throw error(error_code::invalid_argument,
                  "an item of this NumPy S array is not UTF-8 and ends in a zero byte, which may "
                  "be padding or part of the key. For digests, which keep their zeros, pass a V "
                  "array: keys.view('V" +
                      std::to_string(array.item_size) + "'). To drop them: keys.astype(object)");
    }
  }
}

void read_padded(const strided_array& array, const slice_visitor& visit) {
  constexpr std::size_t long_check = std::size_t{1} << 20;  // In bytes.
  for (std::size_t first = 0; first < array.size; first += max_slice_rows) {
    strided_array part = array;
    part.first = array[first];
    part.size = std::min(max_slice_rows, array.size - first);
    std::optional<gil_release> released;
    if (part.size * part.item_size >= long_check) released.emplace();
    require_padded_items_to_be_text(part);
    released.reset();
    visit({key_batch::of_text(part.size, [part](std::size_t i) { return part.unpadded(i); })});
  }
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
  const auto buffer = std::make_shared<const exported_buffer>(keys.ptr());
  const Py_buffer& view = buffer->view();
  if (view.ndim != 1) return false;

  const strided_array array{
      static_cast<const char*>(view.buf), static_cast<std::size_t>(view.shape[0]),
      view.strides != nullptr ? view.strides[0] : view.itemsize,
      static_cast<std::size_t>(view.itemsize), view.format[0] == '>' || view.format[0] == '!'};
  const slice_visitor visit_in_place = owned_by(buffer, visit);
  const char letter = buffer->item_letter();
  const bool is_signed = std::string_view("bhilqn").find(letter) != std::string_view::npos;
  if (is_signed || std::string_view("BHILQN").find(letter) != std::string_view::npos) {
    slice_batch(integers(array, is_signed), visit_in_place);
  } else if (letter == 's') {
    read_padded(array, visit_in_place);
  } else if (letter == 'x') {
    const auto bytes_at = [array](std::size_t i) {
      return std::string_view(array[i], array.item_size);
    };
    slice_batch(key_batch::of_text(array.size, bytes_at), visit_in_place);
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
