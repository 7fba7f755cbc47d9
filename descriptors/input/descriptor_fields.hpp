#pragma once

#include "descriptors/source/descriptor.hpp"

// Which member holds each field of a descriptor, for both reading and writing. Each `each_field`
// calls `visit(number, member)` in order of number, until that returns true.

namespace dynmsg::detail {

/// Stands for an element's serialized options.
struct OptionsOf {
  ElementProto& element;
};

template <class Visit>
bool each_field(FieldProto& proto, Visit&& visit) {
  using P = FieldProto;
  return visit(name_field, proto.name) || visit(P::extendee_field, proto.extendee) ||
         visit(P::number_field, proto.number) || visit(P::label_field, proto.label) ||
         visit(P::type_field, proto.type) || visit(P::type_name_field, proto.type_name) ||
         visit(P::default_field, proto.default_value) ||
         visit(info(P::kind).options_number, OptionsOf{proto}) ||
         visit(P::oneof_field, proto.oneof_index) || visit(P::json_name_field, proto.json_name) ||
         visit(P::proto3_optional_field, proto.proto3_optional);
}

template <class Visit>
bool each_field(RangeProto& proto, Visit&& visit) {
  using P = RangeProto;
  return visit(P::start_field, proto.start) || visit(P::end_field, proto.end) ||
         visit(info(P::kind).options_number, OptionsOf{proto});
}

template <class Visit>
bool each_field(OneofProto& proto, Visit&& visit) {
  return visit(name_field, proto.name) ||
         visit(info(OneofProto::kind).options_number, OptionsOf{proto});
}

template <class Visit>
bool each_field(EnumValueProto& proto, Visit&& visit) {
  using P = EnumValueProto;
  return visit(name_field, proto.name) || visit(P::number_field, proto.number) ||
         visit(info(P::kind).options_number, OptionsOf{proto});
}

template <class Visit>
bool each_field(EnumProto& proto, Visit&& visit) {
  using P = EnumProto;
  return visit(name_field, proto.name) || visit(P::values_field, proto.values) ||
         visit(info(P::kind).options_number, OptionsOf{proto}) ||
         visit(P::reserved_ranges_field, proto.reserved_ranges) ||
         visit(P::reserved_names_field, proto.reserved_names) ||
         visit(P::visibility_field, proto.visibility);
}

template <class Visit>
bool each_field(MessageProto& proto, Visit&& visit) {
  using P = MessageProto;
  return visit(name_field, proto.name) || visit(P::fields_field, proto.fields) ||
         visit(P::messages_field, proto.messages) || visit(P::enums_field, proto.enums) ||
         visit(P::extension_ranges_field, proto.extension_ranges) ||
         visit(P::extensions_field, proto.extensions) ||
         visit(info(P::kind).options_number, OptionsOf{proto}) ||
         visit(P::oneofs_field, proto.oneofs) ||
         visit(P::reserved_ranges_field, proto.reserved_ranges) ||
         visit(P::reserved_names_field, proto.reserved_names) ||
         visit(P::visibility_field, proto.visibility);
}

template <class Visit>
bool each_field(MethodProto& proto, Visit&& visit) {
  using P = MethodProto;
  return visit(name_field, proto.name) || visit(P::input_field, proto.input) ||
         visit(P::output_field, proto.output) ||
         visit(info(P::kind).options_number, OptionsOf{proto}) ||
         visit(P::client_streams_field, proto.client_streams) ||
         visit(P::server_streams_field, proto.server_streams);
}

template <class Visit>
bool each_field(ServiceProto& proto, Visit&& visit) {
  using P = ServiceProto;
  return visit(name_field, proto.name) || visit(P::methods_field, proto.methods) ||
         visit(info(P::kind).options_number, OptionsOf{proto});
}

template <class Visit>
bool each_field(FileProto& proto, Visit&& visit) {
  using P = FileProto;
  return visit(name_field, proto.name) || visit(P::package_field, proto.package) ||
         visit(P::imports_field, proto.imports) || visit(P::messages_field, proto.messages) ||
         visit(P::enums_field, proto.enums) || visit(P::services_field, proto.services) ||
         visit(P::extensions_field, proto.extensions) ||
         visit(info(P::kind).options_number, OptionsOf{proto}) ||
         visit(P::source_info_field, proto.source_info) ||
         visit(P::public_imports_field, proto.public_imports) ||
         visit(P::weak_imports_field, proto.weak_imports) || visit(P::syntax_field, proto.syntax) ||
         visit(P::edition_field, proto.edition) ||
         visit(P::option_imports_field, proto.option_imports);
}

}  // namespace dynmsg::detail
