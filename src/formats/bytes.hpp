#pragma once

// Fields and words in either byte order.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "maybeset/error.hpp"
#include "maybeset/files.hpp"

namespace maybeset::formats {

static_assert(std::endian::native == std::endian::little);

using byte_span = std::span<const std::byte>;

inline std::string_view as_text(byte_span bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <class T>
T load_little(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

inline std::uint32_t load_big32(const void* from) {
  return __builtin_bswap32(load_little<std::uint32_t>(from));
}

template <class T>
void write_little(const byte_sink& sink, T value) {
  sink(std::as_bytes(std::span(&value, 1)));
}

inline void write_big32(const byte_sink& sink, std::uint64_t value) {
  write_little(sink, __builtin_bswap32(static_cast<std::uint32_t>(value)));
}

inline void read_big_words(byte_span from, std::span<std::uint64_t> words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    words[i] = __builtin_bswap64(load_little<std::uint64_t>(&from[8 * i]));
  }
}

inline void write_big_words(const byte_sink& sink, std::span<const std::uint64_t> words) {
  std::array<std::uint64_t, 8192> swapped;
  for (std::size_t count = 0; !words.empty(); words = words.subspan(count)) {
    count = std::min(words.size(), swapped.size());
    read_big_words(std::as_bytes(words), std::span(swapped).first(count));
    sink(std::as_bytes(std::span(swapped).first(count)));
  }
}

/// Readers say what is wrong; naming_the_file() adds which file it is and what to do.
[[noreturn]] inline void throw_damaged(const std::string& what) {
  throw error(error_code::damaged, what);
}

/// Throws unless a file is as long as its header says.
inline void require_length(byte_span file, std::uint64_t claimed) {
  if (file.size() == claimed) return;
  if (claimed == unknown_length) throw_damaged("it ends within the header");
  throw_damaged("its header asks for " + std::to_string(claimed) + " bytes and it has " +
                std::to_string(file.size()));
}

template <class Read>
auto naming_the_file(std::string_view origin, std::string_view looks_like, Read read) {
  try {
    return read();
  } catch (const error& failure) {
    if (failure.code() != error_code::damaged) {
      throw error(failure.code(), in_quotes(origin) + ": " + failure.what(), failure.os_error());
    }
    throw_damaged(in_quotes(origin) + " starts like a " + std::string(looks_like) + ", but " +
                  failure.what() + "; if it is one, copy or build it again");
  }
}

}  // namespace maybeset::formats
