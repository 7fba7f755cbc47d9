#include <dynmsg/check.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "runtime/base/access.hpp"
#include "runtime/message/tree.hpp"
#include "runtime/path/path_plan.hpp"
#include "runtime/wire/parse.hpp"

// The parser notices unknown and missing fields. What it lets through is a number that an open enum
// lacks, and the payload of an `Any`. So only the fields that can lead to those need a look.

namespace dynmsg {
namespace detail {

/// What to look at in the messages of one type.
struct Watch {
  bool is_needed = false;
  std::vector<std::uint64_t> mask;     ///< Of presence bits.
  std::vector<const Watch*> children;  ///< By the field's index.
};

using Watches = std::unordered_map<const MessageDef*, Watch>;

namespace {

Watches watches_below(const MessageDef& root) {
  Watches watches{{&root, {}}};
  std::unordered_map<const MessageDef*, std::vector<std::pair<const MessageDef*, std::size_t>>>
      parents;
  std::vector<const MessageDef*> needed;
  for (std::vector<const MessageDef*> unvisited{&root}; !unvisited.empty();) {
    const MessageDef& type = *unvisited.back();
    unvisited.pop_back();
    Watch& watch = watches[&type];
    watch.mask.resize(type.table->word_count);
    watch.children.resize(type.fields.size());
    watch.is_needed = type.well_known == WellKnown::any;
    for (const FieldDef& field : type.fields) {
      const FieldDef& held = element_field(field);
      if (held.enumeration != nullptr && !held.closed_enum) {
        watch.mask[field.index / word_bits] |= std::uint64_t{1} << (field.index % word_bits);
        watch.is_needed = true;
      }
      if (held.message == nullptr) continue;
      const auto [child, is_new] = watches.try_emplace(held.message);
      if (is_new) unvisited.push_back(held.message);
      watch.children[field.index] = &child->second;
      parents[held.message].emplace_back(&type, field.index);
    }
    if (watch.is_needed) needed.push_back(&type);
  }
  while (!needed.empty()) {
    const MessageDef* type = needed.back();
    needed.pop_back();
    for (const auto& [holder, index] : parents[type]) {
      Watch& watch = watches[holder];
      watch.mask[index / word_bits] |= std::uint64_t{1} << (index % word_bits);
      if (!std::exchange(watch.is_needed, true)) needed.push_back(holder);
    }
  }
  return watches;
}

bool are_declared(const EnumDef& type, const FieldDef& field, const Cell& cell) {
  const auto is_declared = [&](const Cell& value) {
    return type.declares(static_cast<std::int32_t>(value.bits));
  };
  if (field.cardinality == Cardinality::single) return is_declared(cell);
  for (std::size_t at = 0; at < cell.size; ++at) {
    const bool passes = field.cardinality == Cardinality::list
                            ? is_declared(element(cell, field.kind, at))
                            : cell.entries[at].is_gap() || is_declared(cell.entries[at].value);
    if (!passes) return false;
  }
  return true;
}

/// Recurses no deeper than the parser let the message nest.
bool passes_watch(const Watch& watch, Source message) {
  if (message.type->well_known == WellKnown::any) return false;
  bool passes = true;
  for (std::size_t word = 0; word < watch.mask.size(); ++word) {
    std::uint64_t bits = presence(message.data)[word] & watch.mask[word];
    for (; passes && bits != 0; bits &= bits - 1) {
      const FieldDef& field = message.type->fields[word_bits * word + std::countr_zero(bits)];
      const Cell& cell = cell_at(message.data, field.offset);
      if (const EnumDef* type = element_field(field).enumeration) {
        passes = are_declared(*type, field, cell);
      }
      for_each_child(field, cell, [&](Source child, std::size_t) {
        passes = passes && passes_watch(*watch.children[field.index], child);
      });
    }
  }
  return passes;
}

}  // namespace

struct CheckPlan {
  MessageType type;
  Watches watches;
  const Watch* root;
};

}  // namespace detail

RecordChecker::RecordChecker(const MessageType& type) {
  auto plan = std::make_shared<detail::CheckPlan>(
      detail::CheckPlan{type, detail::watches_below(detail::Access::def(type)), nullptr});
  plan->root = &plan->watches.at(&detail::Access::def(type));
  plan_ = std::move(plan);
}

RecordChecker::RecordChecker(const RecordChecker& other) noexcept = default;
RecordChecker& RecordChecker::operator=(const RecordChecker& other) noexcept = default;
RecordChecker::~RecordChecker() = default;

std::vector<Finding> RecordChecker::check(DynamicMessage& message, std::string_view bytes,
                                          Format format, const DecodeOptions& options) const {
  using detail::Access;
  if (format == Format::binpb && Access::source(message).type == &Access::def(plan_->type) &&
      !Access::target(message).arena->owns(bytes.data())) {
    bool is_all_known = false;
    const Result<void> parsed = detail::parse_noting_unknown(
        message, bytes, {.allow_partial = options.allow_partial, .limits = options.limits},
        is_all_known);
    if (parsed && is_all_known && detail::passes_watch(*plan_->root, Access::source(message))) {
      return {};
    }
  }
  return check_record(message, bytes, format, options);
}

}  // namespace dynmsg
