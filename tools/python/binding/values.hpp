#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include <nanobind/nanobind.h>

#include "node.hpp"

// Between Python objects and the library's values.

namespace dynmsg::python {

namespace nb = nanobind;

/// The three Python classes that stand for parts of a tree.
struct Message {
  explicit Message(NodePointer place) noexcept : node(std::move(place)) {}
  explicit Message(DynamicMessage message) : node(std::make_shared<Node>(std::move(message))) {}
  NodePointer node;
};
struct List {
  NodePointer node;
  Field field;
};
struct Map {
  NodePointer node;
  Field field;
};

/// A field as Python holds it, with what keeps it alive.
struct HeldField {
  MessageType owner;
  Field field;
};

/// The bytes of anything that has the buffer protocol, or the UTF-8 of a `str`.
class Bytes {
 public:
  explicit Bytes(nb::handle object);
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  ~Bytes() { PyBuffer_Release(&buffer_); }

  [[nodiscard]] std::string_view view() const noexcept { return view_; }

 private:
  Py_buffer buffer_{};
  std::string_view view_;
};

/// A Python object, made ready to be stored. Making one may run any Python code, while `value`
/// runs none. A message is copied, since making the target present may change it. The object must
/// outlive the argument.
class Argument {
 public:
  enum class For : std::uint8_t { whole_field, element };

  /// A number, a bool, text or a message.
  explicit Argument(nb::handle object) { take(object); }
  /// Those, and what else suits the field, such as a mapping for a map or a `datetime` for a
  /// `Timestamp`. For a list or map, `For::element` takes one of its values.
  Argument(nb::handle object, Field field, For use);
  /// One value of a field that is no map. An error has no path.
  Argument(nb::handle object, Field field) { take_as(object, field); }

  [[nodiscard]] Value value() const { return *value_; }

 private:
  void take(nb::handle object);
  void take_as(nb::handle object, Field field);

  std::optional<Value> value_;
  std::optional<Bytes> bytes_;
  std::optional<DynamicMessage> built_;
};

/// Builds a message from a mapping of field names, in which None leaves a field unset.
[[nodiscard]] DynamicMessage from_dict(const MessageType& type, nb::handle fields);

/// What a message becomes in a copy.
enum class Messages : std::uint8_t { as_messages, as_dicts };

/// A copy that refers to nothing. Unless the value is a number, its tree must be pinned.
[[nodiscard]] nb::object to_python(Value value, Messages messages = Messages::as_messages);

[[nodiscard]] inline nb::bytes to_bytes(std::string_view bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}

/// Calls `visit(T{}, format)` with the type that a list of the field stores, and its letter in
/// the buffer protocol. Returns false if it stores no numbers.
template <class Visit>
bool visit_number_type(Field field, const Visit& visit) {
  switch (field.kind()) {
    case FieldKind::float64: return visit(double{}, "d");
    case FieldKind::float32: return visit(float{}, "f");
    case FieldKind::boolean: return visit(bool{}, "?");
    case FieldKind::int64:
    case FieldKind::sint64:
    case FieldKind::sfixed64: return visit(std::int64_t{}, "l");
    case FieldKind::uint64:
    case FieldKind::fixed64: return visit(std::uint64_t{}, "L");
    case FieldKind::int32:
    case FieldKind::sint32:
    case FieldKind::sfixed32:
    case FieldKind::enumeration: return visit(std::int32_t{}, "i");
    case FieldKind::uint32:
    case FieldKind::fixed32: return visit(std::uint32_t{}, "I");
    default: return false;
  }
}

/// Throws the Python error that is pending if `object` is null, and takes it over otherwise.
[[nodiscard]] inline nb::object checked(PyObject* object) {
  if (object == nullptr) nb::raise_python_error();
  return nb::steal(object);
}

/// A `str`, in which bytes that are not UTF-8 are escaped.
[[nodiscard]] inline nb::object escaped_text(std::string_view text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

/// The exception that Python would get, or None.
[[nodiscard]] nb::object to_exception(const std::optional<Error>& error);

// The parts of the module.
void bind_elements(nb::module_& module);
void bind_schemas(nb::module_& module);
void bind_messages(nb::module_& module);
void bind_containers(nb::module_& module);
void bind_formats(nb::module_& module);
void bind_paths(nb::module_& module);
void bind_inspection(nb::module_& module);
void bind_carried(nb::module_& module);
void bind_queries(nb::module_& module);
void bind_rules(nb::module_& module);
void bind_streams(nb::module_& module);
void bind_tables(nb::module_& module);

}  // namespace dynmsg::python
