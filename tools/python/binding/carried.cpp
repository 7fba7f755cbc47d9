// Records that bring their own type. carried.py wraps these.

#include "carried.hpp"

#include <cstdint>
#include <tuple>
#include <utility>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <dynmsg/confluent.hpp>
#include <dynmsg/mcap.hpp>

#include "arguments.hpp"

namespace dynmsg::python {
namespace {

/// Asks a function of Python's, from whatever thread drives the scan.
class PythonStore final : public SchemaStore {
 public:
  explicit PythonStore(nb::handle fetch) : fetch_(share(fetch)) {}

  Result<StoredSchema> by_id(std::uint32_t id) override { return ask("get_schema", id); }
  Result<StoredSchema> by_guid(std::string_view guid) override {
    return ask("get_schema_by_guid", std::string(guid));
  }
  Result<StoredSchema> by_version(std::string_view subject, std::int32_t version) override {
    return ask("get_version", std::string(subject), version);
  }

 private:
  template <class... Key>
  Result<StoredSchema> ask(const char* method, const Key&... key) {
    using Reference = std::tuple<std::string, std::string, std::int32_t>;
    const nb::gil_scoped_acquire locked;
    const nb::object reply = nb::handle(fetch_.get())(method, key...);
    if (nb::isinstance<nb::str>(reply)) return Error(ErrorCode::io, nb::cast<std::string>(reply));
    auto [content, schema_type, references] =
        nb::cast<std::tuple<std::string, std::string, std::vector<Reference>>>(reply);
    StoredSchema schema{std::move(content), {}, std::move(schema_type)};
    for (auto& [name, subject, version] : references) {
      schema.references.push_back({std::move(name), std::move(subject), version});
    }
    return schema;
  }

  SharedObject fetch_;
};

auto channels_of(nb::handle given) {
  const std::string path = path_bytes(given);
  const nb::gil_scoped_release unlocked;
  const McapContents contents = read_mcap_contents(path).value();
  std::vector<std::tuple<std::string, std::string, std::string, std::uint64_t>> channels;
  channels.reserve(contents.channels.size());
  for (const auto& [topic, encoding, type_name, count] : contents.channels) {
    channels.emplace_back(topic, encoding, type_name, count);
  }
  return std::pair(channels, contents.fault ? contents.fault->to_string() : "");
}

/// The scan shares it, and may outlive the Python object.
struct HeldTally {
  std::shared_ptr<ScanTally> counts = std::make_shared<ScanTally>();
};

}  // namespace

ScanOptions Typing::scan_options(MixedTypes mixed) const {
  ScanOptions options{.type = type, .type_name = type_name, .mixed = mixed, .tally = tally};
  if (type) options.type_name = std::string(".").append(type->full_name());
  if (tally) *tally = {};
  if (!has_envelope) return options;
  options.read_envelope = store || !type ? confluent_envelopes(store) : confluent_envelopes(*type);
  return options;
}

void bind_carried(nb::module_& module) {
  using namespace nb::literals;
  using Self = const HeldTally&;
  nb::class_<HeldTally>(module, "Tally")
      .def(nb::init<>())
      .def_prop_ro("other_types", [](Self self) { return self.counts->other_types; })
      .def_prop_ro("other_encodings", [](Self self) { return self.counts->other_encodings; })
      .def_prop_ro("tombstones", [](Self self) { return self.counts->tombstones; })
      .def_prop_ro("other_versions", [](Self self) { return self.counts->other_versions; });
  const nb::class_<Typing> typing(module, "Typing");
  module.def(
      "make_typing",
      [](const std::optional<MessageType>& type, const std::string& type_name,
         const std::vector<std::string>& topics, bool has_envelope, nb::handle fetch,
         const HeldTally* tally) {
        return Typing{type,
                      type_name,
                      topics,
                      has_envelope,
                      fetch.is_none() ? nullptr : std::make_shared<PythonStore>(fetch),
                      tally != nullptr ? tally->counts : nullptr};
      },
      "type"_a.none(), "type_name"_a, "topics"_a, "has_envelope"_a, "fetch"_a.none(),
      "tally"_a.none());
  module.def("mcap_channels", channels_of, "path"_a);
}

}  // namespace dynmsg::python
