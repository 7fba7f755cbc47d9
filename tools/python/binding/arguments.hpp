#pragma once

#include <memory>
#include <string>

#include <nanobind/nanobind.h>

#include <dynmsg/schema.hpp>

#include "values.hpp"

// Takes what Python users hold where a schema, a type or a message is expected. Each function may
// run Python code, and raises `TypeMismatchError` with what was expected.

namespace dynmsg::python {

/// A function or class of the package's Python side, such as `("dynmsg.files", "one_source")`.
[[nodiscard]] inline nb::object imported(const char* module, const char* name) {
  return nb::module_::import_(module).attr(name);
}

/// Calls a conversion of the Python side. Its `dynmsg.Error` becomes an `Exception`, to which the
/// caller can add a place.
[[nodiscard]] nb::object convert(const char* module, const char* name, nb::handle object,
                                 nb::handle target);

/// Of a `Schema`, or of a `_pb2` module, class or message.
[[nodiscard]] Schema schema_from(nb::handle object);
/// Of a `MessageType`, or of a `_pb2` class, descriptor or message.
[[nodiscard]] MessageType type_from(nb::handle object);
/// A `DynamicMessage` itself, or a copy of a `_pb2` message, as `type` if that is given.
[[nodiscard]] Message message_from(nb::handle object, const MessageType* type = nullptr);
/// The message to edit. A `_pb2` message is refused, since only a copy of it would change.
[[nodiscard]] Message editable_from(nb::handle object);
[[nodiscard]] bool is_generated_message(nb::handle object);

/// What a file object holds from here on, or else the object itself.
[[nodiscard]] nb::object content_of(nb::handle object);
/// A `str` as the file system spells it.
[[nodiscard]] std::string path_bytes(nb::handle text);

/// A reference that any thread may copy and drop, without the GIL or after the interpreter's end.
using SharedObject = std::shared_ptr<PyObject>;
[[nodiscard]] SharedObject share(nb::handle object);

}  // namespace dynmsg::python
