// `DynamicMessage`.

#include <string>
#include <vector>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <dynmsg/format.hpp>

#include "arguments.hpp"

namespace dynmsg::python {
namespace {

using namespace nb::literals;
using For = Argument::For;

/// The message's own field of that name, or that equals that `Field`.
Field field_of(const Message& message, nb::handle given) {
  const MessageType& type = message.node->type();
  if (!nb::isinstance<HeldField>(given)) {
    if (nb::isinstance<nb::str>(given)) return type.field(Bytes(given).view());
    return type.field(Bytes(imported("dynmsg.generated", "field_name")(given, type)).view());
  }
  const Field field = nb::cast<HeldField&>(given).field;
  (void)type.default_instance().has(field);  // Refuses a field of another type.
  return *type.find_field(field.number());
}

nb::object get(const Message& message, Field field) {
  if (field.is_list()) return nb::cast(List{message.node, field});
  if (field.is_map()) return nb::cast(Map{message.node, field});
  if (field.kind() == FieldKind::message) return nb::cast(Message(message.node->child(field)));
  const auto pin = message.node->pin();
  return to_python(message.node->view().get(field));
}

template <class Container>
bool stands_for(nb::handle object, const Message& message, Field field) {
  if (!nb::isinstance<Container>(object)) return false;
  const auto& container = nb::cast<Container&>(object);
  return container.node == message.node && container.field == field;
}

void set(const Message& message, Field field, nb::handle object) {
  if (object.is_none()) return message.node->clear_field(field);
  // As `message.list += more` ends.
  if (stands_for<List>(object, message, field) || stands_for<Map>(object, message, field)) return;
  const Argument argument(object, field, For::whole_field);
  message.node->set_field(field, [&](MessageRef ref) { ref.set(field, argument.value()); });
}

/// Fields come before methods, so that a later release's method hides nobody's field.
std::optional<Field> attribute_field(const Message& message, const nb::str& name) {
  const Bytes text(name);
  if (text.view().starts_with("__") && text.view().ends_with("__")) return std::nullopt;
  return message.node->type().find_field(text.view());
}

[[noreturn]] void raise_no_attribute(const Message& message, const nb::str& name) {
  try {
    (void)message.node->type().field(Bytes(name).view());
  } catch (const Exception& exception) {
    throw nb::attribute_error(exception.what());
  }
  throw nb::attribute_error("reach a field of that name by key");
}

nb::object get_attribute(nb::pointer_and_handle<Message> self, const nb::str& name) {
  if (const auto field = attribute_field(*self.p, name)) return get(*self.p, *field);
  if (PyObject* found = PyObject_GenericGetAttr(self.h.ptr(), name.ptr())) return nb::steal(found);
  PyErr_Clear();
  raise_no_attribute(*self.p, name);
}

void set_attribute(const Message& message, const nb::str& name, nb::handle object) {
  const auto field = attribute_field(message, name);
  if (!field) raise_no_attribute(message, name);
  set(message, *field, object);
}

nb::list set_fields(const Message& message) {
  std::vector<Field> fields;
  for (const FieldValue item : message.node->view().fields()) fields.push_back(item.field);
  nb::list pairs;
  for (const Field field : fields) {
    pairs.append(nb::make_tuple(HeldField{message.node->type(), field}, get(message, field)));
  }
  return pairs;
}

nb::list unknown_fields(const Message& message) {
  nb::list records;
  const auto pin = message.node->pin();
  for (const UnknownField& field : message.node->view().unknown_fields()) {
    const bool has_bytes =
        field.wire_type == WireType::length_delimited || field.wire_type == WireType::group;
    records.append(nb::make_tuple(field.number, static_cast<int>(field.wire_type),
                                  has_bytes ? to_bytes(field.bytes) : to_python(field.value)));
  }
  return records;
}

Message other_for(const Message& message, nb::handle other) {
  return message_from(other, &message.node->type());
}

Message make_message(nb::handle type, const nb::kwargs& fields) {
  if (nb::isinstance<MessageType>(type) ||
      (!nb::isinstance<Message>(type) && !is_generated_message(type))) {
    return Message(from_dict(type_from(type), fields));
  }
  // To take only the type of a message would drop its content.
  Message copy(DynamicMessage(message_from(type).node->view()));
  for (const auto [name, value] : fields) set(copy, field_of(copy, name), value);
  return copy;
}

Message copy_of(const Message& message) { return Message(DynamicMessage(message.node->view())); }

/// Binds a verb that takes the two options of comparison.
template <class Verb>
void def_comparing(nb::class_<Message>& type, const char* name, Verb verb) {
  type.def(
      name,
      [verb](const Message& message, bool ignore_unknown, bool unpack) {
        return verb(message.node->view(), CompareOptions{ignore_unknown, unpack});
      },
      nb::kw_only(), "ignore_unknown_fields"_a = false, "unpack_any"_a = false);
}

}  // namespace

void bind_messages(nb::module_& module) {
  using Self = const Message&;
  const auto get_any = [](Self self, nb::handle field) { return get(self, field_of(self, field)); };
  const auto set_any = [](Self self, nb::handle field, nb::handle value) {
    set(self, field_of(self, field), value);
  };
  const auto clear_any = [](Self self, nb::handle field) {
    self.node->clear_field(field_of(self, field));
  };
  const auto has = [](Self self, nb::handle given) {
    const Field field = field_of(self, given);
    return self.node->view().has(field);
  };

  nb::class_<Message> type(module, "DynamicMessage");
  type.def(nb::new_(&make_message))
      .def("__getattribute__", get_attribute)
      .def("__setattr__", set_attribute, nb::arg(), nb::arg().none())
      .def("__delattr__",
           [](Self self, const nb::str& name) { set_attribute(self, name, nb::none()); })
      .def("__getitem__", get_any)
      .def("__setitem__", set_any, nb::arg(), nb::arg().none())
      .def("__delitem__", clear_any)
      .def("__contains__", has)
      .def(
          "__eq__", [](Self self, Self other) { return self.node->view() == other.node->view(); },
          nb::is_operator())
      .def("__hash__", [](Self self) { return self.node->view().hash() >> 1; })
      .def("__str__", [](Self self) { return to_line(self.node->view()); })
      .def("__repr__",
           [](Self self) {
             return "<" + std::string(self.node->type().full_name()) + " " +
                    to_string(self.node->view()) + ">";
           })
      .def("__copy__", copy_of)
      .def("__deepcopy__", [](Self self, nb::handle) { return copy_of(self); })
      .def("type", [](Self self) { return self.node->type(); })
      .def("has", has, "field"_a)
      .def("get", get_any, "field"_a)
      .def("set", set_any, "field"_a, "value"_a.none())
      .def("clear", clear_any, "field"_a)
      .def("clear", [](Self self) { self.node->edit_all([](MessageRef ref) { ref.clear(); }); })
      .def(
          "which",
          [](Self self, std::string_view oneof) {
            const std::optional<Field> field = self.node->view().which(oneof);
            return field ? std::optional(field->name()) : std::nullopt;
          },
          "oneof"_a)
      .def("fields", set_fields)
      .def("unknown_fields", unknown_fields)
      .def("missing_required", [](Self self) { return self.node->view().missing_required(); })
      .def("discard_unknown_fields",
           [](Self self) { self.node->edit([](MessageRef ref) { ref.discard_unknown_fields(); }); })
      .def(
          "mutable_message",
          [](Self self, nb::handle given) {
            const Field field = field_of(self, given);
            if (field.is_list() || field.is_map() || !self.node->view().has(field) ||
                field.kind() != FieldKind::message) {
              self.node->set_field(field, [&](MessageRef ref) { ref.mutable_message(field); });
            }
            return Message(self.node->child(field));
          },
          "field"_a)
      .def(
          "merge",
          [](Self self, nb::handle other) {
            const DynamicMessage source(other_for(self, other).node->view());
            self.node->edit_deeply([&](MessageRef ref) { ref.merge(source); });
          },
          "other"_a.none())
      .def(
          "copy_from",
          [](Self self, nb::handle other) {
            const DynamicMessage source(other_for(self, other).node->view());
            self.node->edit_all([&](MessageRef ref) { ref.copy_from(source); });
          },
          "other"_a.none())
      .def(
          "convert_to",
          [](Self self, nb::handle given) {
            const MessageType to = type_from(given);
            return Message(self.node->view().convert_to(to).value());
          },
          "type"_a.none())
      .def(
          "serialize",
          [](Self self, bool allow_partial, const Limits& limits) {
            return to_bytes(self.node->view().serialize({allow_partial, limits}).value());
          },
          nb::kw_only(), "allow_partial"_a = false, "limits"_a = Limits{})
      .def("serialized_size", [](Self self) { return self.node->view().serialized_size(); });
  type.def(
      "equals",
      [](Self self, nb::handle given, bool ignore_unknown, bool unpack) {
        Message other = message_from(given);
        // A `_pb2` message may be of another version, but one of another name is just unequal.
        if (other.node->type() != self.node->type() &&
            other.node->type().full_name() == self.node->type().full_name()) {
          other = other_for(self, given);
        }
        return self.node->view().equals(other.node->view(), {ignore_unknown, unpack});
      },
      "other"_a.none(), nb::kw_only(), "ignore_unknown_fields"_a = false, "unpack_any"_a = false);
  def_comparing(type, "canonical_bytes", [](MessageView self, CompareOptions options) {
    return to_bytes(self.canonical_bytes(options));
  });
  def_comparing(type, "fingerprint", [](MessageView self, CompareOptions options) {
    return self.fingerprint(options).to_string();
  });
  // Python would otherwise iterate by asking for the fields 0, 1 and so on.
  type.attr("__iter__") = nb::none();
}

}  // namespace dynmsg::python
