#include "descriptors/link/file_linker.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>

#include "descriptors/link/edition_rules.hpp"
#include "descriptors/link/link_field.hpp"
#include "descriptors/link/message_rules.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {

void FileLinker::link() {
  errors_.attempt([&] {
    declare_file();
    FileProto& proto = input_.proto;
    const Edition edition = edition_of(input_);
    file_.def->edition = name_of(edition);
    const Site site{&input_};
    constexpr ElementKind kind = ElementKind::file;
    const Scope scope{file_.def->package, Features(edition).with({proto, kind, site}, kind, site),
                      site, nullptr};
    if (input_.is_strict()) errors_.attempt([&] { check_style(kind, scope.features, site); });
    declare_contents(proto, scope, nullptr);
    link_contents(proto, scope);
    for (std::size_t index = 0; ServiceProto & service : proto.services) {
      link_service(service, scope, site.child(FileProto::services_field, index++, service));
    }
  });
  errors_.throw_any();
  // Editions are kept for the JSON names of their enum values.
  if (!input_.is_source() && !input_.is_changed && !input_.proto.edition) input_.drop_body();
}

template <class Proto>
void FileLinker::link_contents(Proto& proto, const Scope& scope) {
  for (std::size_t index = 0; MessageProto & nested : proto.messages) {
    link_message(nested, scope.site.child(Proto::messages_field, index++, nested));
  }
  for (std::size_t index = 0; FieldProto & extension : proto.extensions) {
    const Site site = scope.site.child(Proto::extensions_field, index++, extension);
    FieldDef& field = linkage_.extensions[next_extension_++];
    errors_.attempt([&] { link_extension(field, extension, scope, site); });
  }
}

void FileLinker::link_message(MessageProto& proto, const Site& site) {
  const DeclaredMessage& declared = messages_[next_message_++];
  errors_.attempt([&] { link_members(proto, declared, site); });
  link_contents(proto, {declared.def->full_name, declared.features, site, &proto});
}

void FileLinker::link_members(MessageProto& proto, const DeclaredMessage& declared,
                              const Site& site) {
  MessageDef& message = *declared.def;
  const Features& features = declared.features;
  const NumberRanges ranges = check_message(message, proto, features.edition(), site);
  check_field_count(message, proto.fields.size(), site);
  const bool has_symbols =
      !proto.messages.empty() || !proto.enums.empty() || !proto.extensions.empty();

  const std::vector<bool> synthetic = find_synthetic_oneofs(proto, site);
  std::vector<std::pair<const OneofDef*, Features>> oneofs;
  message.oneofs.reserve(std::count(synthetic.begin(), synthetic.end(), false));
  for (OneofProto& declaration : proto.oneofs) {
    constexpr ElementKind kind = ElementKind::oneof;
    const Site at = site.child(MessageProto::oneofs_field, oneofs.size(), declaration);
    OneofDef unlisted;
    OneofDef& oneof = synthetic[oneofs.size()] ? unlisted : message.oneofs.emplace_back();
    describe(oneof, declaration, kind, message.full_name, at);
    if (has_symbols) linkage_.symbols.check_free(oneof.full_name, at);
    oneof.parent = &message;
    oneofs.emplace_back(&oneof == &unlisted ? nullptr : &oneof,
                        features.with({declaration, kind, at}, kind, at));
  }

  const std::size_t earlier_errors = errors_.size();
  FieldRules rules(message, proto, ranges,
                   features.unique_json_names() && declared.stated.legacy_json_conflicts != true);
  message.fields.reserve(proto.fields.size());
  bool ascends = true;
  for (FieldProto& declaration : proto.fields) {
    const Site at = site.child(MessageProto::fields_field, message.fields.size(), declaration);
    const std::int32_t previous = message.fields.empty() ? 0 : message.fields.back().number;
    FieldDef& field = message.fields.emplace_back();
    errors_.attempt([&] {
      describe(field, declaration, ElementKind::field, message.full_name, at);
      if (has_symbols) linkage_.symbols.check_free(field.full_name, at);
      if (!declaration.extendee.empty()) at.fail("only an extension can extend a type");
      field.parent = &message;
      const Features* inherited = &features;
      if (declaration.oneof_index) {
        const auto& [oneof, own] = oneofs[static_cast<std::size_t>(*declaration.oneof_index)];
        field.oneof = oneof;
        inherited = &own;
      }
      complete_field(field, declaration, message.full_name, *inherited, at);
      rules.admit(at);
    });
    ascends = ascends && field.number > previous;
  }
  if (!ascends) {
    std::sort(
        message.fields.begin(), message.fields.end(),
        [](const FieldDef& left, const FieldDef& right) { return left.number < right.number; });
  }
  if (input_.is_strict() && errors_.size() == earlier_errors) {
    check_edition_message(proto, declared.stated, features, site);
  }
}

void FileLinker::link_extension(FieldDef& field, FieldProto& proto, const Scope& scope,
                                const Site& site) {
  if (proto.extendee.empty()) site.fail("the extension does not say what it extends");
  if (proto.oneof_index) site.fail("an extension cannot be in a oneof");
  const MessageDef& parent =
      find_message(proto.extendee, scope.name, site.part(FieldProto::extendee_field));
  field.parent = &parent;
  complete_field(field, proto, scope.name, scope.features, site);
  Extendee& extendee = linkage_.extendees[&parent];
  check_number(field, extendee.ranges, site);
  std::vector<const FieldDef*>& claims = extendee.extensions[field.number];
  if (!claims.empty() && claims.back()->file == field.file) {
    fail_as_number_taken(field, *claims.back(), site);
  }
  claims.push_back(&field);
  check_field_count(parent, extendee.own_field_count + extendee.extensions.size(), site);
}

void FileLinker::complete_field(FieldDef& field, FieldProto& proto, std::string_view scope,
                                const Features& inherited, const Site& site) {
  field.number = proto.number.value_or(0);
  if (!proto.type_name.empty()) {
    const Symbol& type = find_type(proto.type_name, scope, site.part(FieldProto::type_name_field));
    field.message = type.message();
    field.enumeration = type.enumeration();
  }
  const StatedOptions stated(proto, ElementKind::field, site);
  const Features features = inherited.with(stated, ElementKind::field, site);
  const FieldInput input{proto, stated, features, site};
  link_field(field, input, linkage_.symbols, schema_.memory);
  if (input_.is_strict()) check_edition_field(field, input);
  if (proto.type == FieldType::unset) {
    proto.type = type_of(field.kind);
    input_.is_changed = true;
  }
  if (input_.is_source() && !is_present(proto.json_name)) proto.json_name = field.json_name;
}

void FileLinker::link_service(ServiceProto& proto, const Scope& scope, const Site& site) {
  const auto features_at = [&](const auto& element, const Features& outer, const Site& at) {
    if (!input_.is_strict()) return outer;
    const Features own = outer.with({element, element.kind, at}, element.kind, at);
    errors_.attempt([&] { check_style(element.kind, own, at); });
    return own;
  };
  ServiceDef& service = schema_.services.emplace_back();
  describe(service, proto, ElementKind::service, scope.name, site);
  add_symbol(SymbolKind::service, service, site);
  const Features features = features_at(proto, scope.features, site);
  std::unordered_set<std::string_view> names;
  service.methods.reserve(proto.methods.size());
  for (MethodProto& declared : proto.methods) {
    const Site at = site.child(ServiceProto::methods_field, service.methods.size(), declared);
    MethodDef& method = service.methods.emplace_back();
    features_at(declared, features, at);
    errors_.attempt([&] {
      describe(method, declared, ElementKind::method, service.full_name, at);
      if (!names.insert(method.name).second) fail_as_defined_twice(method.full_name, at);
      method.input = &find_message(declared.input, scope.name, at.part(MethodProto::input_field));
      method.output =
          &find_message(declared.output, scope.name, at.part(MethodProto::output_field));
    });
    method.client_streams = declared.client_streams == true;
    method.server_streams = declared.server_streams == true;
  }
}

const Symbol& FileLinker::find_type(std::string_view& name, std::string_view scope,
                                    const Site& site) {
  const Symbol& type = resolver_.find_type(name, scope, site, later_files_);
  count_name(type.full_name, site);
  if (!name.starts_with('.')) {
    name = {type.full_name.data() - 1, type.full_name.size() + 1};
    input_.is_changed = true;
  }
  return type;
}

const MessageDef& FileLinker::find_message(std::string_view& name, std::string_view scope,
                                           const Site& site) {
  const std::string_view written = name;
  const MessageDef* message = find_type(name, scope, site).message();
  if (message == nullptr) {
    site.fail(fmt::format("{} is not a message type", quote_excerpt(written)));
  }
  return *message;
}

}  // namespace dynmsg::detail
