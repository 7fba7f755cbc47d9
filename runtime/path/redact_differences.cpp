// Messages are compared as they are and only the differences are redacted, so that a secret which
// has changed still counts as a change.

#include <array>
#include <optional>
#include <string>
#include <utility>

#include <dynmsg/redact.hpp>

#include "runtime/base/access.hpp"
#include "runtime/path/path_syntax.hpp"
#include "runtime/path/redaction_plan.hpp"

namespace dynmsg {
namespace detail {
namespace {

struct SecretInPath {
  std::optional<std::size_t> size;  ///< Of the path up to its first secret field.
  bool may_be_payload = false;      ///< Whether it may end at the bytes in an `Any`.
};

/// Without a type, it goes by the fields' names.
SecretInPath find_secret(const RedactionPlan& plan, const MessageDef* type, std::string_view path) {
  SecretInPath found;
  for (PathScanner scanner(path); !scanner.at_end();) {
    const std::string_view name = scanner.next().value().name;
    const FieldDef* field = type != nullptr ? type->find(name) : nullptr;
    const std::string_view bare = name.starts_with('(') ? name.substr(1, name.size() - 2) : name;
    if (field != nullptr ? plan.secrets.contains(field) : plan.names.contains(bare)) {
      return {static_cast<std::size_t>(name.data() - path.data()) + name.size()};
    }
    found.may_be_payload =
        name == "value" && (field == nullptr || type->well_known == WellKnown::any);
    if (field != nullptr && field->cardinality == Cardinality::map) field = &field->map_value();
    type = field != nullptr ? field->message : nullptr;
  }
  return found;
}

/// What the values of a redacted difference point into.
struct RedactedValues {
  std::shared_ptr<const void> original;
  std::string placeholder;
  std::array<std::optional<DynamicMessage>, 2> copies{};
};

struct DifferenceRedactor {
  Redactor redactor;
  const RedactionPlan& plan;
  const MessageDef& type;
  DifferenceVisitor visit;

  bool operator()(Difference difference) const {
    const auto values = std::make_shared<RedactedValues>(
        RedactedValues{difference.storage, plan.options.placeholder});
    difference.storage = values;
    const Value placeholder = values->placeholder;

    SecretInPath found = find_secret(plan, &type, difference.path);
    std::string* path = &difference.path;
    if (found.size) {
      difference.payload_path.reset();
      std::string& old = difference.old_path;
      old.resize(find_secret(plan, &type, old).size.value_or(0));
      if (old == path->substr(0, *found.size)) old.clear();
    } else if (difference.payload_path) {
      path = &*difference.payload_path;
      found = find_secret(plan, nullptr, *path);
    }

    if (found.size && (*found.size < path->size() || difference.unknown_number != 0)) {
      // Indexes, keys and the fields inside belong to the secret.
      path->resize(*found.size);
      difference.unknown_number = 0;
      difference.change = Change::changed;
      difference.before = difference.after = placeholder;
    }

    std::size_t side = 0;
    for (std::optional<Value>* value : {&difference.before, &difference.after}) {
      if (!value->has_value()) continue;
      const ValueKind kind = (*value)->kind();
      const bool is_opaque = difference.unknown_number != 0
                                 ? !plan.options.keep_unknown
                                 : found.may_be_payload && kind == ValueKind::bytes;
      if (found.size || is_opaque) {
        *value = placeholder;
      } else if (kind == ValueKind::message) {
        DynamicMessage& copy = values->copies[side++].emplace((*value)->as<MessageView>());
        *value = redactor.redact(copy) ? Value(copy) : placeholder;
      }
    }
    if (difference.unknown_number != 0 && !plan.options.keep_unknown) {
      difference.unknown_wire_type = WireType::length_delimited;
    }
    return visit(difference);
  }
};

}  // namespace
}  // namespace detail

DifferenceVisitor Redactor::redact_differences(const MessageType& type,
                                               DifferenceVisitor visit) const {
  return detail::DifferenceRedactor{*this, *plan_, plan_->own_type(detail::Access::def(type)),
                                    std::move(visit)};
}

}  // namespace dynmsg
