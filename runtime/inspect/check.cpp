#include <dynmsg/check.hpp>

#include <algorithm>
#include <array>
#include <iterator>

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/base/error_subcode.hpp"
#include "runtime/compare/normalize.hpp"
#include "runtime/compare/unknown_order.hpp"
#include "runtime/message/any_type.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/message/required.hpp"
#include "runtime/message/tree.hpp"
#include "runtime/path/path_plan.hpp"
#include "runtime/wire/payload_budget.hpp"
#include "runtime/wire/typed_cursor.hpp"

namespace dynmsg {
namespace detail {
namespace {

std::string path_to(std::string holder, const FieldDef& field) {
  add_field_step(holder, field);
  return holder;
}

class Checker {
 public:
  Checker(std::size_t anys_left, PayloadBudget budget, const Limits& limits)
      : anys_left_(anys_left), budget_(budget), limits_(limits) {}

  std::vector<Finding> run(Source root) {
    for_each_path(root, [&](Source message, const std::string& path, std::size_t) {
      required_fields(message, path);
      for_each_set_field(message, [&](const FieldDef& field) { enums(message, field, path); });
      unknown_fields(message, path);
      if (message.type->well_known == WellKnown::any) payload(message, path);
      return true;
    });
    return std::move(findings_);
  }

 private:
  void add(FindingKind kind, ErrorCode code, std::string message, std::string path) {
    findings_.push_back({kind, Error(code, std::move(message), {.path = std::move(path)})});
  }

  void add_enum_value(const EnumDef& type, std::uint64_t bits, std::string path) {
    add(FindingKind::unknown_enum_value, ErrorCode::not_found,
        fmt::format("unknown value {} of enum {}", static_cast<std::int32_t>(bits), type.full_name),
        std::move(path));
  }

  void required_fields(Source message, const std::string& path) {
    if (!lacks_required(*message.type->table, message.data)) return;
    for (const FieldDef& field : message.type->fields) {
      if (!field.required || is_set(message.data, field)) continue;
      add(FindingKind::missing_required, ErrorCode::missing_required, "missing required field",
          path_to(path, field));
    }
  }

  /// An open enum keeps the numbers that it lacks in the field itself.
  void enums(Source message, const FieldDef& field, const std::string& holder) {
    const EnumDef* type = element_field(field).enumeration;
    if (type == nullptr) return;
    const Cell cell = read(message.data, field);
    const bool is_list = field.cardinality == Cardinality::list;
    const bool is_map = field.cardinality == Cardinality::map;
    for (std::size_t at = 0; at < (is_list || is_map ? cell.size : 1); ++at) {
      if (is_map && cell.entries[at].is_gap()) continue;
      const Cell value = is_map    ? cell.entries[at].value
                         : is_list ? element(cell, field.kind, at)
                                   : cell;
      if (type->declares(static_cast<std::int32_t>(value.bits))) continue;
      std::string path = path_to(holder, field);
      if (is_list) add_index_step(path, at);
      if (is_map) add_key_step(path, field, cell.entries[at].key);
      add_enum_value(*type, value.bits, std::move(path));
    }
  }

  /// A closed enum sends them to the unknown fields. Returns whether this is one of those.
  bool closed_enum(const MessageDef& type, const UnknownField& unknown, const std::string& holder) {
    std::string bytes;
    append_field(bytes, unknown);
    const TypedField field = TypedCursor(&type, bytes).next();
    if (field.mismatch != Mismatch::closed_enum) return false;
    std::string path = path_to(holder, *field.declared);
    std::uint64_t value = field.value;
    if (field.declared->cardinality == Cardinality::map) {
      add_entry_step(path, *field.declared, field);
      value = last_field(field.bytes, 2, WireType::varint).value_or(WireField{}).value;
    }
    add_enum_value(*element_field(*field.declared).enumeration, value, std::move(path));
    return true;
  }

  void unknown_fields(Source message, const std::string& path) {
    const MessageDef& type = *message.type;
    const std::string_view bytes = unknown_bytes(*type.table, message.data);
    if (bytes.empty()) return;
    std::uint32_t reported = 0;
    for (const auto& [number, unknown] : in_canonical_order(bytes, type.message_set)) {
      const FieldDef* field = type.find(static_cast<std::int32_t>(number));
      if (field != nullptr && closed_enum(type, unknown, path)) continue;
      if (std::exchange(reported, number) == number) continue;
      std::string text = fmt::format("unknown field {} in {}", number, type.full_name);
      if (field != nullptr) text += fmt::format(": {} has another wire type", field->name);
      add(FindingKind::unknown_field, ErrorCode::not_found, std::move(text), path);
    }
  }

  void payload(Source any, const std::string& holder) {
    const FieldDef& value = any.type->fields[1];
    const MessageDef* type =
        resolve_type_url(*any.type->schema, read(any.data, any.type->fields[0]).text());
    if (type == nullptr) return;
    PayloadBudget budget = budget_;
    const Result<DynamicMessage> inner =
        anys_left_ == 0 ? too_deep(nested_anys)
                        : budget.parse(*type, read(any.data, value).text(),
                                       {.allow_partial = true, .borrow = true, .limits = limits_});
    const std::vector<Finding> inside =
        inner ? Checker(anys_left_ - 1, budget, limits_).run(Access::source(*inner))
              : std::vector<Finding>{{FindingKind::damage, inner.error()}};
    for (const auto& [kind, error] : inside) {
      add(kind, error.code(), "in the payload: " + error.with_hint("").to_string(),
          path_to(holder, value));
    }
  }

  std::size_t anys_left_;
  PayloadBudget budget_;
  Limits limits_;  // For payloads.
  std::vector<Finding> findings_;
};

std::vector<Finding> check_within(Source message, const Limits& limits) {
  return Checker(nested_anys, {}, limits).run(message);
}

/// Text and JSON refuse a name that the schema lacks, where the wire format keeps its number.
FindingKind finding_kind_of(const Error& error) {
  if (ErrorAccess::subcode(error) == ErrorSubcode::unknown_enum_value) {
    return FindingKind::unknown_enum_value;
  }
  return error.code() == ErrorCode::not_found ? FindingKind::unknown_field : FindingKind::damage;
}

}  // namespace
}  // namespace detail

std::string_view to_string(FindingKind kind) noexcept {
  constexpr std::array<std::string_view, 4> names{"damage", "missing_required", "unknown_field",
                                                  "unknown_enum_value"};
  return names[static_cast<std::size_t>(kind)];
}

std::vector<Finding> check(MessageArg message) {
  return detail::check_within(detail::Access::source(message), {});
}

std::vector<Finding> check_record(DynamicMessage& message, std::string_view bytes, Format format,
                                  const DecodeOptions& options) {
  DecodeOptions lenient = options;
  lenient.allow_partial = true;
  if (const Result<void> decoded = decode(message, bytes, format, lenient); !decoded) {
    return {{detail::finding_kind_of(decoded.error()), decoded.error()}};
  }
  std::vector<Finding> findings =
      detail::check_within(detail::Access::source(message), options.limits);
  if (options.allow_partial) {
    std::erase_if(findings, [](const Finding& finding) {
      return finding.kind == FindingKind::missing_required;
    });
  }
  return findings;
}

}  // namespace dynmsg
