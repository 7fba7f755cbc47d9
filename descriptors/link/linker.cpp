#include "descriptors/link/linker.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <memory_resource>
#include <tuple>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "descriptors/input/import_order.hpp"
#include "descriptors/layout/derive.hpp"
#include "descriptors/layout/digest.hpp"
#include "descriptors/layout/well_known.hpp"
#include "descriptors/link/features.hpp"
#include "descriptors/link/link_field.hpp"
#include "descriptors/link/message_rules.hpp"
#include "descriptors/link/symbols.hpp"
#include "runtime/base/limits.hpp"

namespace dynmsg::detail {
namespace {

using FileProto = pb::FileDescriptorProto;
using MessageProto = pb::DescriptorProto;
using FieldProtos = pb::RepeatedPtrField<pb::FieldDescriptorProto>;

/// Links one file at a time, each after its imports: first its names, then what refers to them.
class Linker {
 public:
  explicit Linker(SchemaData& schema) : schema_(schema) {}

  void add_file(InputFile& input, std::vector<const InputFile*> imports);
  void finish();

 private:
  /// A field that waits for all names of its file.
  struct PendingField {
    pb::FieldDescriptorProto* proto;
    Features features;
    const Site* scope;
    int list_number;
    int index;
    MessageDef* parent = nullptr;  ///< Null for an extension.
    const OneofDef* oneof = nullptr;
  };

  template <class Proto>
  void describe(ElementDef& def, const Proto& proto, const Site& site) const;
  void add_comments(ElementDef& def, const std::vector<int>& path) const;
  const MessageDef* declare_message(MessageProto& proto, const Features& outer, const Site& site);
  const EnumDef* declare_enum(const pb::EnumDescriptorProto& proto, const Features& outer,
                              const Site& site);
  void declare_members(MessageDef& message, MessageProto& proto, const Features& features,
                       const Site& site);
  /// Moves `field_site_` to the field.
  const Site& visit(const PendingField& field);
  void declare_field(const PendingField& field);
  void declare_extensions(FieldProtos& protos, int list_number, const Features& features,
                          const Site& scope);
  void link_pending(PendingField& field);
  void link_service(pb::ServiceDescriptorProto& proto, const Site& site);

  SchemaData& schema_;
  SchemaMemory scratch_;
  Symbols symbols_{scratch_.resource()};
  std::unordered_map<const InputFile*, const FileDef*> file_defs_;
  std::pmr::unordered_map<const MessageDef*, MessageRules> rules_{scratch_.resource()};

  // Of the current file.
  FileDef* file_ = nullptr;
  std::map<std::vector<int>, const pb::SourceCodeInfo::Location*> comments_;
  std::vector<PendingField> pending_;
  std::deque<Site> scopes_;  ///< Of those fields.
  Site field_site_{};        ///< Most elements are fields, so they take turns with one site.
};

void Linker::add_comments(ElementDef& def, const std::vector<int>& path) const {
  if (const auto found = comments_.find(path); found != comments_.end()) {
    def.leading_comments = schema_.memory.keep(found->second->leading_comments());
    def.trailing_comments = schema_.memory.keep(found->second->trailing_comments());
  }
}

template <class Proto>
void Linker::describe(ElementDef& def, const Proto& proto, const Site& site) const {
  def.full_name = schema_.memory.keep(site.name);
  def.name = def.full_name.substr(def.full_name.size() - proto.name().size());
  def.file = file_;
  if (proto.has_options()) {
    def.options = schema_.memory.keep(proto.options().SerializePartialAsString());
  }
  add_comments(def, site.path);
}

void Linker::add_file(InputFile& input, std::vector<const InputFile*> imports) {
  FileProto& proto = input.proto();
  comments_.clear();
  for (const auto& location : proto.source_code_info().location()) {
    if (location.has_leading_comments() || location.has_trailing_comments()) {
      comments_.emplace(std::vector(location.path().begin(), location.path().end()), &location);
    }
  }
  file_ = &schema_.files.emplace_back();
  file_defs_[&input] = file_;
  describe(*file_, proto, {&input, {}, std::string(proto.name())});
  constexpr int edition_number = 14;
  for (const int statement :
       {+FileProto::kPackageFieldNumber, +FileProto::kSyntaxFieldNumber, edition_number}) {
    add_comments(*file_, {statement});
  }
  const Edition edition = edition_of(input);
  file_->package = proto.package();
  file_->edition = edition_name(edition);
  file_->schema = &schema_;
  for (const InputFile* imported : imports) file_->imports.push_back(file_defs_.at(imported));
  symbols_.add_file(input, std::move(imports));

  const Site site = package_site(input);
  const Features features =
      Features(edition).with(file_->options, FeaturesField::file, {&input, {}, {}});
  for (int index = 0; auto& message : *proto.mutable_message_type()) {
    declare_message(message, features,
                    site.child(FileProto::kMessageTypeFieldNumber, index++, message.name()));
  }
  for (int index = 0; const auto& type : proto.enum_type()) {
    declare_enum(type, features, site.child(FileProto::kEnumTypeFieldNumber, index++, type.name()));
  }
  declare_extensions(*proto.mutable_extension(), FileProto::kExtensionFieldNumber, features, site);

  for (PendingField& field : pending_) link_pending(field);
  pending_.clear();
  scopes_.clear();
  for (int index = 0; auto& service : *proto.mutable_service()) {
    link_service(service, site.child(FileProto::kServiceFieldNumber, index++, service.name()));
  }
  file_->descriptor = proto.SerializePartialAsString();
}

// Both readers of descriptors bound the depth of this recursion.
const MessageDef* Linker::declare_message(MessageProto& proto, const Features& outer,
                                          const Site& site) {
  MessageDef& message = schema_.messages.emplace_back(schema_.memory.resource());
  symbols_.add(site, proto.name(), {.message = &message});
  describe(message, proto, site);
  message.map_entry = proto.options().map_entry();
  message.message_set = proto.options().message_set_wire_format();
  message.reserved_names.assign(proto.reserved_name().begin(), proto.reserved_name().end());
  const Features features = outer.with(message.options, FeaturesField::message, site);
  rules_.try_emplace(&message, proto, features, site, scratch_.resource());

  declare_members(message, proto, features, site);
  for (int index = 0; auto& nested : *proto.mutable_nested_type()) {
    const MessageDef* type = declare_message(
        nested, features, site.child(MessageProto::kNestedTypeFieldNumber, index++, nested.name()));
    message.nested_messages.push_back(type);
  }
  for (int index = 0; const auto& nested : proto.enum_type()) {
    message.nested_enums.push_back(declare_enum(
        nested, features, site.child(MessageProto::kEnumTypeFieldNumber, index++, nested.name())));
  }
  declare_extensions(*proto.mutable_extension(), MessageProto::kExtensionFieldNumber, features,
                     site);
  return &message;
}

void Linker::declare_members(MessageDef& message, MessageProto& proto, const Features& features,
                             const Site& site) {
  message.fields.reserve(std::min<std::size_t>(proto.field_size(), max_fields_per_type));
  const std::vector<bool> synthetic = find_synthetic_oneofs(proto, site);
  std::vector<std::pair<const OneofDef*, Features>> oneofs;
  message.oneofs.reserve(synthetic.size());
  for (int index = 0; const auto& declared : proto.oneof_decl()) {
    const Site at = site.child(MessageProto::kOneofDeclFieldNumber, index++, declared.name());
    symbols_.add(at, declared.name());
    if (synthetic[oneofs.size()]) {
      oneofs.emplace_back(nullptr, features);
      continue;
    }
    OneofDef& oneof = message.oneofs.emplace_back();
    describe(oneof, declared, at);
    oneof.parent = &message;
    oneofs.emplace_back(&oneof, features.with(oneof.options, FeaturesField::oneof, at));
  }
  const Site* scope = &scopes_.emplace_back(site);
  for (int index = 0; auto& declared : *proto.mutable_field()) {
    PendingField field{&declared, features, scope, MessageProto::kFieldFieldNumber,
                       index++,   &message};
    if (declared.has_oneof_index()) {
      std::tie(field.oneof, field.features) =
          oneofs[static_cast<std::size_t>(declared.oneof_index())];
    }
    declare_field(field);
    if (!declared.extendee().empty()) visit(field).fail("only an extension can extend a type");
  }
}

const Site& Linker::visit(const PendingField& field) {
  field_site_.move_to(*field.scope, field.list_number, field.index, field.proto->name());
  return field_site_;
}

void Linker::declare_field(const PendingField& field) {
  symbols_.add(visit(field), field.proto->name());
  pending_.push_back(field);
}

void Linker::declare_extensions(FieldProtos& protos, int list_number, const Features& features,
                                const Site& scope) {
  if (protos.empty()) return;
  scopes_.push_back(scope);
  for (int index = 0; auto& proto : protos) {
    const PendingField field{&proto, features, &scopes_.back(), list_number, index++};
    declare_field(field);
    if (proto.extendee().empty()) visit(field).fail("the extension does not say what it extends");
    if (proto.has_oneof_index()) visit(field).fail("an extension cannot be in a oneof");
  }
}

const EnumDef* Linker::declare_enum(const pb::EnumDescriptorProto& proto, const Features& outer,
                                    const Site& site) {
  EnumDef& type = schema_.enums.emplace_back();
  symbols_.add(site, proto.name(), {.enumeration = &type});
  describe(type, proto, site);
  type.closed = outer.with(type.options, FeaturesField::enumeration, site).closed_enums;
  type.values.reserve(static_cast<std::size_t>(proto.value_size()));
  // Values are siblings of their enum.
  const Site scope{site.file, site.path, std::string(site.scope())};
  for (int index = 0; const auto& declared : proto.value()) {
    const Site at =
        scope.child(pb::EnumDescriptorProto::kValueFieldNumber, index++, declared.name());
    EnumValueDef& value = type.values.emplace_back();
    symbols_.add(at, declared.name(), {.value = &value});
    describe(value, declared, at);
    value.number = declared.number();
    value.parent = &type;
  }
  check_enum(type, proto, site);
  return &type;
}

void Linker::link_pending(PendingField& field) {
  const Site& site = visit(field);
  FieldDef def;
  describe(def, *field.proto, site);
  def.number = field.proto->number();
  def.oneof = field.oneof;
  def.is_extension = field.parent == nullptr;
  if (def.is_extension) {
    field.parent = &symbols_.find_message(
        field.proto->extendee(), site.part(pb::FieldDescriptorProto::kExtendeeFieldNumber));
    field.proto->set_extendee(fmt::format(".{}", field.parent->full_name));
  }
  def.parent = field.parent;
  link_field(def, *field.proto, field.features, symbols_, schema_.memory, site);
  rules_.at(field.parent).admit(def, site);
  field.parent->fields.push_back(def);
}

void Linker::link_service(pb::ServiceDescriptorProto& proto, const Site& site) {
  using MethodProto = pb::MethodDescriptorProto;
  symbols_.add(site, proto.name());
  ServiceDef& service = schema_.services.emplace_back();
  describe(service, proto, site);
  for (int index = 0; auto& declared : *proto.mutable_method()) {
    const Site at =
        site.child(pb::ServiceDescriptorProto::kMethodFieldNumber, index++, declared.name());
    symbols_.add(at, declared.name());
    MethodDef& method = service.methods.emplace_back();
    describe(method, declared, at);
    method.input =
        &symbols_.find_message(declared.input_type(), at.part(MethodProto::kInputTypeFieldNumber));
    method.output = &symbols_.find_message(declared.output_type(),
                                           at.part(MethodProto::kOutputTypeFieldNumber));
    method.client_streams = declared.client_streaming();
    method.server_streams = declared.server_streaming();
    declared.set_input_type(fmt::format(".{}", method.input->full_name));
    declared.set_output_type(fmt::format(".{}", method.output->full_name));
  }
}

void Linker::finish() {
  const auto by_number = [](const FieldDef& left, const FieldDef& right) {
    return left.number < right.number;
  };
  for (MessageDef& message : schema_.messages) {
    if (!std::is_sorted(message.fields.begin(), message.fields.end(), by_number)) {
      std::sort(message.fields.begin(), message.fields.end(), by_number);
    }
  }
  for (MessageDef& message : schema_.messages) message.well_known = recognize_well_known(message);
  compute_digests(schema_);
  derive_tables(schema_);
}

}  // namespace

SchemaHold link_schema(std::vector<InputFile>& files) {
  const ImportOrder plan = order_by_imports(files);
  auto schema = std::make_unique<SchemaData>();
  Linker linker(*schema);
  for (const std::size_t index : plan.order) {
    std::vector<const InputFile*> imports;
    for (const std::size_t imported : plan.imports[index]) imports.push_back(&files[imported]);
    linker.add_file(files[index], std::move(imports));
  }
  linker.finish();
  schema->retain();
  return SchemaHold(schema.release());
}

}  // namespace dynmsg::detail
