#include <algorithm>
#include <memory>

#include <fmt/format.h>

#include "descriptors/link/edition_rules.hpp"
#include "descriptors/link/file_linker.hpp"
#include "descriptors/link/message_rules.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

// A few bytes can define or use a long full name, which is then held several times over.
constexpr std::size_t usual_name_size = 256;
constexpr std::size_t max_excess_of_names = std::size_t{32} << 20;

/// It has a dot before it, which makes the absolute name, and a zero byte after it.
std::string_view keep_full_name(std::string_view scope, std::string_view name,
                                SchemaMemory& memory) {
  const std::size_t size = scope.size() + (scope.empty() ? 0 : 1) + name.size();
  char* start = memory.allocate_text(size + 2);
  char* at = start;
  *at++ = '.';
  if (!scope.empty()) {
    at = std::copy(scope.begin(), scope.end(), at);
    *at++ = '.';
  }
  *std::copy(name.begin(), name.end(), at) = '\0';
  return {start + 1, size};
}

}  // namespace

void FileLinker::annotate(ElementDef& def, ElementProto& proto, ElementKind kind) {
  def.file = file_.def;
  if (proto.extras == nullptr) return;
  std::pmr::polymorphic_allocator<> memory(input_.memory->resource());
  def.annotations = proto.extras->linked =
      memory.new_object<Annotations>(proto.extras->annotations);
  if (!proto.options().empty()) file_.serialized_options.push_back({kind, proto.options()});
  if (proto.has_written_options()) input_.is_changed = true;
}

void FileLinker::count_name(std::string_view full_name, const Site& site) {
  if (full_name.size() <= usual_name_size) return;
  linkage_.excess_of_names += full_name.size() - usual_name_size;
  if (linkage_.excess_of_names <= max_excess_of_names) return;
  site.fail(fmt::format("too many full names are longer than {} bytes", usual_name_size), {},
            ErrorCode::limit_exceeded);
}

void FileLinker::describe(ElementDef& def, ElementProto& proto, ElementKind kind,
                          std::string_view scope, const Site& site) {
  if (scope.size() + (scope.empty() ? 0 : 1) + proto.name.size() > max_full_name_size) {
    site.fail(fmt::format("the full name of {} is longer than {} bytes", quote_excerpt(proto.name),
                          max_full_name_size),
              {}, ErrorCode::limit_exceeded);
  }
  def.full_name = keep_full_name(scope, proto.name, schema_.memory);
  def.name = def.full_name.substr(def.full_name.size() - proto.name.size());
  annotate(def, proto, kind);
  count_name(def.full_name, site);
  if (!is_identifier(proto.name)) {
    site.fail(fmt::format("{} is not a valid name", quote_excerpt(proto.name)));
  }
}

void FileLinker::add_symbol(SymbolKind kind, ElementDef& def, const Site& site, bool is_local) {
  errors_.attempt([&] {
    linkage_.symbols.add({kind, def.full_name, &def, &input_, is_local}, site);
  });
}

template <class Proto>
void FileLinker::declare_contents(Proto& proto, const Scope& scope, MessageDef* message) {
  for (std::size_t index = 0; MessageProto & nested : proto.messages) {
    const MessageDef* type =
        declare_message(nested, scope, scope.site.child(Proto::messages_field, index++, nested));
    if (message != nullptr) message->nested_messages.push_back(type);
  }
  for (std::size_t index = 0; EnumProto & nested : proto.enums) {
    const EnumDef* type =
        declare_enum(nested, scope, scope.site.child(Proto::enums_field, index++, nested));
    if (message != nullptr) message->nested_enums.push_back(type);
  }
  for (std::size_t index = 0; FieldProto & extension : proto.extensions) {
    const Site site = scope.site.child(Proto::extensions_field, index++, extension);
    FieldDef& field = linkage_.extensions.emplace_back();
    field.is_extension = true;
    describe(field, extension, ElementKind::field, scope.name, site);
    add_symbol(SymbolKind::extension, field, site);
  }
}

template void FileLinker::declare_contents(FileProto&, const Scope&, MessageDef*);

const MessageDef* FileLinker::declare_message(MessageProto& proto, const Scope& outer,
                                              const Site& site) {
  constexpr ElementKind kind = ElementKind::message;
  MessageDef& message = schema_.messages.emplace_back(schema_.memory.resource());
  describe(message, proto, kind, outer.name, site);
  const StatedOptions stated(proto, kind, site);
  const Features features = outer.features.with(stated, kind, site);
  add_symbol(SymbolKind::message, message, site,
             input_.is_strict() && is_local(proto, outer.message, features, site));
  message.map_entry = stated.map_entry == true;
  message.message_set = stated.message_set == true;
  message.reserved_names.assign(proto.reserved_names.begin(), proto.reserved_names.end());
  messages_.push_back({&message, features, stated});
  if (!proto.extension_ranges.empty()) {
    linkage_.extendees[&message] = {check_message(message, proto, features.edition(), site),
                                    proto.fields.size()};
  }
  for (RangeProto& range : proto.extension_ranges) {
    ElementDef unlisted;
    annotate(unlisted, range, ElementKind::extension_range);
  }
  declare_contents(proto, {message.full_name, features, site, &proto}, &message);
  return &message;
}

const EnumDef* FileLinker::declare_enum(EnumProto& proto, const Scope& outer, const Site& site) {
  constexpr ElementKind kind = ElementKind::enumeration;
  EnumDef& type = schema_.enums.emplace_back();
  describe(type, proto, kind, outer.name, site);
  const StatedOptions stated(proto, kind, site);
  const Features features = outer.features.with(stated, kind, site);
  add_symbol(SymbolKind::enumeration, type, site,
             input_.is_strict() && is_local(proto, outer.message, features, site));
  type.closed = features.closed_enums();
  type.values.reserve(proto.values.size());
  for (EnumValueProto& declared : proto.values) {
    const Site at = site.child(EnumProto::values_field, type.values.size(), declared);
    EnumValueDef& value = type.values.emplace_back();
    // Values are siblings of their enum.
    describe(value, declared, ElementKind::enum_value, outer.name, at);
    value.number = declared.number.value_or(0);
    value.parent = &type;
    add_symbol(SymbolKind::value, value, at);
  }
  // Fields could not be linked to an enum without values.
  if (type.values.empty()) site.fail("the enum has no values");
  errors_.attempt([&] {
    check_enum(type, proto, stated, site);
    if (input_.is_strict()) check_edition_enum(proto, stated, features, site);
  });
  return &type;
}

void FileLinker::declare_file() {
  FileProto& proto = input_.body();
  FileDef& def = *file_.def;
  def.name = def.full_name = schema_.memory.keep(proto.name);
  def.package = proto.package;
  def.memory = input_.memory;
  def.schema = &schema_;
  annotate(def, proto, ElementKind::file);
  linkage_.symbols.add_package(input_, def.package);
  next_extension_ = linkage_.extensions.size();
}

}  // namespace dynmsg::detail
