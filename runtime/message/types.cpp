// The public descriptions of a schema's elements.

#include <dynmsg/types.hpp>

#include <algorithm>

#include <dynmsg/schema.hpp>

#include "runtime/base/access.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/message/values.hpp"

namespace dynmsg {

using detail::Access;

namespace {

template <class Handle, class Def>
std::optional<Handle> handle_if_any(const Def* def) {
  return def != nullptr ? std::optional(Access::make<Handle>(def)) : std::nullopt;
}

/// For containers of definitions, or of pointers to them.
template <class Handle, class Defs>
std::vector<Handle> handles_of(const Defs& defs) {
  std::vector<Handle> handles;
  handles.reserve(defs.size());
  for (const auto& def : defs) {
    if constexpr (std::is_pointer_v<typename Defs::value_type>) {
      handles.push_back(Access::make<Handle>(def));
    } else {
      handles.push_back(Access::make<Handle>(&def));
    }
  }
  return handles;
}

void expect(bool holds, const detail::FieldDef& field, const char* otherwise) {
  if (!holds) detail::raise(at_field({ErrorCode::type_mismatch, otherwise}, field));
}

}  // namespace

namespace detail {

template <class Def>
std::string_view Element<Def>::name() const noexcept {
  return def_->name;
}
template <class Def>
std::string_view Element<Def>::full_name() const noexcept {
  return def_->full_name;
}
template <class Def>
Comments Element<Def>::comments() const noexcept {
  return {def_->annotations->leading_comments, def_->annotations->trailing_comments};
}
template <class Def>
SchemaFile Element<Def>::file() const noexcept {
  return Access::make<SchemaFile>(def_->file);
}

template class Element<EnumDef>;
template class Element<EnumValueDef>;
template class Element<FieldDef>;
template class Element<FileDef>;
template class Element<MessageDef>;
template class Element<MethodDef>;
template class Element<OneofDef>;
template class Element<ServiceDef>;

}  // namespace detail

std::string_view to_string(FieldKind kind) noexcept { return detail::info(kind).name; }

std::int32_t EnumValue::number() const noexcept { return def_->number; }

std::vector<EnumValue> EnumType::values() const { return handles_of<EnumValue>(def_->values); }
std::optional<EnumValue> EnumType::find_value(std::string_view name) const noexcept {
  return handle_if_any<EnumValue>(def_->by_name.find(name));
}
std::optional<EnumValue> EnumType::find_value(std::int32_t number) const noexcept {
  return handle_if_any<EnumValue>(def_->find(number));
}
bool EnumType::is_closed() const noexcept { return def_->closed; }
bool EnumType::operator==(const EnumType& other) const noexcept {
  const auto is_in_other = [&](const detail::EnumValueDef& value) {
    const detail::EnumValueDef* found = other.def_->by_name.find(value.name);
    return found != nullptr && found->number == value.number;
  };
  return def_ == other.def_ ||
         (def_->full_name == other.def_->full_name && def_->closed == other.def_->closed &&
          def_->values.size() == other.def_->values.size() &&
          std::all_of(def_->values.begin(), def_->values.end(), is_in_other));
}

std::int32_t Field::number() const noexcept { return def_->number; }
std::string_view Field::json_name() const noexcept { return def_->json_name; }
FieldKind Field::kind() const noexcept { return def_->kind; }
bool Field::is_list() const noexcept { return def_->cardinality == detail::Cardinality::list; }
bool Field::is_map() const noexcept { return def_->cardinality == detail::Cardinality::map; }
bool Field::is_required() const noexcept { return def_->required; }
bool Field::is_extension() const noexcept { return def_->is_extension; }
bool Field::is_packed() const noexcept { return def_->packed; }
bool Field::is_delimited() const noexcept { return def_->delimited; }
bool Field::has_presence() const noexcept { return def_->has_presence; }
bool Field::checks_utf8() const noexcept { return def_->checks_utf8; }
bool Field::has_default() const noexcept { return def_->has_default; }
MessageType Field::containing_type() const noexcept {
  return Access::make<MessageType>(def_->parent);
}
std::optional<Oneof> Field::oneof() const noexcept { return handle_if_any<Oneof>(def_->oneof); }
Value Field::default_value() const noexcept {
  return field_value(default_message(*def_->parent), *def_);
}
MessageType Field::message_type() const {
  expect(def_->message != nullptr, *def_, "the field does not hold messages");
  return Access::make<MessageType>(def_->message);
}
EnumType Field::enum_type() const {
  expect(def_->enumeration != nullptr, *def_, "the field does not hold enum values");
  return Access::make<EnumType>(def_->enumeration);
}
Field Field::map_key() const {
  expect(is_map(), *def_, "the field is not a map");
  return Access::make<Field>(&def_->map_key());
}
Field Field::map_value() const {
  expect(is_map(), *def_, "the field is not a map");
  return Access::make<Field>(&def_->map_value());
}
bool Field::operator==(const Field& other) const noexcept {
  return def_->index == other.def_->index && same_type(*def_->parent, *other.def_->parent);
}

std::vector<Field> Oneof::fields() const { return handles_of<Field>(def_->fields); }

MessageType::MessageType(const detail::MessageDef* def) noexcept : Element(def) {
  def_->schema->retain();
}
MessageType::MessageType(const MessageType& other) noexcept : Element(other) {
  def_->schema->retain();
}
MessageType& MessageType::operator=(const MessageType& other) noexcept {
  MessageType copy(other);
  std::swap(def_, copy.def_);
  return *this;
}
MessageType::~MessageType() { def_->schema->release(); }

Schema MessageType::schema() const noexcept { return Access::make<Schema>(def_->schema); }
std::span<const Field> MessageType::fields() const noexcept { return def_->handles; }
std::optional<Field> MessageType::find_field(std::string_view name) const noexcept {
  return handle_if_any<Field>(def_->find(name));
}
std::optional<Field> MessageType::find_field(std::int32_t number) const noexcept {
  return handle_if_any<Field>(def_->find(number));
}
Field MessageType::field(std::string_view name) const {
  const std::optional<Field> found = find_field(name);
  if (!found) detail::raise(no_such_field(*def_, name));
  return *found;
}
std::vector<Oneof> MessageType::oneofs() const { return handles_of<Oneof>(def_->oneofs); }
std::optional<Oneof> MessageType::find_oneof(std::string_view name) const noexcept {
  for (const detail::OneofDef& oneof : def_->oneofs) {
    if (oneof.name == name) return Access::make<Oneof>(&oneof);
  }
  return std::nullopt;
}
std::vector<MessageType> MessageType::nested_messages() const {
  std::vector<MessageType> types = handles_of<MessageType>(def_->nested_messages);
  std::erase_if(types, [](const MessageType& type) { return type.is_map_entry(); });
  return types;
}
std::vector<EnumType> MessageType::nested_enums() const {
  return handles_of<EnumType>(def_->nested_enums);
}
bool MessageType::is_map_entry() const noexcept { return def_->map_entry; }
MessageView MessageType::default_instance() const noexcept {
  return Access::make<MessageView>(detail::Source{def_, default_message(*def_)});
}
bool MessageType::operator==(const MessageType& other) const noexcept {
  return same_type(*def_, *other.def_);
}

MessageType Method::input_type() const noexcept { return Access::make<MessageType>(def_->input); }
MessageType Method::output_type() const noexcept { return Access::make<MessageType>(def_->output); }
bool Method::client_streams() const noexcept { return def_->client_streams; }
bool Method::server_streams() const noexcept { return def_->server_streams; }

std::vector<Method> Service::methods() const { return handles_of<Method>(def_->methods); }

std::string_view SchemaFile::package() const noexcept { return def_->package; }
std::string_view SchemaFile::edition() const noexcept { return def_->edition; }
std::vector<SchemaFile> SchemaFile::imports() const {
  return handles_of<SchemaFile>(def_->imports);
}

}  // namespace dynmsg
