// `Path`, and the differences that comparison.py wraps.

#include <optional>
#include <string>
#include <vector>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <dynmsg/diff.hpp>
#include <dynmsg/path.hpp>

#include "arguments.hpp"

namespace dynmsg::python {
namespace {

using namespace nb::literals;
using For = Argument::For;

bool is_well_known(Field field) {
  const Field single = field.is_map() ? field.map_value() : field;
  return single.kind() == FieldKind::message &&
         single.message_type().full_name().starts_with("google.protobuf.");
}

/// Whether JSON has a form for the field that a Python mapping or list may be meant as.
bool takes_json_container(Field field, nb::handle object) {
  if (!is_well_known(field)) return false;
  const Field single = field.is_map() ? field.map_value() : field;
  const std::string_view type = single.message_type().full_name();
  if (object.is_none()) return type == "google.protobuf.Value";
  if (!nb::isinstance<nb::dict>(object) && !nb::isinstance<nb::list>(object)) return false;
  if (field.is_list() || field.is_map()) return true;
  return type == "google.protobuf.Value" || type == "google.protobuf.Struct" ||
         type == "google.protobuf.ListValue" || type == "google.protobuf.Any";
}

template <class Edit>
std::size_t edit_by_path(const Message& message, const Edit& edit) {
  std::size_t count = 0;
  message.node->edit_deeply([&](MessageRef ref) { count = edit(ref).value(); });
  return count;
}

/// Takes the object as a value of that one of the path's fields.
std::size_t set_as_field(const Path& path, const Message& message, nb::handle object, Field field) {
  const bool ends_at_element = path.text().ends_with(']') || path.text().ends_with('>');
  try {
    // Here, bytes are the JSON form of a well-known type, as text is.
    if (nb::isinstance<nb::bytes>(object) && is_well_known(field)) {
      const Argument text(object);
      return edit_by_path(message, [&](MessageRef ref) { return path.set(ref, text.value()); });
    }
    const Argument argument(object, field, ends_at_element ? For::element : For::whole_field);
    return edit_by_path(message, [&](MessageRef ref) { return path.set(ref, argument.value()); });
  } catch (const Exception& exception) {
    if (!takes_json_container(field, object)) throw;
    std::string json;
    try {
      json = nb::cast<std::string>(nb::module_::import_("json").attr("dumps")(object));
    } catch (const nb::python_error&) {
      throw Exception(exception.error());
    }
    return edit_by_path(message, [&](MessageRef ref) { return path.set_text(ref, json); });
  }
}

Message message_for(const Path& path, nb::handle given) {
  const MessageType type = path.type();
  return message_from(given, &type);
}

std::size_t set_by_path(const Path& path, nb::handle given, nb::handle object) {
  const Message message = editable_from(given);
  const std::vector<Field> fields = path.fields();
  if (fields.empty()) {
    const Argument argument(object);
    return edit_by_path(message, [&](MessageRef ref) { return path.set(ref, argument.value()); });
  }
  // Inside an `Any`, a name may stand for a field of any type of the schema.
  const std::size_t candidates = path.options().unpack_any ? fields.size() : 1;
  std::optional<Error> first_error;
  for (std::size_t at = 0; at < candidates; ++at) {
    try {
      return set_as_field(path, message, object, fields[at]);
    } catch (const Exception& exception) {
      if (!first_error) first_error = exception.error();
    }
  }
  throw Exception(*first_error);
}

nb::list select_by_path(const Path& path, nb::handle given, const SelectionOptions& options) {
  const Message message = message_for(path, given);
  nb::list matches;
  const auto pin = message.node->pin();
  const Selection selection = path.try_select(message.node->view(), options).value();
  for (const auto& [place, value] : selection.matches) {
    matches.append(options.with_paths ? nb::make_tuple(place, to_python(value)) : to_python(value));
  }
  return matches;
}

/// The fields of `Difference` in comparison.py, for each difference.
nb::list differences(const Message& before, const Message& after, std::vector<Path> ignore,
                     const std::vector<std::pair<Path, std::string>>& keys, std::vector<Path> sets,
                     double tolerance, double relative_tolerance, bool ignore_unknown_fields,
                     bool unpack_any) {
  DiffOptions options{.compare = {ignore_unknown_fields, unpack_any},
                      .ignore = std::move(ignore),
                      .sets = std::move(sets),
                      .tolerance = tolerance,
                      .relative_tolerance = relative_tolerance};
  for (const auto& [list, key] : keys) options.keys.push_back({list, key});
  nb::list rows;
  const auto pins = std::pair(before.node->pin(), after.node->pin());
  const auto found = diff(before.node->view(), after.node->view(), options).value();
  for (const Difference& item : found) {
    const char* change = item.change == Change::added     ? "added"
                         : item.change == Change::removed ? "removed"
                                                          : "changed";
    rows.append(nb::make_tuple(change, item.path,
                               item.before ? to_python(*item.before) : nb::none(),
                               item.after ? to_python(*item.after) : nb::none(), item.old_path,
                               item.payload_path, item.unknown_number, item.to_string()));
  }
  return rows;
}

}  // namespace

void bind_paths(nb::module_& module) {
  nb::class_<Path>(module, "Path")
      .def_static(
          "compile",
          [](nb::handle type, std::string_view text, bool unpack_any) {
            return Path::compile(type_from(type), text, {.unpack_any = unpack_any}).value();
          },
          "type"_a.none(), "text"_a, nb::kw_only(), "unpack_any"_a = false)
      .def_prop_ro("unpack_any", [](const Path& path) { return path.options().unpack_any; })
      .def_prop_ro("type", &Path::type)
      .def_prop_ro("text", &Path::text)
      .def(
          "select_with_paths",
          [](const Path& path, nb::handle message, bool defaults) {
            return select_by_path(path, message, {.defaults = defaults, .with_paths = true});
          },
          "message"_a.none(), nb::kw_only(), "defaults"_a = false)
      .def(
          "select",
          [](const Path& path, nb::handle message, bool defaults) {
            return select_by_path(path, message, {.defaults = defaults});
          },
          "message"_a.none(), nb::kw_only(), "defaults"_a = false)
      .def(
          "skipped_any",
          [](const Path& path, nb::handle given) {
            const Message message = message_for(path, given);
            const auto pin = message.node->pin();
            const std::optional<Error> warning = path.skipped_any(message.node->view());
            return warning ? std::optional(warning->to_string()) : std::nullopt;
          },
          "message"_a.none())
      .def("set", set_by_path, "message"_a.none(), "value"_a)
      .def(
          "clear",
          [](const Path& path, nb::handle message) {
            return edit_by_path(editable_from(message),
                                [&](MessageRef ref) { return path.try_clear(ref); });
          },
          "message"_a.none());
  module.def("differences", differences);
}

}  // namespace dynmsg::python
