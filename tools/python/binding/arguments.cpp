#include "arguments.hpp"

namespace dynmsg::python {

nb::object convert(const char* module, const char* name, nb::handle object, nb::handle target) {
  try {
    return imported(module, name)(object, target);
  } catch (const nb::python_error& error) {
    if (!error.matches(imported("dynmsg.errors", "Error"))) throw;
    const nb::object parts = imported("dynmsg.errors", "to_library")(error.value());
    const auto text = [&](int index) { return path_bytes(nb::object(parts[index])); };
    throw Exception(
        {static_cast<ErrorCode>(nb::cast<int>(parts[0])), text(1), {.path = text(2)}, text(3)});
  }
}

Schema schema_from(nb::handle object) {
  if (nb::isinstance<Schema>(object)) return nb::cast<Schema>(object);
  return nb::cast<Schema>(imported("dynmsg.generated", "schema_of")(object));
}

MessageType type_from(nb::handle object) {
  if (nb::isinstance<MessageType>(object)) return nb::cast<MessageType>(object);
  return nb::cast<MessageType>(imported("dynmsg.generated", "type_of")(object));
}

Message message_from(nb::handle object, const MessageType* type) {
  if (nb::isinstance<Message>(object)) return nb::cast<Message>(object);
  const nb::object target = type != nullptr ? nb::cast(*type) : nb::none();
  return nb::cast<Message>(convert("dynmsg.generated", "from_generated", object, target));
}

Message editable_from(nb::handle object) {
  if (!is_generated_message(object)) return message_from(object);
  throw Exception({ErrorCode::type_mismatch,
                   "a _pb2 message cannot be edited in place",
                   {},
                   "edit its from_generated copy, and give that to to_generated"});
}

bool is_generated_message(nb::handle object) {
  return nb::hasattr(object.type(), "SerializePartialToString");
}

nb::object content_of(nb::handle object) {
  if (PyObject_CheckBuffer(object.ptr()) != 0 || nb::isinstance<nb::str>(object)) {
    return nb::borrow(object);
  }
  return imported("dynmsg.files", "content_of")(object);
}

std::string path_bytes(nb::handle text) {
  return std::string(Bytes(checked(PyUnicode_EncodeFSDefault(text.ptr()))).view());
}

SharedObject share(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* held) {
            // A consumer of Arrow may let go of its stream after the interpreter has ended.
            if (Py_IsInitialized() == 0) return;
            const nb::gil_scoped_acquire locked;
            Py_DECREF(held);
          }};
}

}  // namespace dynmsg::python
