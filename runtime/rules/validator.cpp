#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/format.hpp>
#include <dynmsg/rules.hpp>

#include "runtime/rules/type_rules.hpp"

namespace dynmsg {
namespace detail::rules {
namespace {

/// The most that any parser of the library accepts.
constexpr std::size_t deepest = 1000;

/// The last step of the way to a value. It becomes text only for a violation.
struct Step {
  const Step* before;
  Field field;
  const Value* key = nullptr;  ///< Or the index in a list.
  bool for_key = false;
};

std::string path_text(const Step* last) {
  std::vector<const Step*> steps;
  for (; last != nullptr; last = last->before) steps.push_back(last);
  std::ranges::reverse(steps);
  std::string path;
  for (const Step* step : steps) {
    if (!path.empty()) path += '.';
    path += step->field.is_extension() ? fmt::format("({})", step->field.full_name())
                                       : std::string(step->field.name());
    if (step->key != nullptr) path += fmt::format("[{}]", to_string(*step->key));
  }
  return path;
}

bool is_zero(const Value& value, const Value& zero) {
  // Equality of values tells -0.0 from 0.0.
  return zero.kind() == ValueKind::float64 ? value.as<double>() == 0 : value == zero;
}

/// One validation. Each `check` returns whether to go on, and throws `Exception` on an error.
class Validation {
 public:
  Validation(const TypeRules& rules, QueryArena& arena, const ValidateOptions& options)
      : context_(rules.settings, arena), most_(options.max_violations) {
    if (options.now) context_.known_now = QueryValue::timestamp(*options.now);
  }

  std::vector<Violation> run(const MessageRules& rules, MessageView message) {
    (void)check_message(rules, message, nullptr);
    return std::move(found_);
  }

 private:
  bool check_message(const MessageRules& rules, MessageView message, const Step* place) {
    // Equal types store their fields alike.
    const Message* const data = std::bit_cast<Source>(message).data;
    for (const FieldRules& field : rules.fields) {
      const FieldLayout& layout = layout_of(std::bit_cast<const FieldDef*>(field.field));
      if (!layout.is_set_in(data)) {
        if (field.is_required) {
          const Step step{place, field.field};
          if (!report(&step, "required", "value is required")) return false;
          continue;
        }
        if (field.only_if_set) continue;
      }
      const ValueRules& whole = field.whole;
      if (!(whole.is_all_native && whole.native->passes_stored(layout.cell_in(data))) &&
          !check_whole(field, message, place)) {
        return false;
      }
      if ((field.elements || field.keys) && !check_parts(field, message, place)) return false;
    }
    for (const CelRule& rule : rules.expressions) {
      if (!apply(rule, cel::from_message(message, rules.form), place)) return false;
    }
    for (const OneofRule& oneof : rules.oneofs) {
      const auto count =
          std::ranges::count_if(oneof.fields, [&](Field field) { return message.has(field); });
      if ((count > 1 || (count == 0 && oneof.is_required)) && !report(oneof, count > 1, place)) {
        return false;
      }
    }
    return true;
  }

  [[gnu::noinline]] bool check_whole(const FieldRules& rules, MessageView message,
                                     const Step* place) {
    return check_value(rules.whole, message.get(rules.field), {place, rules.field});
  }

  [[gnu::noinline]] bool check_parts(const FieldRules& rules, MessageView message,
                                     const Step* place) {
    const Value container = message.get(rules.field);
    const auto check = [&](const ValueRules* part, const Value& value, const Step& step) {
      return part == nullptr || (part->ignored && is_zero(value, *part->ignored)) ||
             check_value(*part, value, step);
    };
    if (container.kind() == ValueKind::map) {
      for (const MapEntry entry : container.as<MapView>()) {
        if (!check(rules.keys.get(), entry.key, {place, rules.field, &entry.key, true}) ||
            !check(rules.elements.get(), entry.value, {place, rules.field, &entry.key})) {
          return false;
        }
      }
      return true;
    }
    const auto list = container.as<ListView>();
    if (rules.elements->is_all_native && rules.elements->native->passes_all(list)) return true;
    for (std::size_t index = 0; index < list.size(); ++index) {
      const Value key(index);
      if (!check(rules.elements.get(), list[index], {place, rules.field, &key})) return false;
    }
    return true;
  }

  [[gnu::always_inline]] bool check_value(const ValueRules& rules, const Value& value,
                                          const Step& step) {
    if (!rules.is_all_native) return check_slowly(rules, value, step, passes(rules, value, step));
    return passes_natively(rules, value, step) || check_slowly(rules, value, step, false);
  }

  bool passes(const ValueRules& rules, const Value& value, const Step& step) {
    return rules.native &&
           passes_natively(
               rules, rules.wrapped ? value.as<MessageView>().get(*rules.wrapped) : value, step);
  }

  [[gnu::always_inline]] bool passes_natively(const ValueRules& rules, const Value& value,
                                              const Step& step) {
    try {
      return rules.native->passes(value, context_);
    } catch (const Exception& exception) {
      fail_at(&step, exception.error());
    }
  }

  bool check_slowly(const ValueRules& rules, const Value& value, const Step& step,
                    bool passed_natively) {
    for (const CelRule& rule : rules.expressions) {
      if (!(passed_natively && rule.is_native) && !apply(rule, QueryValue(value), &step)) {
        return false;
      }
    }
    if (rules.defined_in && !rules.defined_in->find_value(value.as<std::int32_t>()) &&
        !report(&step, "enum.defined_only", "value must be one of the defined enum values")) {
      return false;
    }
    if (!rules.allowed_urls.empty() || !rules.refused_urls.empty()) {
      const auto url = value.as<MessageView>().get<std::string_view>("type_url");
      if (!rules.allowed_urls.empty() && !std::ranges::binary_search(rules.allowed_urls, url) &&
          !report(&step, "any.in", "type URL must be in the allow list")) {
        return false;
      }
      if (std::ranges::binary_search(rules.refused_urls, url) &&
          !report(&step, "any.not_in", "type URL must not be in the block list")) {
        return false;
      }
    }
    if (rules.message == nullptr) return true;
    if (++depth_ > deepest) refuse_depth(&step);
    const bool goes_on = check_message(*rules.message, value.as<MessageView>(), &step);
    --depth_;
    return goes_on;
  }

  [[gnu::noinline]] bool apply(const CelRule& rule, const QueryValue& value, const Step* place) {
    std::optional<std::string> broken;
    try {
      broken = rule.apply(value, context_);
    } catch (const Exception& exception) {
      fail_at(place, exception.error());
    }
    return !broken || report(place, rule.id, *broken);
  }

  [[gnu::cold]] bool report(const Step* place, std::string_view id, std::string_view message) {
    found_.push_back({path_text(place), std::string(id), std::string(message),
                      place != nullptr && place->for_key});
    return found_.size() < most_;
  }

  [[gnu::cold]] bool report(const OneofRule& oneof, bool has_several, const Step* place) {
    if (!oneof.name.empty()) {
      const bool goes_on = report(place, "required", "exactly one field is required in oneof");
      found_.back().path.append(place != nullptr ? "." : "").append(oneof.name);
      return goes_on;
    }
    std::string names;
    for (const Field field : oneof.fields)
      names.append(names.empty() ? "" : ", ").append(field.name());
    return report(place, "message.oneof",
                  has_several ? fmt::format("only one of {} can be set", names)
                              : fmt::format("one of {} must be set", names));
  }

  [[noreturn, gnu::cold]] static void fail_at(const Step* place, const Error& error) {
    raise(error.with_place({.path = path_text(place)}));
  }

  [[noreturn, gnu::cold]] static void refuse_depth(const Step* place) {
    fail_at(place, {ErrorCode::limit_exceeded,
                    fmt::format("messages are nested deeper than the limit of {}", deepest)});
  }

  Context context_;
  std::size_t most_;
  std::size_t depth_ = 0;
  std::vector<Violation> found_;
};

[[gnu::cold]] void check_use(const TypeRules& rules, MessageView message,
                             const ValidateOptions& options) {
  if (options.max_violations == 0) {
    raise({ErrorCode::invalid_argument, "max_violations must be at least 1"});
  }
  if (!(message.type() == rules.type)) {
    raise({ErrorCode::type_mismatch,
           fmt::format("the validator is for {}, and the message is of another type, {}",
                       rules.type.full_name(), message.type().full_name())});
  }
}

}  // namespace
}  // namespace detail::rules

Validator::Validator(std::shared_ptr<const detail::rules::TypeRules> rules) noexcept
    : rules_(std::move(rules)) {}
Validator::Validator(const Validator& other) noexcept = default;
Validator& Validator::operator=(const Validator& other) noexcept = default;
Validator::~Validator() = default;

Result<Validator> Validator::compile(const MessageType& type, const ValidatorOptions& options) try {
  return Validator(detail::rules::compile_rules(type, options));
} catch (const Exception& exception) {
  return exception.error();
}

Result<std::vector<Violation>> Validator::validate(MessageArg message,
                                                   const ValidateOptions& options) const {
  QueryArena arena;
  return validate(message, arena, options);
}

Result<std::vector<Violation>> Validator::validate(MessageArg message, QueryArena& arena,
                                                   const ValidateOptions& options) const {
  if (detail::cel::identity_of(message) != rules_->identity || options.max_violations == 0) {
    detail::rules::check_use(*rules_, message, options);
  }
  detail::rules::Validation validation(*rules_, arena, options);
  const auto mark = detail::cel::Storage::mark(arena);
  try {
    return validation.run(rules_->messages.front(), message);
  } catch (const Exception& exception) {
    detail::cel::Storage::rewind(arena, mark);
    return exception.error();
  }
}

bool Validator::has_rules() const noexcept { return rules_->messages.front().has_rules(); }

const std::vector<std::string>& Validator::older_rules() const noexcept {
  return rules_->older_rules;
}

}  // namespace dynmsg
