// The classes that describe what a schema defines.

#include "elements.hpp"

#include <string>
#include <vector>

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "arguments.hpp"

namespace dynmsg::python {
namespace {

using namespace nb::literals;

MessageType element_in(const MessageType& type) { return type; }
Field element_in(const HeldField& held) { return held.field; }
template <class Element>
Element element_in(const Held<Element>& held) {
  return held.element;
}

Schema schema_in(const MessageType& type) { return type.schema(); }
Schema schema_in(const HeldField& held) { return held.owner.schema(); }
template <class Element>
Schema schema_in(const Held<Element>& held) {
  return held.schema;
}

nb::object comments_of(const Comments& comments) {
  return imported("dynmsg.schemas", "Comments")(escaped_text(comments.leading),
                                                escaped_text(comments.trailing));
}

nb::list fields_of(const MessageType& type, std::span<const Field> fields) {
  nb::list list;
  for (const Field field : fields) list.append(HeldField{type, field});
  return list;
}

template <class Element>
bool are_equal(const Element& left, const Element& right) {
  if constexpr (std::equality_comparable<Element>) {
    return left == right;
  } else {
    return left.full_name().data() == right.full_name().data();
  }
}

/// Binds what all elements have.
template <class Class>
nb::class_<Class> bind_element(nb::module_& module, const char* name) {
  using Self = const Class&;
  return nb::class_<Class>(module, name)
      .def_prop_ro("name", [](Self self) { return element_in(self).name(); })
      .def_prop_ro("full_name", [](Self self) { return element_in(self).full_name(); })
      .def_prop_ro("comments", [](Self self) { return comments_of(element_in(self).comments()); })
      .def("options", [](Self self) { return Message(element_in(self).options()); })
      .def("file", [](Self self) { return hold(schema_in(self), element_in(self).file()); })
      .def("schema", [](Self self) { return schema_in(self); })
      .def(
          "__eq__",
          [](Self self, Self other) { return are_equal(element_in(self), element_in(other)); },
          nb::is_operator())
      .def("__hash__",
           [](Self self) {
             return std::hash<std::string_view>()(element_in(self).full_name()) >> 1;
           })
      .def("__repr__", [name](Self self) {
        return "<" + std::string(name) + " " + std::string(element_in(self).full_name()) + ">";
      });
}

void bind_field(nb::module_& module) {
  using Self = const HeldField&;
  bind_element<HeldField>(module, "Field")
      .def_prop_ro("number", [](Self self) { return self.field.number(); })
      .def_prop_ro("json_name", [](Self self) { return self.field.json_name(); })
      .def_prop_ro("kind", [](Self self) { return to_string(self.field.kind()); })
      .def_prop_ro("is_list", [](Self self) { return self.field.is_list(); })
      .def_prop_ro("is_map", [](Self self) { return self.field.is_map(); })
      .def_prop_ro("is_required", [](Self self) { return self.field.is_required(); })
      .def_prop_ro("is_extension", [](Self self) { return self.field.is_extension(); })
      .def_prop_ro("is_packed", [](Self self) { return self.field.is_packed(); })
      .def_prop_ro("has_presence", [](Self self) { return self.field.has_presence(); })
      .def_prop_ro("has_default", [](Self self) { return self.field.has_default(); })
      .def("default_value", [](Self self) { return to_python(self.field.default_value()); })
      .def("containing_type", [](Self self) { return self.owner; })
      .def("oneof",
           [](Self self) -> nb::object {
             const std::optional<Oneof> oneof = self.field.oneof();
             return oneof ? hold(schema_in(self), *oneof) : nb::none();
           })
      .def("message_type", [](Self self) { return self.field.message_type(); })
      .def("enum_type", [](Self self) { return hold(schema_in(self), self.field.enum_type()); })
      .def("enum_values", [](Self self) {
        nb::dict numbers;
        for (const EnumValue value : self.field.enum_type().values()) {
          numbers[nb::cast(value.name())] = value.number();
        }
        return numbers;
      });
}

Message parse(const MessageType& type, nb::handle given, bool allow_partial, const Limits& limits) {
  const nb::object data = content_of(given);
  if (nb::isinstance<nb::str>(data)) throw nb::type_error("parse takes bytes, not str");
  const ParseOptions options{.allow_partial = allow_partial, .limits = limits};
  return Message(type.parse(Bytes(data).view(), options).value());
}

void bind_type(nb::module_& module) {
  using Self = const MessageType&;
  bind_element<MessageType>(module, "MessageType")
      .def("fields", [](Self self) { return fields_of(self, self.fields()); })
      .def(
          "field",
          [](Self self, std::string_view name) {
            return HeldField{self, self.field(name)};
          },
          "name"_a)
      .def("oneofs", [](Self self) { return hold_all(self.schema(), self.oneofs()); })
      .def("nested_messages",
           [](Self self) { return hold_all(self.schema(), self.nested_messages()); })
      .def("nested_enums", [](Self self) { return hold_all(self.schema(), self.nested_enums()); })
      .def("parse", parse, "data"_a.none(), nb::kw_only(), "allow_partial"_a = false,
           "limits"_a = Limits{});
}

void bind_enum(nb::module_& module) {
  using Self = const Held<EnumType>&;
  bind_element<Held<EnumValue>>(module, "EnumValue")
      .def_prop_ro("number", [](const Held<EnumValue>& self) { return self.element.number(); });
  bind_element<Held<EnumType>>(module, "EnumType")
      .def_prop_ro("is_closed", [](Self self) { return self.element.is_closed(); })
      .def("values", [](Self self) { return hold_all(self.schema, self.element.values()); });
}

void bind_service(nb::module_& module) {
  using Self = const Held<Method>&;
  bind_element<Held<Method>>(module, "Method")
      .def_prop_ro("client_streams", [](Self self) { return self.element.client_streams(); })
      .def_prop_ro("server_streams", [](Self self) { return self.element.server_streams(); })
      .def("input_type", [](Self self) { return self.element.input_type(); })
      .def("output_type", [](Self self) { return self.element.output_type(); });
  bind_element<Held<Service>>(module, "Service").def("methods", [](const Held<Service>& self) {
    return hold_all(self.schema, self.element.methods());
  });
}

}  // namespace

void bind_elements(nb::module_& module) {
  using Self = const Held<SchemaFile>&;
  bind_element<Held<SchemaFile>>(module, "SchemaFile")
      .def_prop_ro("package", [](Self self) { return self.element.package(); })
      .def_prop_ro("edition", [](Self self) { return self.element.edition(); })
      .def("imports", [](Self self) { return hold_all(self.schema, self.element.imports()); });
  bind_element<Held<Oneof>>(module, "Oneof").def("fields", [](const Held<Oneof>& self) {
    const std::vector<Field> fields = self.element.fields();
    return fields_of(fields.at(0).containing_type(), fields);
  });
  bind_enum(module);
  bind_field(module);
  bind_type(module);
  bind_service(module);
}

}  // namespace dynmsg::python
