#include "runtime/diff/diff_rules.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/base/hashing.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/compare/unknown_order.hpp"
#include "runtime/message/map_storage.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/path/path_walk.hpp"
#include "runtime/wire/floats.hpp"

namespace dynmsg::detail {
namespace {

bool is_float(FieldKind kind) { return kind == FieldKind::float32 || kind == FieldKind::float64; }

double float_in(FieldKind kind, const Cell& cell) {
  return kind == FieldKind::float32 ? std::bit_cast<float>(static_cast<std::uint32_t>(cell.bits))
                                    : std::bit_cast<double>(cell.bits);
}

std::uint64_t canonical_bits(FieldKind kind, const Cell& cell) {
  if (kind == FieldKind::float32) return canonical_float(static_cast<std::uint32_t>(cell.bits));
  return kind == FieldKind::float64 ? canonical_float(cell.bits) : cell.bits;
}

/// The same in every process, so that the same input is always aligned in the same way.
std::uint64_t mix(std::uint64_t state, std::uint64_t value) {
  const std::array<std::uint64_t, 2> both{state, value};
  return hash_bytes({reinterpret_cast<const char*>(both.data()), sizeof both}, 0);
}

/// Hashes what counts under the rules. A `place` is a hash of the field numbers and map keys that
/// lead to a value. Floats that have a tolerance go into the weight instead.
class Summarizer {
 public:
  Summarizer(const DiffRules& rules, Sketch* sketch) : rules_(rules), sketch_(sketch) {}

  [[nodiscard]] long double weight() const { return weight_; }
  [[nodiscard]] long double margin() const { return margin_; }

  /// 0 for a value that only has weight.
  std::uint64_t value(FieldKind kind, const MessageDef* type, const Cell& cell,
                      std::uint64_t place) {
    if (type != nullptr) return message({type, cell.message}, place);
    const std::uint64_t hash = info(kind).is_text() ? hash_bytes(cell.text(), place)
                                                    : mix(place, canonical_bits(kind, cell));
    if (sketch_ != nullptr) sketch_->add(hash);
    if (!rules_.has_tolerance() || !is_float(kind) || !std::isfinite(float_in(kind, cell))) {
      return hash;
    }
    const long double factor = 1 + static_cast<long double>(place % 1024) / 1024;
    weight_ += factor * float_in(kind, cell);
    margin_ += factor * rules_.margin_of(float_in(kind, cell));
    return 0;
  }

 private:
  std::uint64_t message(Source source, std::uint64_t place) {
    if (++depth_ > depth_ceiling + 1) throw NestedTooDeep{};
    const bool unpacked = rules_.compare().unpack_any && source.type->well_known == WellKnown::any;
    std::uint64_t sum = 0;
    for_each_set_field(source, [&](const FieldDef& field) {
      if (!unpacked || field.index == 0) sum += this->field(source, field, mix(place, field.index));
    });
    if (const std::string_view unknown = unknown_bytes(*source.type->table, source.data);
        !unknown.empty() && !rules_.compare().ignore_unknown_fields) {
      for (const RankedField& ranked : in_canonical_order(unknown, source.type->message_set)) {
        std::string bytes;
        append_canonical(bytes, ranked.field);
        sum = mix(sum, value(FieldKind::bytes, nullptr, text_cell(bytes), place));
      }
    }
    if (unpacked && !rules_.has_tolerance() &&
        !rules_.of(source.data, source.type->fields[1]).ignored) {
      sum += payload(source, place);
    }
    --depth_;
    return mix(place, sum);
  }

  [[gnu::noinline]] std::uint64_t payload(Source any, std::uint64_t place) {
    const std::string bytes = Access::make<MessageView>(any).canonical_bytes(rules_.compare());
    return value(FieldKind::bytes, nullptr, text_cell(bytes), place);
  }

  /// 0 for a field of which nothing counts.
  std::uint64_t field(Source holder, const FieldDef& field, std::uint64_t place) {
    const FieldRule& rule = rules_.of(holder.data, field);
    const Cell cell = read(holder.data, field);
    if (rule.ignored) return 0;
    if (field.cardinality == Cardinality::single) {
      return value(field.kind, field.message, cell, place);
    }
    std::uint64_t sum = 0;
    for (std::size_t at = 0; at < cell.size; ++at) {
      if (rule.ignores(at)) continue;
      if (field.cardinality == Cardinality::list) {
        const std::uint64_t item =
            value(field.kind, field.message, element(cell, field.kind, at), place);
        sum = rule.any_order ? sum + mix(place, item) : mix(sum + place, item);
      } else if (const Entry& entry = cell.entries[at]; !entry.is_gap()) {
        const std::uint64_t keyed = field.map_key().kind == FieldKind::string
                                        ? hash_bytes(entry.key.text(), place)
                                        : mix(place, entry.key.bits);
        const FieldDef& held = field.map_value();
        sum += mix(keyed, value(held.kind, held.message, entry.value, keyed));
      }
    }
    return sum;
  }

  const DiffRules& rules_;
  Sketch* sketch_;
  long double weight_ = 0;
  long double margin_ = 0;
  std::size_t depth_ = 0;
};

Result<void> check_type(const Path& path, const MessageDef& type) {
  if (same_type(Access::def(path.type()), type)) return {};
  return Error(ErrorCode::type_mismatch, fmt::format("the path {} is for a type other than {}",
                                                     quote_excerpt(path.text()), type.full_name));
}

/// The path must be able to end at a list whose elements, if a key is given, have that field.
Result<void> check_list(const Path& path, const MessageDef& type, const std::string* key) {
  if (auto checked = check_type(path, type); !checked) return checked;
  std::vector<const MessageDef*> element_types;
  if (PathPlan::of(path).steps.empty()) element_types.push_back(&type);
  for (const FieldDef* field : PathPlan::of(path).last_fields) {
    if (field->cardinality != Cardinality::list) continue;
    if (key == nullptr || field->message != nullptr) element_types.push_back(field->message);
  }
  if (element_types.empty()) {
    return Error(ErrorCode::type_mismatch,
                 fmt::format("{} is not a list{}", quote_excerpt(path.text()),
                             key != nullptr ? " of messages" : ""));
  }
  for (const MessageDef* element_type : element_types) {
    if (key == nullptr || element_type->find(*key) != nullptr) return {};
  }
  return no_such_field(*element_types.front(), *key);
}

}  // namespace

Result<DiffRules> DiffRules::make(const MessageDef& type, const DiffOptions& options) {
  for (const double tolerance : {options.tolerance, options.relative_tolerance}) {
    if (tolerance >= 0) continue;
    return Error(ErrorCode::invalid_argument, fmt::format("a tolerance cannot be {}", tolerance));
  }
  DiffRules rules(options);
  for (const Path& path : options.ignore) {
    if (const auto checked = check_type(path, type); !checked) return checked.error();
    rules.records_.ignored |= PathPlan::of(path).steps.empty();
  }
  for (const Path& path : options.sets) {
    if (const auto checked = check_list(path, type, nullptr); !checked) return checked.error();
    rules.records_.any_order |= PathPlan::of(path).steps.empty();
  }
  for (const auto& [path, key] : options.keys) {
    if (const auto checked = check_list(path, type, &key); !checked) return checked.error();
    if (!PathPlan::of(path).steps.empty()) continue;
    rules.records_.any_order = true;
    rules.records_.key = type.find(key);
  }
  return rules;
}

void DiffRules::learn(Source message) {
  const auto apply = [&](const Path& path, auto&& change) {
    if (PathPlan::of(path).steps.empty()) return;
    const auto found = [&](const PathSpot& spot, Value) {
      change(rules_[{spot.holder.data, spot.field->index}], spot);
    };
    walk_path(PathPlan::of(path), message, {.found = found});
  };
  for (const Path& path : options_.ignore) {
    apply(path, [](FieldRule& rule, const PathSpot& spot) {
      if (!spot.is_element) {
        rule.ignored = true;
      } else if (spot.field->cardinality == Cardinality::list) {
        rule.ignored_positions.insert(spot.index);
      } else {
        const Cell map = read(spot.holder.data, *spot.field);
        const bool is_text = spot.field->map_key().kind == FieldKind::string;
        const Entry* entry = find_entry(map, PaddedKey(spot.key, is_text).cell(), is_text);
        rule.ignored_positions.insert(static_cast<std::size_t>(entry - map.entries));
      }
    });
  }
  for (const Path& path : options_.sets) {
    apply(path, [](FieldRule& rule, const PathSpot&) { rule.any_order = true; });
  }
  for (const ListKey& keyed : options_.keys) {
    apply(keyed.list, [&](FieldRule& rule, const PathSpot& spot) {
      const MessageDef* type = spot.field->message;
      if (const FieldDef* key = type != nullptr ? type->find(keyed.key) : nullptr) {
        rule.any_order = true;
        rule.key = key;
      }
    });
  }
}

const FieldRule& DiffRules::of(const Message* message, const FieldDef& field) const {
  if (rules_.empty()) return no_rule_;
  const auto found = rules_.find({message, field.index});
  return found != rules_.end() ? found->second : no_rule_;
}

long double DiffRules::margin_of(double value) const {
  // The whole tolerance, since the other may be an unset zero, which has no margin.
  constexpr long double rounding = 1e-9L;
  return options_.tolerance + (options_.relative_tolerance + rounding) * std::abs(value);
}

bool DiffRules::same_scalar(FieldKind kind, const Cell& before, const Cell& after) const {
  if (info(kind).is_text()) return before.text() == after.text();
  if (canonical_bits(kind, before) == canonical_bits(kind, after)) return true;
  if (!is_float(kind) || !has_tolerance()) return false;
  const double first = float_in(kind, before);
  const double second = float_in(kind, after);
  const double magnitude = std::max(std::abs(first), std::abs(second));
  return std::isfinite(first) && std::isfinite(second) &&
         std::abs(first - second) <=
             std::max(options_.tolerance, options_.relative_tolerance * magnitude);
}

Summary DiffRules::summarize(FieldKind kind, const MessageDef* type, const Cell& value,
                             Sketch* sketch) const {
  Summarizer summarizer(*this, sketch);
  const std::uint64_t hash = summarizer.value(kind, type, value, 0);
  return {hash, summarizer.weight(), summarizer.margin()};
}

}  // namespace dynmsg::detail
