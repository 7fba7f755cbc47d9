// Messages to and from JSON, text, dicts and `Any`.

#include <nanobind/stl/string.h>

#include <dynmsg/any.hpp>
#include <dynmsg/json.hpp>
#include <dynmsg/text.hpp>

#include "arguments.hpp"

namespace dynmsg::python {

using namespace nb::literals;

void bind_formats(nb::module_& module) {
  const auto limits = "limits"_a = Limits{};
  module.def(
      "to_json",
      [](nb::handle message, bool proto_names, bool enums_as_numbers, bool print_defaults,
         std::size_t indent, const Limits& bounds) {
        return to_json(message_from(message).node->view(),
                       {proto_names, enums_as_numbers, print_defaults, indent, nullptr, bounds})
            .value();
      },
      "message"_a.none(), nb::kw_only(), "proto_names"_a = false, "enums_as_numbers"_a = false,
      "print_defaults"_a = false, "indent"_a = 0, limits);
  module.def(
      "from_json",
      [](nb::handle type, nb::handle text, bool ignore_unknown_keys, bool allow_partial,
         const Limits& bounds) {
        const JsonParseOptions options{ignore_unknown_keys, allow_partial, bounds};
        return Message(from_json(type_from(type), Bytes(content_of(text)).view(), options).value());
      },
      "type"_a.none(), "text"_a.none(), nb::kw_only(), "ignore_unknown_keys"_a = false,
      "allow_partial"_a = false, limits);
  module.def(
      "to_text",
      [](nb::handle message, bool single_line, const Limits& bounds) {
        return to_text(message_from(message).node->view(), {single_line, bounds}).value();
      },
      "message"_a.none(), nb::kw_only(), "single_line"_a = false, limits);
  module.def(
      "from_text",
      [](nb::handle type, nb::handle text, bool allow_partial, const Limits& bounds) {
        return Message(
            from_text(type_from(type), Bytes(content_of(text)).view(), {allow_partial, bounds})
                .value());
      },
      "type"_a.none(), "text"_a.none(), nb::kw_only(), "allow_partial"_a = false, limits);
  module.def(
      "to_dict",
      [](nb::handle given) {
        const Message message = message_from(given);
        const auto pin = message.node->pin();
        return to_python(message.node->view(), Messages::as_dicts);
      },
      "message"_a.none());
  module.def(
      "from_dict",
      [](nb::handle type, nb::handle fields) {
        return Message(from_dict(type_from(type), fields));
      },
      "type"_a.none(), "fields"_a.none());
  module.def(
      "pack_any",
      [](nb::handle given, nb::handle message) {
        const Message any = editable_from(given);
        const DynamicMessage source(message_from(message).node->view());
        any.node->edit([&](MessageRef ref) { pack_any(ref, source).value(); });
      },
      "any"_a.none(), "message"_a.none());
  module.def(
      "unpack_any",
      [](nb::handle given, nb::handle type) {
        const Message any = message_from(given);
        if (type.is_none()) return Message(unpack_any(any.node->view()).value());
        const MessageType wanted = type_from(type);
        return Message(unpack_any(any.node->view(), wanted).value());
      },
      "any"_a.none(), "type"_a = nb::none());
}

}  // namespace dynmsg::python
