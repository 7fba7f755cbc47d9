#include <dynmsg/compat.hpp>

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dynmsg/format.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/compat/compat_rules.hpp"
#include "runtime/compat/reservations.hpp"

namespace dynmsg {
namespace detail {
namespace {

/// These differ from one protobuf release to the next, and count only where a field uses them.
bool is_protobufs_own(const ElementDef& element) {
  return element.file->name.starts_with("google/protobuf/");
}

/// The types that `after` lacks, but for those that another finding accounts for: a change to the
/// field or method that held them, or the removal of their holder.
std::vector<const MessageDef*> removed_types(const SchemaData& before, const SchemaData& after) {
  std::set<const MessageDef*> covered;
  const auto cover = [&](const MessageDef* root) {
    for (std::vector waiting{root}; !waiting.empty();) {
      const MessageDef* type = waiting.back();
      waiting.pop_back();
      if (type == nullptr || !covered.insert(type).second) continue;
      for (const FieldDef& field : type->fields) waiting.push_back(field.message);
    }
  };
  std::set<const MessageDef*> held;
  for (const MessageDef& type : before.messages) {
    if (after.messages_by_name.find(type.full_name) != nullptr) cover(&type);
    for (const FieldDef& field : type.fields) held.insert(field.message);
  }
  for (const ServiceDef& service : before.services) {
    for (const MethodDef& method : service.methods) {
      cover(method.input);
      cover(method.output);
    }
  }
  std::vector<const MessageDef*> removed;
  // The outermost first. What they leave is held only by a cycle.
  for (const bool is_held : {false, true}) {
    for (const MessageDef& type : before.messages) {
      if (type.map_entry || is_protobufs_own(type) || covered.contains(&type)) continue;
      if (held.contains(&type) != is_held) continue;
      removed.push_back(&type);
      cover(&type);
    }
  }
  return removed;
}

/// Compares each pair of types once, from a list of pending ones, since types can form cycles.
class VersionComparison {
 public:
  void add(const MessageDef& before, const MessageDef& after, std::string_view path) {
    if (paired_.emplace(&before, &after).second) {
      pending_.push_back({&before, &after, std::string(path)});
    }
  }

  void add(const SchemaData& before, const SchemaData& after) {
    for (const MessageDef* type : removed_types(before, after)) {
      report(every_harm, type->full_name, "the type was removed");
    }
    for (const MessageDef& type : before.messages) {
      if (type.map_entry || is_protobufs_own(type)) continue;
      if (const MessageDef* successor = after.messages_by_name.find(type.full_name)) {
        add(type, *successor, type.full_name);
      }
    }
    NameIndex<EnumDef> enums;
    for (const EnumDef& type : after.enums) enums.add(type.full_name, &type);
    for (const EnumDef& type : before.enums) {
      const EnumDef* successor = enums.find(type.full_name);
      if (successor != nullptr && !is_protobufs_own(type)) compare(type, *successor);
    }
    NameIndex<MethodDef> methods;
    for (const ServiceDef& service : after.services) {
      for (const MethodDef& method : service.methods) methods.add(method.full_name, &method);
    }
    for (const ServiceDef& service : before.services) {
      for (const MethodDef& method : service.methods) {
        compare(method, methods.find(method.full_name));
      }
    }
  }

  std::vector<Incompatibility> finish() {
    while (!pending_.empty()) {
      const Pair pair = std::move(pending_.back());
      pending_.pop_back();
      compare(pair);
    }
    std::stable_sort(found_.begin(), found_.end(),
                     [](const auto& left, const auto& right) { return left.path < right.path; });
    return std::move(found_);
  }

 private:
  struct Pair {
    const MessageDef* before;
    const MessageDef* after;
    std::string path;

    [[nodiscard]] std::string path_of(const FieldDef& field) const {
      return field.is_extension ? fmt::format("{}.({})", path, field.full_name)
                                : fmt::format("{}.{}", path, field.name);
    }
  };

  void report(Harm harm, std::string_view path, std::string message) {
    if (harm != Harm{}) found_.push_back({harm, std::string(path), std::move(message)});
  }

  /// Says, in the findings from `first` on, which type took the place of one of another name.
  void name_successor(std::size_t first, const ElementDef& before, const ElementDef& after) {
    if (before.full_name == after.full_name) return;
    for (; first < found_.size(); ++first) {
      found_[first].message += fmt::format(" (read as {})", after.full_name);
    }
  }

  void compare(const MethodDef& before, const MethodDef* after) {
    const Harm no_call{.wire = true, .json = true};
    if (after == nullptr) return report(no_call, before.full_name, "the method was removed");
    if (before.client_streams != after->client_streams ||
        before.server_streams != after->server_streams) {
      report(no_call, before.full_name, "which side streams has changed");
    }
    add(*before.input, *after->input, before.input->full_name);
    add(*before.output, *after->output, before.output->full_name);
  }

  void compare(const EnumDef& before, const EnumDef& after) {
    if (!paired_.emplace(&before, &after).second) return;
    const std::size_t first = found_.size();
    for (const EnumValueDef& value : before.values) {
      const std::string path = fmt::format("{}.{}", before.full_name, value.name);
      const EnumValueDef* namesake = after.by_name.find(value.name);
      const EnumValueDef* holder = after.find(value.number);
      if (namesake != nullptr) {
        if (namesake->number == value.number) continue;
        report({.wire = true, .values = true}, path,
               fmt::format("its number changed from {} to {}", value.number, namesake->number));
      } else if (holder == nullptr) {
        report({.json = true, .values = after.closed}, path, "the value was removed");
      } else if (before.find(value.number) == &value) {  // Later aliases are never written.
        report({.json = true}, path, fmt::format("it was renamed to {}", holder->name));
      }
    }
    for (const EnumValueDef& value : after.values) {
      if (before.find(value.number) != nullptr || !reserved_.has_number(before, value.number)) {
        continue;
      }
      report({.wire = true, .values = true}, fmt::format("{}.{}", before.full_name, value.name),
             fmt::format("it reuses the reserved number {}", value.number));
    }
    if (!before.closed && after.closed) {
      report({.json = true, .values = true}, before.full_name,
             "the enum became closed, so fields no longer hold numbers that it lacks");
    }
    name_successor(first, before, after);
  }

  void compare(const Pair& pair) {
    const MessageDef& before = *pair.before;
    const MessageDef& after = *pair.after;
    const std::size_t first = found_.size();
    if (before.message_set != after.message_set) {
      report({.wire = true, .values = true}, pair.path, "message_set_wire_format has changed");
    }
    for (const FieldDef& field : before.fields) old_field(pair, field);
    for (const FieldDef& field : after.fields) new_field(pair, field);
    for (const OneofDef& oneof : after.oneofs) new_oneof(pair, oneof);
    if (!after.map_entry) name_successor(first, before, after);
  }

  void old_field(const Pair& pair, const FieldDef& field) {
    const std::string path = pair.path_of(field);
    const FieldDef* successor = pair.after->find(field.number);
    const FieldDef* namesake = namesake_of(*pair.after, field);
    const FieldDef* reader = json_reader_of(*pair.after, field);
    if (namesake != nullptr && namesake != successor) {
      const bool json = reader != namesake || field.required != namesake->required ||
                        harm_of_type_change(field, *namesake).json;
      report({.wire = true, .json = json, .values = true}, path,
             fmt::format("its number changed from {} to {}", field.number, namesake->number));
    } else if (successor == nullptr) {
      report({.wire = field.required, .json = true, .values = pair.after->map_entry}, path,
             field.required ? "the required field was removed" : "the field was removed");
    } else if (is_reuse(field, *successor)) {
      report(every_harm, path,
             fmt::format("its number {} is reused by {} {}", field.number, type_text(*successor),
                         successor->name));
    } else {
      if (reader != successor) report({.json = true}, path, renaming(field, *successor));
      same_field(path, field, *successor);
    }
  }

  static std::string renaming(const FieldDef& before, const FieldDef& after) {
    if (before.name == after.name) {
      return fmt::format("its JSON key changed from {} to {}", quote(json_key_of(before)),
                         quote(json_key_of(after)));
    }
    return fmt::format("it was renamed to {}, or its number {} is reused", after.name,
                       before.number);
  }

  void same_field(const std::string& path, const FieldDef& before, const FieldDef& after) {
    Harm harm = harm_of_type_change(before, after);
    if (before.message != nullptr && after.message != nullptr) {
      if (before.message->well_known != after.message->well_known) harm.json = true;
      if (is_protobufs_own(*before.message) && !is_protobufs_own(*before.parent) &&
          before.message->full_name != after.message->full_name) {
        // It is the user's field that changed, so each such field gets its own findings.
        pending_.push_back({before.message, after.message, path});
      } else {
        add(*before.message, *after.message,
            before.message->map_entry ? path : before.message->full_name);
      }
    }
    if (before.enumeration != nullptr && after.enumeration != nullptr) {
      compare(*before.enumeration, *after.enumeration);
      if (!before.closed_enum && after.closed_enum &&
          before.enumeration->closed == after.enumeration->closed) {
        report({.json = true, .values = true}, path,
               "it no longer holds numbers that its enum lacks");
      }
    }
    report(harm, path, fmt::format("{} became {}", type_text(before), type_text(after)));
    if (before.required != after.required) {
      report({.wire = true, .json = true, .values = after.required}, path,
             after.required ? "it became required" : "it is no longer required");
    }
    if (before.kind == FieldKind::string && !before.checks_utf8 && after.checks_utf8) {
      report({.values = true}, path, "it now refuses text that is not UTF-8");
    }
    if (before.has_presence && !after.has_presence && after.cardinality == Cardinality::single &&
        !before.parent->map_entry && !after.parent->map_entry) {
      report({.values = true}, path, "it lost its presence, so a zero that was set reads as unset");
    }
    if (default_changed(before, after)) {
      report({.values = true}, path,
             fmt::format("its default changed from {} to {}",
                         Access::make<Field>(&before).default_value(),
                         Access::make<Field>(&after).default_value()));
    }
  }

  void new_field(const Pair& pair, const FieldDef& field) {
    if (pair.before->find(field.number) != nullptr) return;
    if (field.required && namesake_of(*pair.before, field) == nullptr) {
      report(every_harm, pair.path_of(field), "the new field is required");
    }
    if (reserved_.has_number(*pair.before, field.number)) {
      report({.wire = true, .values = true}, pair.path_of(field),
             fmt::format("it reuses the reserved number {}", field.number));
    }
    if (!field.is_extension && reserved_.has_name(*pair.before, field.name)) {
      report({.json = true}, pair.path_of(field), "it reuses a reserved name");
    }
  }

  /// Harm comes from fields that could be set together before, and now exclude each other.
  void new_oneof(const Pair& pair, const OneofDef& oneof) {
    std::vector<const FieldDef*> members;
    std::set<const OneofDef*> origins;
    for (const FieldDef* field : oneof.fields) {
      const FieldDef* before = pair.before->find(field->number);
      if (before == nullptr) continue;
      members.push_back(before);
      origins.insert(before->oneof);
    }
    if (members.size() < 2 || (origins.size() == 1 && !origins.contains(nullptr))) return;
    const bool existed = origins.size() > 1;
    for (const FieldDef* field : members) {
      if (field->oneof != nullptr && field->oneof->name == oneof.name) continue;
      report({.wire = existed, .json = true, .values = true}, pair.path_of(*field),
             fmt::format("it moved into the oneof {}, which keeps only one of its fields",
                         oneof.name));
    }
  }

  std::set<std::pair<const ElementDef*, const ElementDef*>> paired_;
  std::vector<Pair> pending_;
  Reservations reserved_;  // Of the old schema.
  std::vector<Incompatibility> found_;
};

}  // namespace
}  // namespace detail

std::string Incompatibility::to_string() const {
  std::vector<std::string_view> ways;
  if (harm.wire) ways.emplace_back("wire");
  if (harm.json) ways.emplace_back("json");
  if (harm.values) ways.emplace_back("values");
  return detail::printable(fmt::format("{}: {} [{}]", path, message, fmt::join(ways, ", ")));
}

std::vector<Incompatibility> incompatibilities(const Schema& before, const Schema& after) {
  detail::VersionComparison comparison;
  comparison.add(detail::Access::data(before), detail::Access::data(after));
  return comparison.finish();
}

std::vector<Incompatibility> incompatibilities(const MessageType& before,
                                               const MessageType& after) {
  detail::VersionComparison comparison;
  comparison.add(detail::Access::def(before), detail::Access::def(after), before.full_name());
  return comparison.finish();
}

}  // namespace dynmsg
