// `Schema`, `SchemaBuilder` and the registry. schemas.py and registry.py complete them.

#include <unistd.h>

#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <dynmsg/builder.hpp>
#include <dynmsg/registry.hpp>

#include "arguments.hpp"
#include "elements.hpp"

namespace dynmsg::python {
namespace {

using namespace nb::literals;

/// Two copies of one schema describe their first file at one address.
std::uintptr_t identity_of(const Schema& schema) {
  const std::vector<SchemaFile> files = schema.files();
  return files.empty() ? 0 : reinterpret_cast<std::uintptr_t>(files[0].name().data());
}

SchemaBuilder& add_inputs(SchemaBuilder& builder, nb::handle source) {
  for (const nb::handle input : imported("dynmsg.schemas", "schema_inputs")(source)) {
    if (nb::isinstance<Schema>(input)) {
      builder.add_schema(nb::cast<Schema>(input));
    } else if (nb::isinstance<nb::str>(input)) {
      builder.add_path(path_bytes(input));
    } else if (nb::isinstance<nb::tuple>(input)) {
      builder.add_source(path_bytes(nb::object(input[0])), Bytes(nb::object(input[1])).view());
    } else {
      builder.add_bytes(Bytes(input).view());
    }
  }
  return builder;
}

/// A copy, which no other thread can add to while the GIL is released.
SchemaBuilder builder_from(nb::handle source) {
  if (nb::isinstance<SchemaBuilder>(source)) return nb::cast<SchemaBuilder&>(source);
  SchemaBuilder builder;
  return add_inputs(builder, source);
}

Schema load(nb::handle source) {
  const SchemaBuilder builder = builder_from(source);
  const nb::gil_scoped_release unlocked;
  return builder.build().value();
}

nb::object set_bytes(nb::handle set) { return imported("dynmsg.schemas", "set_bytes")(set); }

void bind_builder(nb::module_& module) {
  using Self = SchemaBuilder&;
  constexpr auto same = nb::rv_policy::none;
  nb::class_<SchemaBuilder>(module, "SchemaBuilder")
      .def(nb::init<>())
      .def("add_path", add_inputs, "path"_a.none(), same)
      .def(
          "add_bytes",
          [](Self self, nb::handle set) -> Self {
            return self.add_bytes(Bytes(set_bytes(set)).view());
          },
          "descriptor_set"_a.none(), same)
      .def("add_source", &SchemaBuilder::add_source, "name"_a, "text"_a, same)
      .def(
          "add_schema",
          [](Self self, nb::handle schema) -> Self { return self.add_schema(schema_from(schema)); },
          "schema"_a.none(), same)
      .def(
          "add_import_path",
          [](Self self, nb::handle folder) -> Self {
            const nb::object path = imported("dynmsg.files", "as_path")(folder, "a folder's path");
            return self.add_import_path(path_bytes(path));
          },
          "folder"_a.none(), same)
      .def("add_bundled", &SchemaBuilder::add_bundled, same)
      .def("add_search_path", &SchemaBuilder::add_search_path, same)
      .def("build", [](nb::pointer_and_handle<SchemaBuilder> self) { return load(self.h); });
}

void bind_schema(nb::module_& module) {
  using Self = const Schema&;
  using Name = std::string_view;
  nb::class_<Schema>(module, "Schema")
      .def_static("load", load, "path"_a.none())
      .def_static(
          "from_bytes",
          [](nb::handle set) { return Schema::from_bytes(Bytes(set_bytes(set)).view()).value(); },
          "descriptor_set"_a.none())
      .def_static("bundled", [] { return Schema::bundled().value(); })
      .def(
          "message", [](Self self, Name name) { return self.message(name).value(); }, "name"_a)
      .def(
          "enum_type",
          [](Self self, Name name) { return hold(self, self.enum_type(name).value()); }, "name"_a)
      .def(
          "service", [](Self self, Name name) { return hold(self, self.service(name).value()); },
          "name"_a)
      .def("messages", [](Self self) { return hold_all(self, self.messages()); })
      .def("enums", [](Self self) { return hold_all(self, self.enums()); })
      .def("services", [](Self self) { return hold_all(self, self.services()); })
      .def("files", [](Self self) { return hold_all(self, self.files()); })
      .def("to_bytes", [](Self self) { return to_bytes(self.to_bytes()); })
      .def("specialized", &Schema::specialized)
      .def(
          "__eq__", [](Self self, Self other) { return identity_of(self) == identity_of(other); },
          nb::is_operator())
      .def("__hash__", identity_of);
}

/// Keeps a follower's events for Python to fetch, so that its thread never needs the GIL.
class Follower {
 public:
  Follower(const Registry& registry, nb::handle folder, std::int64_t milliseconds) {
    const std::string path = path_bytes(folder);
    const auto keep = [this](const FolderEvent& event) {
      const std::scoped_lock lock(mutex_);
      events_.push_back(event);
    };
    const nb::gil_scoped_release unlocked;
    follower_ = std::make_unique<FolderFollower>(
        registry, path, FollowOptions{std::chrono::milliseconds(milliseconds), keep});
  }
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;
  ~Follower() {
    // A forked child has no such thread to wait for.
    if (::getpid() != process_) [[maybe_unused]]
      const auto* const kept = follower_.release();
  }

  void refresh() {
    const nb::gil_scoped_release unlocked;
    follower_->refresh();
  }

  nb::list take_events() {
    std::unique_lock lock(mutex_);
    const std::vector<FolderEvent> events = std::exchange(events_, {});
    lock.unlock();
    nb::list rows;
    for (const auto& [kind, plugin, error] : events) {
      rows.append(
          nb::make_tuple(static_cast<int>(kind), escaped_text(plugin), to_exception(error)));
    }
    return rows;
  }

 private:
  pid_t process_ = ::getpid();
  std::mutex mutex_;
  std::vector<FolderEvent> events_;
  std::unique_ptr<FolderFollower> follower_;
};

void bind_registry(nb::module_& module) {
  using Snapshot = const RegistrySnapshot&;
  using Name = std::string_view;
  nb::class_<RegistrySnapshot>(module, "RegistrySnapshot")
      .def_prop_ro("generation", &RegistrySnapshot::generation)
      .def("plugins",
           [](Snapshot self) {
             nb::list names;
             for (const std::string& name : self.plugins()) names.append(escaped_text(name));
             return names;
           })
      .def(
          "schema", [](Snapshot self, Name plugin) { return self.schema(plugin).value(); },
          "plugin"_a)
      .def(
          "message", [](Snapshot self, Name name) { return self.message(name).value(); }, "name"_a)
      .def(
          "plugin_of",
          [](Snapshot self, Name name) { return escaped_text(self.plugin_of(name).value()); },
          "name"_a);

  nb::class_<Registry>(module, "Registry")
      .def(
          "__init__",
          [](Registry* self, nb::handle host, nb::handle refuse) {
            const nb::object harm = imported("dynmsg.compat", "harm_flags")(refuse);
            RegistryOptions options{.refuse = {nb::cast<bool>(harm[0]), nb::cast<bool>(harm[1]),
                                               nb::cast<bool>(harm[2])}};
            if (!host.is_none()) options.host = schema_from(host);
            new (self) Registry(options);
          },
          "host"_a = nb::none(), nb::kw_only(), "refuse"_a = nb::tuple())
      .def("snapshot", &Registry::snapshot)
      .def(
          "put",
          [](Registry& self, Name plugin, nb::handle given) {
            const Schema schema = schema_from(given);
            const nb::gil_scoped_release unlocked;
            self.put(plugin, schema).value();
          },
          "plugin"_a, "schema"_a.none())
      .def(
          "load",
          [](Registry& self, Name plugin, nb::handle inputs) {
            const SchemaBuilder builder = builder_from(inputs);
            const nb::gil_scoped_release unlocked;
            self.load(plugin, builder).value();
          },
          "plugin"_a, "inputs"_a.none())
      .def("remove", &Registry::remove, "plugin"_a);

  nb::class_<Follower>(module, "Follower")
      .def(nb::init<const Registry&, nb::handle, std::int64_t>())
      .def("refresh", &Follower::refresh)
      .def("take_events", &Follower::take_events);
}

}  // namespace

void bind_schemas(nb::module_& module) {
  bind_schema(module);
  bind_builder(module);
  bind_registry(module);
}

}  // namespace dynmsg::python
