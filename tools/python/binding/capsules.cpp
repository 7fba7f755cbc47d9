#include "capsules.hpp"

#include <optional>
#include <type_traits>
#include <utility>

namespace dynmsg::python::capsules {
namespace {

template <class Struct>
constexpr const char* capsule_name = std::is_same_v<Struct, ArrowSchema>  ? "arrow_schema"
                                     : std::is_same_v<Struct, ArrowArray> ? "arrow_array"
                                                                          : "arrow_array_stream";

template <class Struct>
void release_if_held(Struct& held) noexcept {
  if (held.release != nullptr) held.release(&held);
}

/// It releases a struct that no consumer has taken.
template <class Struct>
nb::capsule hold(const Struct& given) {
  return nb::capsule(new Struct(given), capsule_name<Struct>, [](void* pointer) noexcept {
    const std::unique_ptr<Struct> held(static_cast<Struct*>(pointer));
    release_if_held(*held);
  });
}

template <class Struct>
Struct& held_by(nb::handle capsule) {
  void* const pointer = PyCapsule_GetPointer(capsule.ptr(), capsule_name<Struct>);
  if (pointer == nullptr) nb::raise_python_error();
  return *static_cast<Struct*>(pointer);
}

/// A stream that calls `State`'s `schema`, `next` and `error`, and deletes it.
template <class State>
ArrowArrayStream stream_over(State* state) {
  static constexpr auto of = [](ArrowArrayStream* stream) {
    return static_cast<State*>(stream->private_data);
  };
  return {[](ArrowArrayStream* stream, ArrowSchema* out) { return of(stream)->schema(*out); },
          [](ArrowArrayStream* stream, ArrowArray* out) { return of(stream)->next(*out); },
          [](ArrowArrayStream* stream) { return of(stream)->error(); },
          [](ArrowArrayStream* stream) {
            delete of(stream);
            stream->release = nullptr;
          },
          state};
}

struct Unlocking {
  ArrowArrayStream inner;

  ~Unlocking() { release_if_held(inner); }
  int schema(ArrowSchema& out) { return inner.get_schema(&inner, &out); }
  int next(ArrowArray& out) {
    std::optional<nb::gil_scoped_release> unlocked;
    if (Py_IsInitialized() != 0 && PyGILState_Check() != 0) unlocked.emplace();
    return inner.get_next(&inner, &out);
  }
  const char* error() { return inner.get_last_error(&inner); }
};

struct OneArray {
  std::shared_ptr<const ArrowSchema> type;
  ArrowArray array;

  ~OneArray() { release_if_held(array); }
  int schema(ArrowSchema& out) const;
  int next(ArrowArray& out) {
    out = std::exchange(array, {});
    return 0;
  }
  static const char* error() { return nullptr; }
};

/// A copy that keeps the original alive. A consumer must not move children out of it.
template <class Struct>
Struct borrowed(const std::shared_ptr<const Struct>& original) {
  Struct copy = *original;
  copy.private_data = new std::shared_ptr<const Struct>(original);
  copy.release = [](Struct* self) {
    delete static_cast<std::shared_ptr<const Struct>*>(self->private_data);
    self->release = nullptr;
  };
  return copy;
}

int OneArray::schema(ArrowSchema& out) const {
  out = borrowed(type);
  return 0;
}

nb::capsule stream_of_array(const nb::object& pair) {
  auto& schema = held_by<ArrowSchema>(pair[0]);
  auto& array = held_by<ArrowArray>(pair[1]);
  std::shared_ptr<ArrowSchema> type(new ArrowSchema(std::exchange(schema, {})),
                                    [](ArrowSchema* it) {
                                      release_if_held(*it);
                                      delete it;
                                    });
  return hold(stream_over(new OneArray{std::move(type), std::exchange(array, {})}));
}

}  // namespace

nb::capsule wrap(const ArrowSchema& schema) { return hold(schema); }

nb::capsule wrap(const ArrowArrayStream& stream) {
  return hold(stream_over(new Unlocking{stream}));
}

Import::Import(nb::handle object)
    : capsule_(nb::hasattr(object, "__arrow_c_stream__")
                   ? object.attr("__arrow_c_stream__")()
                   : stream_of_array(object.attr("__arrow_c_array__")())),
      stream_(&held_by<ArrowArrayStream>(capsule_)) {}

SharedBytes::SharedBytes(const ArrowBytes& bytes)
    : bytes_(new ArrowBytes(bytes), [](ArrowBytes* it) {
        release_if_held(it->schema);
        release_if_held(it->array);
        delete it;
      }) {}

nb::capsule SharedBytes::schema() const {
  return hold(borrowed<ArrowSchema>({bytes_, &bytes_->schema}));
}

nb::capsule SharedBytes::array() const {
  return hold(borrowed<ArrowArray>({bytes_, &bytes_->array}));
}

nb::capsule SharedBytes::stream() const {
  return hold(stream_over(
      new OneArray{{bytes_, &bytes_->schema}, borrowed<ArrowArray>({bytes_, &bytes_->array})}));
}

}  // namespace dynmsg::python::capsules
