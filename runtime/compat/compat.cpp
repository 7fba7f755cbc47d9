#include <dynmsg/compat.hpp>

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/base/access.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/compat/compat_rules.hpp"
#include "runtime/compat/oneof_rules.hpp"
#include "runtime/compat/removed_types.hpp"
#include "runtime/compat/reservations.hpp"

namespace dynmsg {
namespace detail {
namespace {

/// Compares each pair of types once, from a list of pending ones, since types can form cycles.
class VersionComparison {
 public:
  VersionComparison(const MessageDef& before, const MessageDef& after) {
    add(before, after, before.full_name);
    finish(*before.schema, *after.schema);
  }

  VersionComparison(const SchemaData& before, const SchemaData& after) {
    for (const MessageDef* type : removed_types(before, after)) {
      removed_.insert(type);
      report(every_harm, type->full_name, "the type was removed");
    }
    add_namesakes(before, after);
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
    finish(before, after);
  }

  [[nodiscard]] std::vector<Incompatibility> findings() && { return std::move(found_); }
  [[nodiscard]] std::vector<CompatWarning> warnings() const {
    return reservation_warnings(compared_);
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

  void add(const MessageDef& before, const MessageDef& after, std::string_view path) {
    if (!paired_.emplace(&before, &after).second) return;
    pending_.push_back({&before, &after, std::string(path)});
    compared_.messages.emplace_back(&before, &after);
  }

  void add_namesakes(const SchemaData& before, const SchemaData& after) {
    for (const MessageDef& type : before.messages) {
      if (type.map_entry || is_protobufs_own(type)) continue;
      if (const MessageDef* successor = after.messages_by_name.find(type.full_name)) {
        add(type, *successor, type.full_name);
      }
    }
  }

  void compare_pending() {
    while (!pending_.empty()) {
      const Pair pair = std::move(pending_.back());
      pending_.pop_back();
      compare(pair);
    }
  }

  void finish(const SchemaData& before, const SchemaData& after) {
    compare_pending();
    if (holds_any_) {
      // Every type of the schema may be a payload.
      const std::size_t first = found_.size();
      for (const MessageDef* type : removed_payload_types(before, after)) {
        if (removed_.contains(type)) continue;
        report({.json = true, .values = true}, type->full_name,
               is_protobufs_own(*type) ? fmt::format("{} is no longer imported", type->file->name)
                                       : "the type was removed or renamed");
      }
      add_namesakes(before, after);
      compare_pending();
      append_to_findings(first, " (an Any may hold it)");
    }
    std::stable_sort(found_.begin(), found_.end(),
                     [](const auto& left, const auto& right) { return left.path < right.path; });
  }

  void append_to_findings(std::size_t first, std::string_view text) {
    for (; first < found_.size(); ++first) found_[first].message += text;
  }

  void report(Harm harm, std::string_view path, std::string message) {
    if (harm != Harm{}) found_.push_back({harm, std::string(path), std::move(message)});
  }

  /// Says, in the findings from `first` on, which type took the place of one of another name.
  void name_successor(std::size_t first, const ElementDef& before, const ElementDef& after) {
    if (before.full_name == after.full_name) return;
    append_to_findings(first, fmt::format(" (read as {})", after.full_name));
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

  /// Whether the value's own JSON name, if it has one, means the same number in that enum.
  static bool reads_json_name(const EnumDef& type, const EnumValueDef& value) {
    if (value.json_name.data() == nullptr) return true;
    const EnumValueDef* read = type.by_name.find(value.json_name);
    if (read == nullptr) read = type.by_json_name.find(value.json_name);
    return read != nullptr && read->number == value.number;
  }

  void compare(const EnumDef& before, const EnumDef& after) {
    if (!paired_.emplace(&before, &after).second) return;
    compared_.enums.emplace_back(&before, &after);
    const std::size_t first = found_.size();
    for (const EnumValueDef& value : before.values) {
      const std::string path = fmt::format("{}.{}", before.full_name, value.name);
      const EnumValueDef* namesake = after.by_name.find(value.name);
      const EnumValueDef* holder = after.find(value.number);
      if (namesake != nullptr) {
        if (namesake->number == value.number) {
          if (reads_json_name(after, value) && reads_json_name(before, *namesake)) continue;
          report({.json = true}, path, "its JSON name changed");
          continue;
        }
        report({.wire = true, .values = true}, path,
               fmt::format("its number changed from {} to {}", value.number, namesake->number));
      } else if (holder == nullptr) {
        report({.json = true, .values = after.closed}, path, "the value was removed");
      } else if (before.find(value.number) == &value) {  // Later aliases are never written.
        report({.json = true}, path, fmt::format("it was renamed to {}", holder->name));
      }
    }
    for (const EnumValueDef& value : after.values) {
      if (before.by_name.find(value.name) == nullptr && reserved_.has_name(before, value.name)) {
        report({.json = true}, fmt::format("{}.{}", before.full_name, value.name),
               "it reuses a reserved name");
      }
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
    holds_any_ |= before.well_known == WellKnown::any && after.well_known == WellKnown::any;
    if (before.message_set != after.message_set) {
      report({.wire = true, .values = true}, pair.path, "message_set_wire_format has changed");
    }
    for (const FieldDef& field : before.fields) old_field(pair, field);
    for (const FieldDef& field : after.fields) new_field(pair, field);
    for (FieldChange& change : oneof_changes(before, after)) {
      report(change.harm, pair.path_of(*change.field), std::move(change.message));
    }
    if (!after.map_entry) name_successor(first, before, after);
  }

  void old_field(const Pair& pair, const FieldDef& field) {
    const std::string path = pair.path_of(field);
    const FieldDef* successor = pair.after->find(field.number);
    const FieldDef* namesake = namesake_of(*pair.after, field);
    const FieldDef* reader = json_reader_of(*pair.after, field);
    if (namesake != nullptr && namesake != successor) {
      // JSON goes by names, so the namesake reads what the field wrote.
      const std::vector<FieldChange> changes = field_changes(field, *namesake);
      const bool json =
          reader != namesake || std::any_of(changes.begin(), changes.end(),
                                            [](const auto& change) { return change.harm.json; });
      add_held_types(path, field, *namesake);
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
      add_held_types(path, field, *successor);
      for (FieldChange& change : field_changes(field, *successor)) {
        report(change.harm, path, std::move(change.message));
      }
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

  void add_held_types(const std::string& path, const FieldDef& before, const FieldDef& after) {
    if (before.message != nullptr && after.message != nullptr) {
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
    }
  }

  void new_field(const Pair& pair, const FieldDef& field) {
    const FieldDef* predecessor = pair.before->find(field.number);
    const bool number_is_new = predecessor == nullptr;
    if (field.required && namesake_of(*pair.before, field) == nullptr &&
        (number_is_new || namesake_of(*pair.after, *predecessor) != nullptr)) {
      report(every_harm, pair.path_of(field), "the new field is required");
    }
    if (number_is_new && reserved_.has_number(*pair.before, field.number)) {
      report({.wire = true, .values = true}, pair.path_of(field),
             fmt::format("it reuses the reserved number {}", field.number));
    }
    if (!field.is_extension && namesake_of(*pair.before, field) == nullptr &&
        reserved_.has_name(*pair.before, field.name)) {
      report({.json = true}, pair.path_of(field), "it reuses a reserved name");
    }
  }

  std::set<std::pair<const ElementDef*, const ElementDef*>> paired_;
  std::vector<Pair> pending_;
  ComparedTypes compared_;
  std::set<const MessageDef*> removed_;  // Those that are reported as such.
  bool holds_any_ = false;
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
  using detail::Access;
  return detail::VersionComparison(Access::data(before), Access::data(after)).findings();
}

std::vector<Incompatibility> incompatibilities(const MessageType& before,
                                               const MessageType& after) {
  using detail::Access;
  return detail::VersionComparison(Access::def(before), Access::def(after)).findings();
}

std::vector<CompatWarning> compat_warnings(const Schema& before, const Schema& after) {
  using detail::Access;
  return detail::VersionComparison(Access::data(before), Access::data(after)).warnings();
}

std::vector<CompatWarning> compat_warnings(const MessageType& before, const MessageType& after) {
  using detail::Access;
  return detail::VersionComparison(Access::def(before), Access::def(after)).warnings();
}

}  // namespace dynmsg
