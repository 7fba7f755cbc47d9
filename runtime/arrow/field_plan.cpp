#include "runtime/arrow/field_plan.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string>

#include <fmt/format.h>

#include "runtime/arrow/error_path.hpp"
#include "runtime/base/kinds.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/message/paths.hpp"

namespace dynmsg::detail::arrow {
namespace {

FieldPlan plan_field(const ArrayReader& array, const FieldDef& field);

[[noreturn]] void refuse_column(const ArrayReader& array, std::string_view wanted) {
  const ArrayType& type = array.type();
  raise({ErrorCode::type_mismatch,
         fmt::format("the column has {}{}, but the field takes {}", type.plural(),
                     type.content == Content::unsupported
                         ? " of the Arrow format " + quote_excerpt(array.format())
                         : "",
                     wanted),
         {},
         "cast the column, or leave it out"});
}

void check_distinct_names(const ArrayReader& array) {
  std::set<std::string_view> names;
  for (const ArrayReader& child : array.children()) {
    if (names.insert(child.name()).second) continue;
    raise({ErrorCode::invalid_argument, "two columns are named " + quote_excerpt(child.name())});
  }
}

std::vector<FieldPlan> plan_members(const ArrayReader& array, const MessageDef& type) {
  check_distinct_names(array);
  std::vector<FieldPlan> plans;
  std::set<const FieldDef*> taken;  // An extension has two spellings.
  for (const ArrayReader& child : array.children()) {
    try {
      const FieldDef* field = type.find(child.name());
      if (field == nullptr) raise(no_such_field(type, child.name()));
      if (!taken.insert(field).second) {
        raise({ErrorCode::invalid_argument, "another column is for the same field"});
      }
      plans.push_back(plan_field(child, *field));
    } catch (const Exception& exception) {
      raise_below(std::string(child.name()), exception);
    }
  }
  return plans;
}

void plan_message(FieldPlan& plan) {
  const Content content = plan.array->type().content;
  const WellKnown known = plan.type->well_known;
  if (content == Content::structure) {
    plan.children = plan_members(*plan.array, *plan.type);
  } else if (content == Content::binary) {
    plan.conversion = Conversion::serialized;
  } else if (known == WellKnown::timestamp) {
    if (content != Content::timestamp) refuse_column(*plan.array, "timestamps");
    plan.conversion = Conversion::time;
  } else if (known == WellKnown::duration) {
    if (content != Content::duration && content != Content::interval) {
      refuse_column(*plan.array, "durations");
    }
    plan.conversion = Conversion::time;
  } else {
    refuse_column(*plan.array, fmt::format("structs or bytes of {}", plan.type->full_name));
  }
}

void plan_number(FieldPlan& plan) {
  const ArrayType& given = plan.array->type();
  const KindInfo& kind = info(plan.field->kind);
  const bool is_float =
      kind.value_kind == ValueKind::float32 || kind.value_kind == ValueKind::float64;
  const bool is_unsigned = kind.value_kind == ValueKind::unsigned_integer;
  const Content own = is_float      ? Content::floating
                      : is_unsigned ? Content::unsigned_integer
                                    : Content::signed_integer;
  plan.conversion = Conversion::number;
  if (plan.field->closed_enum) return;
  if (given.content == own && given.width == kind.width) {
    plan.conversion = Conversion::same_bits;
  } else if (given.is_integer() && !is_float) {
    // What both can hold, since the same 64 bits stand for other numbers with another sign.
    const bool is_signed = given.content == Content::signed_integer;
    const std::uint64_t highest =
        std::min(UINT64_MAX >> (64 - 8 * kind.width + (is_unsigned ? 0 : 1)),
                 UINT64_MAX >> (is_signed ? 1 : 0));
    plan.conversion = Conversion::integer;
    plan.lowest = is_signed && !is_unsigned ? ~highest : 0;
    plan.span = highest - plan.lowest;
  }
}

/// For one value of the field.
FieldPlan plan_value(const ArrayReader& array, const FieldDef& field) {
  FieldPlan plan{&array, &field, field.message};
  const ArrayType& given = array.type();
  if (given.content == Content::null) return plan;
  if (field.message != nullptr) {
    plan_message(plan);
  } else if (field.kind == FieldKind::boolean) {
    if (given.content != Content::boolean) refuse_column(array, "bools");
    plan.conversion = Conversion::boolean;
  } else if (info(field.kind).is_text()) {
    if (!given.is_text()) refuse_column(array, "strings or bytes");
    plan.conversion = Conversion::text;
  } else if (field.enumeration != nullptr && given.is_text()) {
    plan.conversion = Conversion::enum_name;
  } else if (given.is_number()) {
    plan_number(plan);
  } else {
    refuse_column(array, field.enumeration != nullptr ? "names or numbers" : "numbers");
  }
  return plan;
}

void plan_map(FieldPlan& plan) {
  const ArrayReader& array = *plan.array;
  const FieldDef& field = *plan.field;
  const auto add = [&](const ArrayReader& part, const FieldDef& part_field) {
    try {
      plan.children.push_back(plan_value(part, part_field));
    } catch (const Exception& exception) {
      raise_below(std::string(part.name()), exception);
    }
  };
  if (array.type().content == Content::structure && info(field.map_key().kind).is_text()) {
    check_distinct_names(array);
    plan.conversion = Conversion::named_keys;
    for (const ArrayReader& child : array.children()) add(child, field.map_value());
    return;
  }
  const char* const wanted = "maps, or lists of structs of a key and a value";
  if (array.type().content != Content::list) refuse_column(array, wanted);
  plan.conversion = Conversion::entries;
  const ArrayReader& entries = array.children()[0];
  if (entries.type().content == Content::null) return;
  const std::span<const ArrayReader> parts = entries.children();
  // Only a map fixes the order of the two, whatever their names.
  if (entries.type().content != Content::structure || parts.size() != 2)
    refuse_column(array, wanted);
  if (array.format() != "+m" && (parts[0].name() != "key" || parts[1].name() != "value")) {
    refuse_column(array, wanted);
  }
  add(parts[0], field.map_key());
  add(parts[1], field.map_value());
}

FieldPlan plan_field(const ArrayReader& array, const FieldDef& field) {
  const Content content = array.type().content;
  if (field.cardinality == Cardinality::single || content == Content::null) {
    return plan_value(array, field);
  }
  FieldPlan plan{&array, &field};
  if (field.cardinality == Cardinality::map) {
    plan_map(plan);
  } else {
    if (content != Content::list) refuse_column(array, "lists");
    plan.conversion = Conversion::list;
    plan.children.push_back(plan_value(array.children()[0], field));
  }
  return plan;
}

}  // namespace

FieldPlan plan_rows(const ArrayReader& rows, const MessageDef& type) {
  if (rows.type().content != Content::structure) {
    raise({ErrorCode::type_mismatch,
           fmt::format("expected a table or structs, but the rows are {}", rows.type().plural())});
  }
  return {.array = &rows, .field = nullptr, .type = &type, .children = plan_members(rows, type)};
}

}  // namespace dynmsg::detail::arrow
