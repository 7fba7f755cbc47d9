#include "runtime/diff/differ.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <dynmsg/format.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/hashing.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/compare/normalize.hpp"
#include "runtime/compare/unknown_order.hpp"
#include "runtime/message/any_type.hpp"
#include "runtime/message/key_order.hpp"
#include "runtime/message/map_storage.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/message/values.hpp"

namespace dynmsg::detail {
namespace {

MessageView view_of(Source source) { return Access::make<MessageView>(source); }

Value value_of(const UnknownField& field) {
  const bool has_bytes =
      field.wire_type == WireType::length_delimited || field.wire_type == WireType::group;
  return has_bytes ? Value(field.bytes) : Value(field.value);
}

}  // namespace

Elements::Elements(FieldKind element_kind, const MessageDef* element_type, const Cell& list,
                   const FieldRule& rule)
    : kind(element_kind),
      type(element_type),
      list_(list),
      filtered_(!rule.ignored_positions.empty()) {
  for (std::size_t at = 0; filtered_ && at < list.size; ++at) {
    if (!rule.ignores(at)) kept_.push_back(at);
  }
}

bool Differ::plainly_equal(Both<Source> messages) const {
  // Equal payloads can unpack differently in two schemas.
  if (rules_.compare().unpack_any && messages[0].type != messages[1].type) return false;
  return view_of(messages[0]) == view_of(messages[1]);
}

bool Differ::same(const Both<Elements>& lists, std::size_t before, std::size_t after) {
  if (lists[0].type == nullptr) {
    return rules_.same_scalar(lists[0].kind, lists[0][before], lists[1][after]);
  }
  const Both<Source> pair{Source{lists[0].type, lists[0][before].message},
                          Source{lists[1].type, lists[1][after].message}};
  const bool was_probing = std::exchange(probing_, true);
  const bool found_none = (!was_probing && plainly_equal(pair)) || messages(pair);
  probing_ = was_probing;
  return found_none;
}

Sequences Differ::sequences_of(const Both<Elements>& lists, const FieldRule& rule) {
  const auto summarize = [&](std::size_t side, std::size_t at, Sketch* sketch = nullptr) {
    return rules_.summarize(lists[side].kind, lists[side].type, lists[side][at], sketch);
  };
  Sequences sequences{
      .sizes = {lists[0].size(), lists[1].size()},
      .same = [&](std::size_t before, std::size_t after) { return same(lists, before, after); },
      .summary = summarize,
      .loose_hashes = rules_.has_tolerance(),
      .favours_position = info(lists[0].kind).is_number()};
  if (lists[0].type != nullptr) {
    sequences.sketch = [summarize](std::size_t side, std::size_t at) {
      Sketch sketch;
      summarize(side, at, &sketch);
      return sketch;
    };
  }
  if (rule.key != nullptr) {
    sequences.key_hash = [&](std::size_t side, std::size_t at) {
      return hash_bytes(dynmsg::to_string(field_value(lists[side][at].message, *rule.key)), 0);
    };
  }
  return sequences;
}

std::vector<Edit> Differ::align(const Both<Elements>& lists, const FieldRule& rule) {
  const Sequences sequences = sequences_of(lists, rule);
  return rule.any_order ? align_in_any_order(sequences) : align_in_order(sequences);
}

bool Differ::records(Both<Source> messages, Both<std::uint64_t> numbers) {
  record_numbers_ = numbers;
  if (numbers[0] != 0 && numbers[1] != 0) return this->messages(messages);
  Difference difference;
  const std::size_t side = numbers[0] != 0 ? 0 : 1;
  (side == 0 ? difference.before : difference.after) = view_of(messages[side]);
  return report(difference);
}

bool Differ::messages(Both<Source> messages) {
  if (steps_.size() > depth_ceiling) throw NestedTooDeep{};
  const MessageTable& table = *messages[0].type->table;
  for (std::uint32_t word = 0; word < table.word_count; ++word) {
    std::uint64_t bits = presence(messages[0].data)[word] | presence(messages[1].data)[word];
    for (; bits != 0; bits &= bits - 1) {
      const std::uint32_t index =
          word_bits * word + static_cast<std::uint32_t>(std::countr_zero(bits));
      if (index == table.field_count) return unknown_fields(messages);
      steps_.push_back({&messages[0].type->fields[index]});
      const bool go_on = field(messages, index);
      steps_.pop_back();
      if (!go_on) return false;
    }
  }
  return true;
}

bool Differ::field(Both<Source> parents, std::uint32_t index) {
  const Fields fields{&parents[0].type->fields[index], &parents[1].type->fields[index]};
  const FieldDef& field = *fields[0];
  const Both<const FieldRule*> rules{&rules_.of(parents[0].data, field),
                                     &rules_.of(parents[1].data, field)};
  if (rules[0]->ignored || rules[1]->ignored) return true;
  const Both<Cell> cells{read(parents[0].data, field), read(parents[1].data, field)};
  if (field.cardinality == Cardinality::list) return lists(fields, cells, rules);
  if (field.cardinality == Cardinality::map) return maps(fields, cells, rules);

  const Cells present{is_set(parents[0].data, field) ? &cells[0] : nullptr,
                      is_set(parents[1].data, field) ? &cells[1] : nullptr};
  if (rules_.compare().unpack_any && field.parent->well_known == WellKnown::any && index == 1 &&
      open_payloads_ < nested_anys) {
    return payloads(parents, cells, present);
  }
  // Without presence, an unset float is a zero that may be within the tolerance.
  if (!field.has_presence && rules_.same_scalar(field.kind, cells[0], cells[1])) return true;
  return values(fields, present);
}

bool Differ::values(Fields fields, Cells cells) {
  if (cells[0] == nullptr || cells[1] == nullptr) return report(fields, cells);
  if (fields[0]->message != nullptr) {
    return messages({Source{fields[0]->message, cells[0]->message},
                     Source{fields[1]->message, cells[1]->message}});
  }
  return rules_.same_scalar(fields[0]->kind, *cells[0], *cells[1]) || report(fields, cells);
}

bool Differ::lists(Fields fields, const Both<Cell>& cells, Both<const FieldRule*> rules) {
  const Both<Elements> lists{Elements(fields[0]->kind, fields[0]->message, cells[0], *rules[0]),
                             Elements(fields[1]->kind, fields[1]->message, cells[1], *rules[1])};
  const FieldRule& rule = *rules[rules[0]->any_order ? 0 : 1];
  if (probing_) {
    if (lists[0].size() != lists[1].size()) return false;
    if (rule.any_order && lists[0].size() > 1) return same_in_any_order(sequences_of(lists, rule));
    std::size_t at = 0;
    while (at < lists[0].size() && same(lists, at, at)) ++at;
    return at == lists[0].size();
  }
  for (const Edit& edit : align(lists, rule)) {
    Both<Cell> items{};
    Cells present{};
    for (const std::size_t side : {0U, 1U}) {
      if (edit[side] == absent) continue;
      items[side] = lists[side][edit[side]];
      present[side] = &items[side];
      steps_.back().index[side] = lists[side].position(edit[side]);
    }
    if (!values(fields, present)) return false;
  }
  return true;
}

bool Differ::maps(Fields fields, const Both<Cell>& cells, Both<const FieldRule*> rules) {
  const FieldKind key_kind = fields[0]->map_key().kind;
  const Fields held{&fields[0]->map_value(), &fields[1]->map_value()};
  for (const std::size_t side : {0U, 1U}) {
    if (cells[side].size == 0) continue;
    std::vector<OrderedEntry> ordered;
    append_in_key_order(cells[side], key_kind, ordered);
    for (const OrderedEntry& own : ordered) {
      Both<const Entry*> entries{};
      entries[side] = own.entry;
      entries[1 - side] =
          find_entry(cells[1 - side], own.entry->key, key_kind == FieldKind::string);
      if (side == 1 && entries[0] != nullptr) continue;
      const auto is_ignored = [&](std::size_t in) {
        return entries[in] != nullptr &&
               rules[in]->ignores(static_cast<std::size_t>(entries[in] - cells[in].entries));
      };
      if (is_ignored(0) || is_ignored(1)) continue;
      steps_.back().key = own.entry->key;
      if (!values(held, {entries[0] != nullptr ? &entries[0]->value : nullptr,
                         entries[1] != nullptr ? &entries[1]->value : nullptr})) {
        return false;
      }
    }
  }
  return true;
}

bool Differ::payloads(Both<Source> anys, const Both<Cell>& cells, Cells present) {
  const auto inner = std::make_shared<Both<std::optional<DynamicMessage>>>();
  Both<PayloadBudget> budgets = budgets_;
  for (const std::size_t side : {0U, 1U}) {
    const MessageDef& any = *anys[side].type;
    const MessageDef* type =
        resolve_type_url(*any.schema, read(anys[side].data, any.fields[0]).text());
    if (type == nullptr) continue;
    auto parsed = budgets[side].parse(*type, cells[side].text(), {.allow_partial = true});
    if (parsed) (*inner)[side] = std::move(*parsed);
  }
  auto& [before, after] = *inner;
  if (!before || !after || before->type() != after->type()) {
    const auto bytes = [&](std::size_t side) {
      const std::optional<DynamicMessage>& message = (*inner)[side];
      return message ? message->canonical_bytes(rules_.compare()) : std::string(cells[side].text());
    };
    return bytes(0) == bytes(1) ||
           report({&anys[0].type->fields[1], &anys[1].type->fields[1]}, present);
  }
  steps_.back().payloads = inner;
  ++open_payloads_;
  std::swap(budgets, budgets_);
  const bool go_on = messages({Access::source(*before), Access::source(*after)});
  budgets_ = budgets;
  --open_payloads_;
  return go_on;
}

bool Differ::unknown_fields(Both<Source> messages) {
  if (rules_.compare().ignore_unknown_fields) return true;
  Both<std::vector<RankedField>> fields;
  Both<std::vector<std::string>> canonical;
  for (const std::size_t side : {0U, 1U}) {
    const MessageDef& type = *messages[side].type;
    fields[side] =
        in_canonical_order(unknown_bytes(*type.table, messages[side].data), type.message_set);
    for (const RankedField& ranked : fields[side]) {
      append_canonical(canonical[side].emplace_back(), ranked.field);
    }
  }
  if (probing_) return canonical[0] == canonical[1];

  const auto report_edit = [&](Edit edit) {
    Difference difference;
    for (const std::size_t side : {0U, 1U}) {
      if (edit[side] == absent) continue;
      const UnknownField& field = fields[side][edit[side]].field;
      difference.unknown_number = field.number;
      difference.unknown_wire_type = field.wire_type;
      (side == 0 ? difference.before : difference.after) = value_of(field);
    }
    return report(difference);
  };
  const auto tag = [&](std::size_t side, std::size_t at) {
    return std::pair(fields[side][at].field.number, fields[side][at].field.wire_type);
  };
  const std::vector<Edit> edits = align_in_order(
      {.sizes = {canonical[0].size(), canonical[1].size()},
       .same = [&](std::size_t before,
                   std::size_t after) { return canonical[0][before] == canonical[1][after]; },
       .summary = [&](std::size_t side,
                      std::size_t at) { return Summary{hash_bytes(canonical[side][at], 0)}; }});
  return std::all_of(edits.begin(), edits.end(), [&](const Edit& edit) {
    if (edit[0] == absent || edit[1] == absent) return report_edit(edit);
    if (tag(0, edit[0]) != tag(1, edit[1])) {
      return report_edit({edit[0], absent}) && report_edit({absent, edit[1]});
    }
    return canonical[0][edit[0]] == canonical[1][edit[1]] || report_edit(edit);
  });
}

[[gnu::noinline]] bool Differ::report(Fields fields, Cells cells) {
  if (probing_) return false;
  Difference difference;
  if (cells[0] != nullptr) difference.before = to_value(*fields[0], *cells[0]);
  if (cells[1] != nullptr) difference.after = to_value(*fields[1], *cells[1]);
  return report(difference);
}

bool Differ::report(Difference& difference) {
  const std::size_t side = difference.after ? 1 : 0;
  difference.change = !difference.after    ? Change::removed
                      : !difference.before ? Change::added
                                           : Change::changed;
  std::span<const Step> outer = steps_;
  for (std::size_t at = steps_.size(); at-- > 0;) {
    if (steps_[at].payloads == nullptr) continue;
    if (difference.storage == nullptr) difference.storage = steps_[at].payloads;
    outer = outer.first(at + 1);
  }
  if (difference.storage != nullptr) {
    difference.payload_path = spell(std::span(steps_).subspan(outer.size()), side);
  }
  difference.path = spell(outer, side);
  difference.record = record_numbers_[side];
  if (difference.change == Change::changed) {
    if (std::string old = spell(outer, 0); old != difference.path)
      difference.old_path = std::move(old);
    if (record_numbers_[0] != difference.record) difference.old_record = record_numbers_[0];
  }
  return visit_(difference);
}

std::string Differ::spell(std::span<const Step> steps, std::size_t side) const {
  std::string path;
  for (const Step& step : steps) {
    add_field_step(path, *step.field);
    if (step.field->cardinality == Cardinality::list) add_index_step(path, step.index[side]);
    if (step.field->cardinality == Cardinality::map) add_key_step(path, *step.field, step.key);
  }
  return path;
}

}  // namespace dynmsg::detail
