#include "runtime/path/redaction_plan.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include <fmt/format.h>

#include <dynmsg/path.hpp>
#include <dynmsg/visit.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/schema/option_messages.hpp"
#include "runtime/wire/reader.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::int32_t debug_redact_of_field = 16;
constexpr std::int32_t debug_redact_of_enum_value = 3;

/// Goes by number, since a schema may bring a descriptor.proto that is older than the option.
bool has_debug_redact(const ElementDef& element, std::int32_t number) {
  bool is_set = false;
  for (WireReader reader(element.annotations->options); !reader.done();) {
    const WireField option = reader.next().value();
    if (option.number == number && option.wire_type == WireType::varint) is_set = option.value != 0;
  }
  return is_set;
}

void add_elements(std::vector<Value>& values, Value value) {
  if (value.kind() != ValueKind::list) return values.push_back(value);
  for (const Value element : value.as<ListView>()) values.push_back(element);
}

bool is_redacting_enum_value(const Value& value) {
  const EnumDef* type = Access::enum_of(value);
  return type != nullptr &&
         std::any_of(type->values.begin(), type->values.end(), [&](const EnumValueDef& declared) {
           return declared.number == value.as<std::int32_t>() &&
                  has_debug_redact(declared, debug_redact_of_enum_value);
         });
}

bool holds_redacting_enum_value(MessageArg options) {
  std::vector<Value> values;
  visit_fields(options, [&](const VisitedField& option) {
    add_elements(values, option.value());
    return Visit::enter;
  }).value();
  return std::any_of(values.begin(), values.end(), is_redacting_enum_value);
}

/// One of `RedactOptions::marks`.
struct OptionMark {
  Path option;
  std::optional<DynamicMessage> wanted{};  ///< Options that have the value, if one is given.

  static Result<OptionMark> compile(const MessageType& type, std::string_view text) {
    const std::size_t sign = text.find('=');
    std::string name(text.substr(0, sign));
    if (!name.starts_with('(') && !type.find_field(name.substr(0, name.find('.')))) {
      name = fmt::format("({})", name);
    } else if (const auto field = type.find_field(name); field && field->is_extension()) {
      name = fmt::format("({})", field->full_name());
    }
    const Result<Path> path = Path::compile(type, name);
    if (!path) return path.error();
    if (path->fields().empty()) return Error(ErrorCode::invalid_argument, "it names no option");
    OptionMark mark{*path};
    if (sign == std::string_view::npos) return mark;
    const std::string value(text.substr(sign + 1));
    if (path->fields().front().is_list() && !name.ends_with(']') && !value.starts_with('[')) {
      name += "[+]";
    }
    mark.wanted = DynamicMessage(type);
    const auto places = Path::compile(type, name)->set_text(*mark.wanted, value);
    if (!places) return places.error();
    if (mark.values_in(*mark.wanted).empty()) {
      return Error(ErrorCode::invalid_argument, "it names no value");
    }
    return mark;
  }

  [[nodiscard]] std::vector<Value> values_in(MessageView options) const {
    std::vector<Value> values;
    for (const Value value : option.select(options)) add_elements(values, value);
    return values;
  }

  [[nodiscard]] bool is_in(MessageView options) const {
    const std::vector<Value> found = values_in(options);
    if (!wanted) {
      return std::any_of(found.begin(), found.end(), [](Value value) { return value != false; });
    }
    const std::vector<Value> sought = values_in(*wanted);
    return std::find_first_of(found.begin(), found.end(), sought.begin(), sought.end()) !=
           found.end();
  }
};

bool is_marked(Field field, const std::vector<OptionMark>& marks) {
  const FieldDef& def = Access::def(field);
  if (def.annotations->options.empty()) return false;
  if (has_debug_redact(def, debug_redact_of_field)) return true;
  const DynamicMessage options = field.options();
  return holds_redacting_enum_value(options) ||
         std::any_of(marks.begin(), marks.end(),
                     [&](const OptionMark& mark) { return mark.is_in(options); });
}

}  // namespace

Result<RedactionPlan> RedactionPlan::make(const Schema& schema, const RedactOptions& options) {
  if (!is_utf8(options.placeholder)) {
    return Error(ErrorCode::invalid_utf8, "the placeholder is not UTF-8");
  }
  constexpr std::string_view options_name = ".google.protobuf.FieldOptions";
  std::vector<OptionMark> marks;
  for (const std::string& text : options.marks) {
    const Result<MessageType> own = schema.message(options_name);
    const Result<OptionMark> mark =
        OptionMark::compile(own ? *own : descriptor_schema().message(options_name).value(), text);
    if (!mark) {
      const Error& error = mark.error();
      return Error(error.code(),
                   fmt::format("cannot redact by {}: {}", quote_excerpt(text), error.message()), {},
                   error.hint());
    }
    marks.push_back(*mark);
  }

  RedactionPlan plan{schema, options};
  plan.options.is_secret = nullptr;
  for (const MessageType& type : schema.messages()) {
    for (const Field field : type.fields()) {
      if (!is_marked(field, marks) && !(options.is_secret && options.is_secret(field))) continue;
      plan.fields.push_back(field);
      plan.secrets.insert(&Access::def(field));
      plan.names.insert(field.is_extension() ? field.full_name() : field.name());
    }
  }
  return plan;
}

const MessageDef& RedactionPlan::own_type(const MessageDef& type) const {
  const SchemaData& data = Access::data(schema);
  const MessageDef* own = type.schema == &data ? &type : data.messages_by_name.find(type.full_name);
  if (own != nullptr && same_type(*own, type)) return *own;
  raise({ErrorCode::type_mismatch,
         fmt::format("the redactor's schema has no type equal to this {}", type.full_name)});
}

}  // namespace dynmsg::detail
