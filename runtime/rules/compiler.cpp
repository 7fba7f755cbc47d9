#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "runtime/query/value/type.hpp"
#include "runtime/rules/option_reader.hpp"
#include "runtime/rules/type_rules.hpp"

namespace dynmsg::detail::rules {
namespace {

using OptionalRules = std::optional<MessageView>;

/// The field's name in `Ignore`, without the prefix; empty if it is unset.
std::string_view ignore_of(const OptionalRules& rules) {
  if (!rules || !rules->has("ignore")) return {};
  const auto name = rules->get<std::string_view>("ignore");
  for (const std::string_view known : {"UNSPECIFIED", "IF_ZERO_VALUE", "ALWAYS"}) {
    if (name == fmt::format("IGNORE_{}", known)) return known;
  }
  raise({ErrorCode::unsupported, fmt::format("{} is not part of protovalidate 1.x", name)});
}

/// Such as `repeated.items`, if it is set.
OptionalRules inner_rules(const OptionalRules& rules, const char* kind, const char* part) {
  if (!rules || !rules->has(kind) || !rules->get<MessageView>(kind).has(part)) return std::nullopt;
  const auto inner = rules->get<MessageView>(kind).get<MessageView>(part);
  expect_declared(inner);
  return inner;
}

Value zero_of(Field field) {
  switch (cel::kind_of(field.kind())) {
    case QueryKind::boolean: return false;
    case QueryKind::float64: return 0.0;
    case QueryKind::string:
    case QueryKind::bytes: return "";
    default:
      return field.kind() == FieldKind::enumeration ? field.enum_type().values()[0].number() : 0;
  }
}

/// What a `FieldRules` is applied to: a field's whole list or map, or else each single value.
struct Subject {
  Field field;
  bool is_container = false;

  [[nodiscard]] std::string_view rules_name() const {
    return !is_container ? rules_name_for(field) : field.is_map() ? "map" : "repeated";
  }
  [[nodiscard]] cel::Type cel_type() const {
    const cel::Type type = cel::type_of(field);
    return field.is_list() && !is_container ? type.parameters()[0] : type;
  }
};

class RuleCompiler {
 public:
  RuleCompiler(TypeRules& result, bool native_checks)
      : result_(result), expressions_(result.settings), native_checks_(native_checks) {}

  void run() {
    rules_of(result_.type);
    // A queue and no recursion, since a chain of types may be of any length.
    for (std::size_t next = 0; next < types_.size(); ++next) {
      compile_message(MessageType(types_[next]), result_.messages[next]);
    }
    prune();
  }

 private:
  MessageRules* rules_of(const MessageType& type) {
    MessageRules*& rules = by_name_[type.full_name()];
    if (rules == nullptr) {
      rules = &result_.messages.emplace_back();
      types_.push_back(type);
    }
    return rules;
  }

  /// Calls `compile` with the element's rules, and gives its errors their place.
  template <class Element, class Compile>
  void with_rules(const Element& element, Compile compile) try {
    DynamicMessage options = element.options();
    const auto [rules, has_older_rules] = find_rules(options);
    if (rules) result_.options.push_back(std::move(options));
    if (has_older_rules && !rules) result_.older_rules.emplace_back(element.full_name());
    compile(rules);
  } catch (const Exception& exception) {
    raise(exception.error().with_place(
        {.file = std::string(element.file().name()), .path = std::string(element.full_name())}));
  }

  void compile_message(const MessageType& type, MessageRules& out) {
    out.form = cel::form_of(type.full_name());
    with_rules(type, [&](const OptionalRules& rules) {
      if (!rules) return;
      for (const Value& rule : custom_rules(*rules)) {
        out.expressions.push_back(expressions_.compile(rule, cel::type_of(type)));
      }
      for (const auto& [rule, value] : rules->fields()) {
        if (rule.name() == "cel" || rule.name() == "cel_expression") continue;
        if (rule.name() != "oneof") refuse_unknown_rule(rule);
        for (const Value oneof : value.as<ListView>()) {
          out.oneofs.push_back(compile_oneof(type, oneof.as<MessageView>()));
        }
      }
    });
    std::set<std::int32_t> grouped;
    for (const OneofRule& oneof : out.oneofs) {
      for (const Field field : oneof.fields) grouped.insert(field.number());
    }
    for (const Field field : type.fields()) {
      with_rules(field, [&](const OptionalRules& rules) {
        compile_field(field, rules, grouped.contains(field.number()), out);
      });
    }
    for (const Oneof oneof : type.oneofs()) {
      with_rules(oneof, [&](const OptionalRules& rules) {
        if (!rules) return;
        for (const auto& [rule, value] : rules->fields()) {
          if (rule.name() != "required") refuse_unknown_rule(rule);
          if (value.as<bool>()) out.oneofs.push_back({oneof.fields(), true, oneof.name()});
        }
      });
    }
  }

  static OneofRule compile_oneof(const MessageType& type, MessageView rule) {
    expect_declared(rule);
    OneofRule oneof{{}, rule.get<bool>("required")};
    for (const Value name : rule.list("fields")) {
      const Field field = type.field(name.as<std::string_view>());
      if (std::ranges::count(oneof.fields, field) != 0) {
        raise({ErrorCode::invalid_schema,
               fmt::format("a oneof rule names \"{}\" twice", field.name())});
      }
      oneof.fields.push_back(field);
    }
    if (oneof.fields.empty()) raise({ErrorCode::invalid_schema, "a oneof rule names no field"});
    return oneof;
  }

  void compile_field(Field field, const OptionalRules& rules, bool is_grouped, MessageRules& out) {
    const std::string_view ignore = ignore_of(rules);
    FieldRules compiled{field, rules && rules->get<bool>("required")};
    compiled.only_if_set =
        field.has_presence() || ignore == "IF_ZERO_VALUE" || (ignore.empty() && is_grouped);
    compiled.whole = compile_value({field, field.is_list() || field.is_map()}, rules);
    if (field.is_list()) {
      compiled.elements = compile_part(field, inner_rules(rules, "repeated", "items"));
    } else if (field.is_map()) {
      compiled.keys = compile_part(field.map_key(), inner_rules(rules, "map", "keys"));
      compiled.elements = compile_part(field.map_value(), inner_rules(rules, "map", "values"));
    }
    if (ignore != "ALWAYS" && has_rules(compiled)) out.fields.push_back(std::move(compiled));
  }

  static bool has_rules(const FieldRules& field) {
    return field.is_required || field.whole.has_rules() || field.keys || field.elements;
  }

  /// For the elements of a list, or the keys or values of a map.
  std::unique_ptr<ValueRules> compile_part(Field field, const OptionalRules& rules) {
    auto part = std::make_unique<ValueRules>(compile_value({field}, rules));
    const std::string_view ignore = ignore_of(rules);
    if (ignore == "ALWAYS" || !part->has_rules()) return nullptr;
    if (ignore == "IF_ZERO_VALUE" && field.kind() != FieldKind::message) {
      part->ignored = zero_of(field);
    }
    return part;
  }

  ValueRules compile_value(const Subject& subject, const OptionalRules& rules) {
    ValueRules out;
    if (!subject.is_container && subject.field.kind() == FieldKind::message) {
      out.message = rules_of(subject.field.message_type());
    }
    if (!rules) return out;
    for (const Value& rule : custom_rules(*rules)) {
      out.expressions.push_back(expressions_.compile(rule, subject.cel_type()));
    }
    for (const auto& [rule, value] : rules->fields()) {
      const std::string_view name = rule.name();
      if (name == "cel" || name == "cel_expression" || name == "required" || name == "ignore") {
        continue;
      }
      if (!rule.oneof() || value.kind() != ValueKind::message) refuse_unknown_rule(rule);
      if (name != subject.rules_name() && is_rules_name(name)) refuse_kind(subject, name);
      compile_standard(subject, name, value.as<MessageView>(), out);
    }
    return out;
  }

  [[noreturn]] static void refuse_kind(const Subject& subject, std::string_view given) {
    const std::string_view wanted = subject.rules_name();
    raise({ErrorCode::type_mismatch,
           fmt::format("{} rules do not apply to a value of type {}", given,
                       subject.is_container || subject.field.kind() == FieldKind::message
                           ? to_string(subject.cel_type())
                           : std::string(wanted)),
           {},
           wanted.empty()         ? ""
           : wanted == "repeated" ? "rules for the elements go in repeated.items"
           : wanted == "map"      ? "rules for the entries go in map.keys and map.values"
                                  : fmt::format("use {} rules", wanted)});
  }

  static CheckPointer make_check(const Subject& subject, std::string_view kind,
                                 StandardRules& rules, ValueRules& out) {
    Field field = subject.field;
    if (kind != subject.rules_name() || kind == "any" || kind == "field_mask") return nullptr;
    if (subject.is_container) return make_size_check(rules, field);
    if (kind == "timestamp" || kind == "duration") {
      return make_time_check(rules, field.message_type());
    }
    if (field.kind() == FieldKind::message) {
      out.wrapped = field = field.message_type().field("value");
    }
    if (kind == "string" || kind == "bytes") return make_text_check(rules, kind == "bytes");
    return make_number_check(rules, field);
  }

  void compile_standard(const Subject& subject, std::string_view kind, MessageView rules,
                        ValueRules& out) {
    expect_declared(rules);
    StandardRules standard(rules);
    // It is made even if it is not wanted, for the faults that it finds.
    CheckPointer check = make_check(subject, kind, standard, out);
    if (native_checks_) out.native = std::move(check);
    for (const auto& [rule, value] : rules.fields()) {
      const std::string name = rule.is_extension() ? "" : fmt::format("{}.{}", kind, rule.name());
      if (name == "enum.defined_only") {
        if (value.as<bool>()) out.defined_in = subject.field.enum_type();
      } else if (name == "any.in" || name == "any.not_in") {
        auto& urls = name == "any.in" ? out.allowed_urls : out.refused_urls;
        for (const Value url : value.as<ListView>()) urls.push_back(url.as<std::string_view>());
        std::ranges::sort(urls);
      } else if (!name.ends_with(".example") && name != "string.strict" &&
                 name != "repeated.items" && name != "map.keys" && name != "map.values" &&
                 !(name == "repeated.unique" && value == Value(false))) {
        compile_declared(subject, {rules, rule}, out.native && standard.is_taken(rule), out);
      }
    }
  }

  void compile_declared(const Subject& subject, const RuleSetting& setting, bool is_native,
                        ValueRules& out) {
    const DynamicMessage options = setting.rule.options();
    const std::vector<Value> declared = declared_rules(options);
    if (declared.empty()) refuse_unknown_rule(setting.rule);
    for (const Value& rule : declared) {
      out.expressions.push_back(expressions_.compile(rule, subject.cel_type(), setting));
      out.expressions.back().is_native = is_native;
    }
  }

  /// Cuts off every subtree that has no rules.
  void prune() {
    std::multimap<const MessageRules*, const MessageRules*> holders;
    std::vector<const MessageRules*> pending;
    for (const MessageRules& message : result_.messages) {
      bool has_own = !message.expressions.empty() || !message.oneofs.empty();
      for (const FieldRules& field : message.fields) {
        const ValueRules& value = field.elements ? *field.elements : field.whole;
        if (value.message != nullptr) holders.emplace(value.message, &message);
        has_own = has_own || field.is_required || field.keys || field.whole.has_own_rules() ||
                  value.has_own_rules();
      }
      if (has_own) pending.push_back(&message);
    }
    std::set<const MessageRules*> ruled;
    while (!pending.empty()) {
      const MessageRules* message = pending.back();
      pending.pop_back();
      if (!ruled.insert(message).second) continue;
      const auto [first, last] = holders.equal_range(message);
      for (auto holder = first; holder != last; ++holder) pending.push_back(holder->second);
    }
    for (MessageRules& message : result_.messages) {
      for (FieldRules& field : message.fields) {
        for (ValueRules* value : {&field.whole, field.keys.get(), field.elements.get()}) {
          if (value == nullptr) continue;
          if (!ruled.contains(value->message)) value->message = nullptr;
          value->is_all_native = value->native && !value->wrapped && value->message == nullptr &&
                                 std::ranges::all_of(value->expressions, &CelRule::is_native);
        }
        if (field.elements && !field.elements->has_rules()) field.elements.reset();
      }
      std::erase_if(message.fields, [](const FieldRules& field) { return !has_rules(field); });
    }
  }

  TypeRules& result_;
  ExpressionCompiler expressions_;
  bool native_checks_;
  std::vector<MessageType> types_;  // In the order of `result_.messages`.
  std::map<std::string_view, MessageRules*> by_name_;
};

}  // namespace

std::shared_ptr<const TypeRules> compile_rules(const MessageType& type,
                                               const ValidatorOptions& options) {
  cel::Settings settings{type.schema(), options.limits};
  settings.limits.max_depth = std::min<std::size_t>(settings.limits.max_depth, 1000);
  settings.limits.max_length = std::min<std::size_t>(settings.limits.max_length, INT32_MAX);
  std::shared_ptr<TypeRules> result(
      new TypeRules{type, cel::identity_of(type.default_instance()), settings});
  RuleCompiler(*result, options.native_checks).run();
  if (!result->messages[0].has_rules() && !result->older_rules.empty()) {
    raise({ErrorCode::unsupported,
           fmt::format("{} has only the older validate.rules of protoc-gen-validate, which are "
                       "not applied",
                       type.full_name()),
           {},
           "migrate them to buf.validate"});
  }
  return result;
}

}  // namespace dynmsg::detail::rules
