// The module, its errors, and the classes that describe types.

#include <filesystem>
#include <string>
#include <vector>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <dynmsg/builder.hpp>
#include <dynmsg/schema.hpp>

#include "values.hpp"

namespace dynmsg::python {
namespace {

using namespace nb::literals;

void translate(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Exception& exception) {
    const Error& error = exception.error();
    const Place& place = error.place();
    // As bytes, since they may quote input that is not UTF-8.
    const nb::object made =
        nb::module_::import_("dynmsg.errors")
            .attr("from_library")(
                exception.what(), static_cast<int>(error.code()), to_bytes(error.message()),
                to_bytes(error.hint()), to_bytes(place.file), to_bytes(place.path),
                nb::make_tuple(place.record, place.offset, place.line, place.column));
    PyErr_SetObject(made.type().ptr(), made.ptr());
  }
}

/// Two copies of one schema describe their first file at one address.
std::uintptr_t identity_of(const Schema& schema) {
  const std::vector<SchemaFile> files = schema.files();
  return files.empty() ? 0 : reinterpret_cast<std::uintptr_t>(files[0].name().data());
}

void bind_builder(nb::module_& module) {
  constexpr auto same = nb::rv_policy::none;
  nb::class_<SchemaBuilder>(module, "SchemaBuilder")
      .def(nb::init<>())
      .def("add_path", &SchemaBuilder::add_path, "path"_a, same)
      .def(
          "add_bytes",
          [](SchemaBuilder& builder, nb::handle set) -> SchemaBuilder& {
            return builder.add_bytes(Bytes(set).view());
          },
          "descriptor_set"_a, same)
      .def("add_source", &SchemaBuilder::add_source, "name"_a, "text"_a, same)
      .def("add_schema", &SchemaBuilder::add_schema, "schema"_a, same)
      .def("add_import_path", &SchemaBuilder::add_import_path, "folder"_a, same)
      .def("add_bundled", &SchemaBuilder::add_bundled, same)
      .def("add_search_path", &SchemaBuilder::add_search_path, same)
      .def("build", [](const SchemaBuilder& builder) { return builder.build().value(); });
}

void bind_field(nb::module_& module) {
  using Self = const HeldField&;
  nb::class_<HeldField>(module, "Field")
      .def_prop_ro("name", [](Self self) { return self.field.name(); })
      .def_prop_ro("full_name", [](Self self) { return self.field.full_name(); })
      .def_prop_ro("number", [](Self self) { return self.field.number(); })
      .def_prop_ro("kind", [](Self self) { return to_string(self.field.kind()); })
      .def_prop_ro("is_list", [](Self self) { return self.field.is_list(); })
      .def_prop_ro("is_map", [](Self self) { return self.field.is_map(); })
      .def_prop_ro("is_extension", [](Self self) { return self.field.is_extension(); })
      .def_prop_ro("has_presence", [](Self self) { return self.field.has_presence(); })
      .def("containing_type", [](Self self) { return self.owner; })
      .def("message_type", [](Self self) { return self.field.message_type(); })
      .def("enum_values",
           [](Self self) {
             nb::dict numbers;
             for (const EnumValue value : self.field.enum_type().values()) {
               numbers[nb::cast(value.name())] = value.number();
             }
             return numbers;
           })
      .def(
          "__eq__", [](Self self, Self other) { return self.field == other.field; },
          nb::is_operator())
      .def("__hash__", [](Self self) { return self.field.number(); })
      .def("__repr__",
           [](Self self) { return "<Field " + std::string(self.field.full_name()) + ">"; });
}

void bind_type(nb::module_& module) {
  using Self = const MessageType&;
  nb::class_<MessageType>(module, "MessageType")
      .def_prop_ro("name", [](Self self) { return self.name(); })
      .def_prop_ro("full_name", [](Self self) { return self.full_name(); })
      .def("schema", &MessageType::schema)
      .def("fields",
           [](Self self) {
             nb::list fields;
             for (const Field field : self.fields()) fields.append(HeldField{self, field});
             return fields;
           })
      .def(
          "field",
          [](Self self, std::string_view name) {
            return HeldField{self, self.field(name)};
          },
          "name"_a)
      .def(
          "parse",
          [](Self self, nb::handle data, bool allow_partial, const Limits& limits) {
            if (nb::isinstance<nb::str>(data)) throw nb::type_error("parse takes bytes, not str");
            const ParseOptions options{.allow_partial = allow_partial, .limits = limits};
            return Message(self.parse(Bytes(data).view(), options).value());
          },
          "data"_a, nb::kw_only(), "allow_partial"_a = false, "limits"_a = Limits{})
      .def(
          "__eq__", [](Self self, Self other) { return self == other; }, nb::is_operator())
      .def("__hash__",
           [](Self self) { return std::hash<std::string_view>()(self.full_name()) >> 1; })
      .def("__repr__",
           [](Self self) { return "<MessageType " + std::string(self.full_name()) + ">"; });
}

}  // namespace

void bind_schemas(nb::module_& module) {
  const Limits usual;
  nb::class_<Limits>(module, "Limits")
      .def(nb::init<std::size_t, std::size_t, std::size_t>(), "max_depth"_a = usual.max_depth,
           "max_size"_a = usual.max_size, "max_memory"_a = usual.max_memory)
      .def_ro("max_depth", &Limits::max_depth)
      .def_ro("max_size", &Limits::max_size)
      .def_ro("max_memory", &Limits::max_memory);

  nb::class_<Schema>(module, "Schema")
      .def_static(
          "load", [](const std::filesystem::path& path) { return Schema::load(path).value(); },
          "path"_a, nb::call_guard<nb::gil_scoped_release>())
      .def_static(
          "from_bytes",
          [](nb::handle set) { return Schema::from_bytes(Bytes(set).view()).value(); },
          "descriptor_set"_a)
      .def_static("bundled", [] { return Schema::bundled().value(); })
      .def(
          "message",
          [](const Schema& schema, std::string_view name) { return schema.message(name).value(); },
          "name"_a)
      .def("messages", &Schema::messages)
      .def("to_bytes", [](const Schema& schema) { return to_bytes(schema.to_bytes()); })
      .def(
          "__eq__",
          [](const Schema& left, const Schema& right) {
            return identity_of(left) == identity_of(right);
          },
          nb::is_operator())
      .def("__hash__", identity_of);

  bind_builder(module);
  bind_field(module);
  bind_type(module);
}

}  // namespace dynmsg::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the parameter.
NB_MODULE(_core, module) {
  using namespace dynmsg::python;
  // Objects in module-level caches are alive at exit, and are no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  bind_schemas(module);
  bind_messages(module);
  bind_containers(module);
  bind_formats(module);
  bind_paths(module);
  bind_carried(module);
  bind_queries(module);
  bind_rules(module);
  bind_streams(module);
}
