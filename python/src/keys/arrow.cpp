// Keys from Arrow arrays and streams, through the PyCapsule interface.

#include <nanobind/stl/pair.h>

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>

#include "keys/arrow_abi.hpp"
#include "keys/arrow_types.hpp"
#include "keys/integer_types.hpp"
#include "keys/slices.hpp"
#include "maybeset/error.hpp"

namespace nb = nanobind;

namespace maybeset::python {
namespace {

/// Rows with nulls or a dictionary are listed first; the list should stay in the cache.
constexpr std::size_t max_listed_rows = std::size_t{1} << 18;

using arrow::integer_formats;
using arrow::is_integer;

template <class Visit>
auto visit_integer_format(std::string_view format, Visit visit) {
  const std::size_t place = integer_formats.find(format);
  return visit_integer_type(std::size_t{1} << (place / 2), place % 2 == 0, visit);
}

const char* buffer(const arrow::array& array, std::size_t index) {
  return static_cast<const char*>(array.buffers[index]);
}

/// `place_of(i)` is where key i lies in the array's buffers, with the array's offset included.
template <class PlaceOf>
key_batch keys_at(std::string_view format, const arrow::array& array, std::size_t count,
                  PlaceOf place_of) {
  const auto texts = [&](auto text_at) {
    return key_batch::of_text(count, [=](std::size_t i) { return text_at(place_of(i)); });
  };
  const auto with_offsets = [&]<class Offset>(Offset) {
    return texts([offsets = buffer(array, 1), data = buffer(array, 2)](std::size_t place) {
      const auto start = element<Offset>(offsets, place);
      return std::string_view(data + start, element<Offset>(offsets, place + 1) - start);
    });
  };
  if (format == "u" || format == "z") return with_offsets(std::int32_t{});
  if (format == "U" || format == "Z") return with_offsets(std::int64_t{});
  if (format == "vu" || format == "vz") {
    // A view is 16 bytes: the length, then up to 12 bytes, or a prefix, a buffer and an offset.
    return texts([views = buffer(array, 1), data = array.buffers + 2](std::size_t place) {
      const char* view = views + 16 * place;
      const auto length = element<std::uint32_t>(view, 0);
      if (length <= 12) return std::string_view(view + 4, length);
      const auto* bytes = static_cast<const char*>(data[element<std::uint32_t>(view, 2)]);
      return std::string_view(bytes + element<std::uint32_t>(view, 3), length);
    });
  }
  if (format.starts_with("w:")) {
    const std::size_t width = std::stoul(std::string(format.substr(2)));
    return texts([width, data = buffer(array, 1)](std::size_t place) {
      return std::string_view(data + width * place, width);
    });
  }
  if (format == "n") return std::span<const std::int64_t>();
  return visit_integer_format(format, [&]<class T>(T) {
    return key_batch::of_integers(count, [place_of, data = buffer(array, 1)](std::size_t i) {
      return element<T>(data, place_of(i));
    });
  });
}

key_batch all_keys(std::string_view format, const arrow::array& array) {
  const auto count = static_cast<std::size_t>(array.length);
  const auto offset = static_cast<std::size_t>(array.offset);
  if (!is_integer(format)) {
    return keys_at(format, array, count, [offset](std::size_t i) { return offset + i; });
  }
  return visit_integer_format(format, [&]<class T>(T) {
    return packed_integers<T>(buffer(array, 1) + offset * sizeof(T), count);
  });
}

class validity {
 public:
  validity(const arrow::schema& type, const arrow::array& array)
      : all_null_(std::string_view(type.format) == "n"),
        bitmap_(all_null_ || array.null_count == 0 ? nullptr : buffer(array, 0)) {}

  bool has_nulls() const { return all_null_ || bitmap_ != nullptr; }
  bool is_null(std::size_t place) const {
    if (bitmap_ == nullptr) return all_null_;
    return (element<std::uint8_t>(bitmap_, place / 8) >> (place % 8) & 1) == 0;
  }

 private:
  bool all_null_;
  const char* bitmap_;
};

constexpr std::size_t nowhere = ~std::size_t{0};

/// `place_of(row)` is where the row's key lies in `values`, or `nowhere` for a null.
template <class PlaceOf>
void read_listed(std::size_t rows, PlaceOf place_of, std::string_view format,
                 const arrow::array& values, const slice_visitor& visit) {
  const std::size_t most = std::min(rows, max_listed_rows);
  const auto nulls = std::make_unique_for_overwrite<std::size_t[]>(most);
  std::shared_ptr<std::size_t[]> list;
  for (std::size_t first = 0; first < rows; first += max_listed_rows) {
    const std::size_t count = std::min(max_listed_rows, rows - first);
    // The last list serves again, unless its slice is still held.
    if (list.use_count() != 1) list.reset(new std::size_t[most]);
    std::size_t* const places = list.get();
    std::size_t found = 0;
    for (std::size_t i = 0; i < count; ++i) {
      // Both are written and one is kept, because a branch on nulls would be unpredictable.
      const std::size_t place = place_of(first + i);
      places[found] = place;
      nulls[i - found] = i;
      found += place != nowhere ? 1 : 0;
    }
    const auto listed = [list](std::size_t i) { return list.get()[i]; };
    visit({keys_at(format, values, found, listed), {nulls.get(), count - found}});
  }
}

void read_dictionary(const arrow::schema& type, const arrow::array& array,
                     const slice_visitor& visit) {
  const arrow::array& values = *array.dictionary;
  const validity indices_valid(type, array);
  const validity values_valid(*type.dictionary, values);
  visit_integer_format(type.format, [&]<class Index>(Index) {
    const auto place_of = [&](std::size_t row) {
      if (indices_valid.is_null(array.offset + row)) return nowhere;
      const std::uint64_t index =
          integer_key(element<Index>(buffer(array, 1), array.offset + row)).bits;
      if (index >= static_cast<std::uint64_t>(values.length)) {
        throw error(error_code::invalid_argument,
                    "an index of the Arrow array lies outside its dictionary");
      }
      const std::size_t place = values.offset + index;
      return values_valid.is_null(place) ? nowhere : place;
    };
    read_listed(array.length, place_of, type.dictionary->format, values, visit);
  });
}

void read_array(const arrow::schema& type, const arrow::array& array, const slice_visitor& visit) {
  if (array.length == 0) return;
  if (type.dictionary != nullptr) return read_dictionary(type, array, visit);
  const validity valid(type, array);
  if (!valid.has_nulls()) return slice_batch(all_keys(type.format, array), visit);
  const auto place_of = [valid, offset = static_cast<std::size_t>(array.offset)](std::size_t row) {
    return valid.is_null(offset + row) ? nowhere : offset + row;
  };
  read_listed(array.length, place_of, type.format, array, visit);
}

void read_stream(arrow::stream& stream, const slice_visitor& visit) {
  const auto check = [&](int status) {
    if (status == 0) return;
    const char* cause = stream.get_last_error(&stream);
    throw error(error_code::io,
                "cannot read the Arrow stream: " + printable(cause != nullptr ? cause : ""),
                status);
  };
  arrow::owned<arrow::schema> type;
  check(stream.get_schema(&stream, &type.value));
  arrow::require_keys(type.value);
  for (;;) {
    const auto chunk = std::make_shared<arrow::owned<arrow::array>>();
    check(stream.get_next(&stream, &chunk->value));
    if (chunk->value.release == nullptr) return;
    read_array(type.value, chunk->value, owned_by(chunk, visit));
  }
}

/// The capsule stays the owner.
template <class Structure>
Structure& unpacked(nb::handle capsule, const char* name) {
  auto* structure = static_cast<Structure*>(PyCapsule_GetPointer(capsule.ptr(), name));
  if (structure == nullptr) throw nb::python_error();
  if (structure->release == nullptr) {
    throw error(error_code::invalid_argument, "the Arrow data has been consumed already");
  }
  return *structure;
}

}  // namespace

bool read_arrow(nb::handle keys, const slice_visitor& visit) {
  if (nb::hasattr(keys, "__arrow_c_array__")) {
    const nb::object capsules = keys.attr("__arrow_c_array__")();
    const auto [type, array] = nb::cast<std::pair<nb::object, nb::object>>(capsules);
    const auto& schema = unpacked<arrow::schema>(type, "arrow_schema");
    arrow::require_keys(schema);
    read_array(schema, unpacked<arrow::array>(array, "arrow_array"),
               owned_by(std::make_shared<nb::object>(array), visit));
    return true;
  }
  if (nb::hasattr(keys, "__arrow_c_stream__")) {
    const nb::object capsule = keys.attr("__arrow_c_stream__")();
    read_stream(unpacked<arrow::stream>(capsule, "arrow_array_stream"), visit);
    return true;
  }
  return false;
}

}  // namespace maybeset::python
