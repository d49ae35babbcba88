#include "single_keys.hpp"

#include <concepts>

#include "errors.hpp"
#include "keys/key.hpp"
#include "maybeset/error.hpp"
#include "shared_filter.hpp"

namespace nb = nanobind;

namespace maybeset::python {
namespace {

enum class call { contains, add, try_add };

key_batch batch_of(const std::string_view& key) { return std::span(&key, 1); }
key_batch batch_of(integer_key key) {
  return key_batch::of_integers(1, [key](std::size_t) { return key; });
}

template <call Call, class Filter, class Key>
[[gnu::always_inline]] inline bool apply(Filter& filter, Key key) {
  if constexpr (Call != call::contains) filter.hasher().adopt(kind_of(key));
  const core::key_hash hash = hash_of(filter.hasher(), key);
  if constexpr (Call == call::contains) return filter.may_contain_one(hash);
  if constexpr (Call == call::try_add) return filter.try_insert_one(hash);
  filter.insert_one(hash);
  return false;
}

template <call Call, class Key>
bool apply_to_any(any_filter& filter, core::native_filter* native, Key key) {
  if (native != nullptr) return apply<Call>(*native, key);
  // Other systems' formats have batch calls only.
  bool answer = false;
  if constexpr (Call == call::contains) filter.may_contain(batch_of(key), {&answer, 1}, {});
  if constexpr (Call == call::add) filter.insert(batch_of(key), {});
  if constexpr (Call == call::try_add) filter.try_insert(batch_of(key), {&answer, 1});
  return answer;
}

template <call Call>
[[gnu::noinline]] bool answer_in_any_case(shared_filter& shared, PyObject* object) try {
  return visit_key(object, [&shared]<class Key>(Key key, PyObject*) -> bool {
    if constexpr (std::same_as<Key, null_key>) {
      return Call == call::try_add;  // A null is never seen.
    } else {
      const intent mode = Call == call::contains ? intent::read : intent::write;
      return shared.briefly(mode, [native = shared.native(), key](any_filter& filter) {
        return apply_to_any<Call>(filter, native, key);
      });
    }
  });
} catch (const error& failure) {
  if (failure.code() != error_code::full) throw;
  throw error(error_code::full, refusal_by(shared, failure));
}

/// The answer, or -1 with Python's error set.
template <call Call>
[[gnu::always_inline]] inline int answer(PyObject* self, PyObject* object) noexcept try {
  if (!nb::inst_ready(self)) [[unlikely]] {
    throw error(error_code::invalid_argument, "the filter's __init__ has not been called");
  }
  shared_filter& shared = *nb::inst_ptr<shared_filter>(self);
  if (core::growing* filter = shared.growing_if_idle()) [[likely]] {
    if (PyUnicode_Check(object)) return apply<Call>(*filter, text_of(object));
    if (PyLong_Check(object)) return apply<Call>(*filter, integer_of(object));
    if (PyBytes_Check(object)) return apply<Call>(*filter, bytes_of(object));
  }
  return answer_in_any_case<Call>(shared, object);
} catch (...) {
  set_python_error();
  return -1;
}

int contains(PyObject* self, PyObject* key) { return answer<call::contains>(self, key); }

PyObject* add(PyObject* self, PyObject* key) {
  return answer<call::add>(self, key) < 0 ? nullptr : Py_NewRef(Py_None);
}

PyObject* try_add(PyObject* self, PyObject* key) {
  const int is_new = answer<call::try_add>(self, key);
  return is_new < 0 ? nullptr : PyBool_FromLong(is_new);
}

PyMethodDef methods[] = {
    {"add", add, METH_O, "add($self, key, /)\n--\n\nAdd a key: str, bytes or int."},
    {"try_add", try_add, METH_O,
     "try_add($self, key, /)\n--\n\nAdd a key, and return True if it was certainly new."},
    {}};

}  // namespace

const PyType_Slot* single_key_slots() {
  static const PyType_Slot slots[] = {
      {Py_sq_contains, reinterpret_cast<void*>(contains)}, {Py_tp_methods, methods}, {}};
  return slots;
}

void adopt_single_key_methods(const nb::type_object& subclass) {
  for (PyMethodDef* method = methods; method->ml_name != nullptr; ++method) {
    const nb::object inherited = subclass.attr(method->ml_name);
    if (!Py_IS_TYPE(inherited.ptr(), &PyMethodDescr_Type)) continue;
    auto* type = reinterpret_cast<PyTypeObject*>(subclass.ptr());
    const auto descriptor = nb::steal(PyDescr_NewMethod(type, method));
    if (!descriptor) throw nb::python_error();
    subclass.attr(method->ml_name) = descriptor;
  }
}

}  // namespace maybeset::python
