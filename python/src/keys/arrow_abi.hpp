#pragma once

// The structures of Arrow's C data and stream interfaces. Their layout is fixed by the standard.

#include <cstdint>

namespace maybeset::python::arrow {

struct schema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  schema** children;
  schema* dictionary;
  void (*release)(schema*);
  void* private_data;
};

struct array {
  std::int64_t length;
  std::int64_t null_count;  // -1 if unknown.
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;  // The first is the validity bitmap, or null.
  array** children;
  array* dictionary;
  void (*release)(array*);
  void* private_data;
};

struct stream {
  int (*get_schema)(stream*, schema* out);
  int (*get_next)(stream*, array* out);  // At the end, `out` has no release.
  const char* (*get_last_error)(stream*);
  void (*release)(stream*);
  void* private_data;
};

/// A schema or array that a stream has handed over.
template <class Structure>
struct owned {
  Structure value{};

  owned() = default;
  owned(const owned&) = delete;
  owned& operator=(const owned&) = delete;
  ~owned() {
    if (value.release != nullptr) value.release(&value);
  }
};

}  // namespace maybeset::python::arrow
