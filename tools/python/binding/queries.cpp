// `Query`, and the values of CEL as Python's.

#include <cstdint>
#include <string>
#include <string_view>

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <dynmsg/query.hpp>

#include "arguments.hpp"

namespace dynmsg::python {
namespace {

/// A query, with what it takes to compile it again.
struct HeldQuery {
  MessageType type;
  bool null_if_absent;
  Query query;
};

nb::object time_to_python(const QueryValue& value) {
  const auto [seconds, nanos] = value.as<QueryTime>();
  const nb::module_ datetime = nb::module_::import_("datetime");
  nb::object span = datetime.attr("timedelta")(0, seconds, nanos / 1000);
  if (value.kind() == QueryKind::duration) return span;
  return datetime.attr("datetime")(1970, 1, 1, 0, 0, 0, 0, datetime.attr("UTC")) + span;
}

/// A copy that refers to nothing.
nb::object result_to_python(const QueryValue& value) {
  switch (value.kind()) {
    case QueryKind::null: break;
    case QueryKind::boolean: return nb::bool_(value.as<bool>());
    case QueryKind::signed_integer: {
      const auto number = value.as<std::int64_t>();
      const auto type = value.enum_type();
      const auto named = type ? type->find_value(static_cast<std::int32_t>(number)) : std::nullopt;
      return named ? nb::cast(named->name()) : nb::cast(number);
    }
    case QueryKind::unsigned_integer: return nb::cast(value.as<std::uint64_t>());
    case QueryKind::float64: return nb::float_(value.as<double>());
    case QueryKind::string:
    case QueryKind::type: return to_python(Value(value.as<std::string_view>()));
    case QueryKind::bytes: return to_bytes(value.as<std::string_view>());
    case QueryKind::timestamp:
    case QueryKind::duration: return time_to_python(value);
    case QueryKind::list: {
      nb::list elements;
      for (std::size_t index = 0; index < value.size(); ++index) {
        elements.append(result_to_python(value[index]));
      }
      return elements;
    }
    case QueryKind::map: {
      nb::dict entries;
      for (const auto& [key, element] : value.entries()) {
        entries[result_to_python(key)] = result_to_python(element);
      }
      return entries;
    }
    case QueryKind::message: return to_python(Value(value.as<MessageView>()));
  }
  return nb::none();
}

}  // namespace

void bind_queries(nb::module_& module) {
  using namespace nb::literals;
  using Self = const HeldQuery&;
  nb::class_<HeldQuery>(module, "Query")
      .def_static(
          "compile",
          [](nb::handle given, std::string_view text, bool null_if_absent) {
            const MessageType type = type_from(given);
            return HeldQuery{
                type, null_if_absent,
                Query::compile(type, text, {.null_if_absent = null_if_absent}).value()};
          },
          "type"_a.none(), "text"_a, nb::kw_only(), "null_if_absent"_a = false)
      .def_prop_ro("type", [](Self self) { return self.type; })
      .def_prop_ro("text", [](Self self) { return self.query.text(); })
      .def_prop_ro("null_if_absent", [](Self self) { return self.null_if_absent; })
      .def_prop_ro("result_type", [](Self self) { return self.query.result_type(); })
      .def_prop_ro("paths", [](Self self) { return self.query.paths(); })
      .def(
          "matches",
          [](Self self, nb::handle given) {
            const Message message = message_from(given, &self.type);
            return self.query.matches(message.node->view()).value();
          },
          "message"_a.none())
      .def(
          "evaluate",
          [](Self self, nb::handle given) {
            const Message message = message_from(given, &self.type);
            const auto pin = message.node->pin();
            return result_to_python(self.query.evaluate(message.node->view()).value());
          },
          "message"_a.none());
}

}  // namespace dynmsg::python
