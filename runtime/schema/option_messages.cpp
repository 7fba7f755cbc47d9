#include "runtime/schema/option_messages.hpp"

#include <string_view>

#include <dynmsg/message.hpp>
#include <dynmsg/text.hpp>

#include "runtime/base/access.hpp"

namespace dynmsg::detail {
namespace {

template <class Def>
constexpr std::string_view options_type{};
template <>
constexpr std::string_view options_type<FileDef> = "google.protobuf.FileOptions";
template <>
constexpr std::string_view options_type<MessageDef> = "google.protobuf.MessageOptions";
template <>
constexpr std::string_view options_type<FieldDef> = "google.protobuf.FieldOptions";
template <>
constexpr std::string_view options_type<OneofDef> = "google.protobuf.OneofOptions";
template <>
constexpr std::string_view options_type<EnumDef> = "google.protobuf.EnumOptions";
template <>
constexpr std::string_view options_type<EnumValueDef> = "google.protobuf.EnumValueOptions";
template <>
constexpr std::string_view options_type<ServiceDef> = "google.protobuf.ServiceOptions";
template <>
constexpr std::string_view options_type<MethodDef> = "google.protobuf.MethodOptions";

Result<DynamicMessage> parse_options(const MessageDef& type, std::string_view bytes) {
  return Access::make<MessageType>(&type).parse(bytes, {.allow_partial = true});
}

Result<std::string> check_options(const MessageDef& type, std::string_view bytes,
                                  bool wants_bytes) {
  const Result<DynamicMessage> options = parse_options(type, bytes);
  if (!options) return options.error();
  return wants_bytes ? options->canonical_bytes() : std::string();
}

Result<std::string> text_to_bytes(const MessageDef& type, std::string_view text) {
  const Result<DynamicMessage> message =
      from_text(Access::make<MessageType>(&type), text, {.allow_partial = true});
  if (!message) return message.error();
  return message->canonical_bytes();
}

const MessageDef& builtin_type(std::string_view full_name) {
  return *Access::data(descriptor_schema()).messages_by_name.find(full_name);
}

DynamicMessage options_of(const ElementDef& element, std::string_view type_name) {
  const MessageDef* type = element.file->schema->messages_by_name.find(type_name);
  if (type == nullptr) type = &builtin_type(type_name);
  // Loading has read these bytes with the same type.
  return parse_options(*type, element.annotations->options).value();
}

}  // namespace

OptionReader option_reader() noexcept { return {check_options, text_to_bytes, builtin_type}; }

const Schema& descriptor_schema() {
  static const Schema schema = Access::make<Schema>(
      compile_schema({}, option_reader(), Purpose::reading_sets).value().get());
  return schema;
}

template <class Def>
DynamicMessage Element<Def>::options() const {
  return options_of(*def_, options_type<Def>);
}

template DynamicMessage Element<FileDef>::options() const;
template DynamicMessage Element<MessageDef>::options() const;
template DynamicMessage Element<FieldDef>::options() const;
template DynamicMessage Element<OneofDef>::options() const;
template DynamicMessage Element<EnumDef>::options() const;
template DynamicMessage Element<EnumValueDef>::options() const;
template DynamicMessage Element<ServiceDef>::options() const;
template DynamicMessage Element<MethodDef>::options() const;

}  // namespace dynmsg::detail
