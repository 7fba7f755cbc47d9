#include "runtime/inspect/type_fit.hpp"

#include <bitset>
#include <unordered_set>
#include <vector>

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/inspect/inference.hpp"
#include "runtime/message/required.hpp"
#include "runtime/wire/typed_cursor.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg::detail {
namespace {

/// The score of a byte that a field accounts for: the less likely by chance, the higher.
enum class Weight : std::uint8_t {
  unlikely = 2,  ///< Valid, but not what such a field tends to hold.
  opaque = 4,    ///< The field would take anything.
  loose = 5,     ///< The field would take most things.
  specific = 8,
};

bool in_range(const FieldDef& field, std::uint64_t raw) {
  const KindInfo& kind = info(field.kind);
  if (kind.wire_type != WireType::varint || kind.width == 8) return true;
  if (field.kind == FieldKind::boolean) return raw <= 1;
  if (kind.encoding != Encoding::int32) return raw <= UINT32_MAX;
  return decode(kind.encoding, raw) == raw &&
         (field.enumeration == nullptr ||
          field.enumeration->declares(static_cast<std::int32_t>(raw)));
}

bool is_likely(const FieldDef& field, std::uint64_t raw) {
  const KindInfo& kind = info(field.kind);
  if (field.kind == FieldKind::float32 || field.kind == FieldKind::float64) {
    return looks_like_float(raw, kind.wire_type);
  }
  // A varint with its top bit set is nearly always a negative int32 or int64.
  return raw >> 63 == 0 || (field.kind != FieldKind::uint64 && field.kind != FieldKind::sint64);
}

/// Nearly any message also reads as packed varints, while few varied numbers read as a message.
bool hides_a_message(std::string_view run) {
  std::bitset<256> values;
  for (const char byte : run.substr(0, 256)) values.set(static_cast<unsigned char>(byte));
  return run.size() >= 32 && values.count() >= 16 && looks_like(InferredKind::message, run, false);
}

/// Scores how well bytes fit one type. It recurses once for each level, which the depth limit
/// bounds.
class FitScorer {
 public:
  FitScorer(const MessageType& type, std::size_t max_depth)
      : candidate_{{type}}, max_depth_(max_depth) {}

  void add(std::string_view bytes, std::optional<std::uint64_t> record) {
    record_ = record;
    size_ += bytes.size();
    weigh_message({&Access::def(candidate_.fit.type), bytes, 0, {.max_depth = max_depth_}}, 0);
  }

  Candidate result(const std::optional<Error>& damage) {
    TypeFit& fit = candidate_.fit;
    const std::size_t against = fit.unknown + fit.conflicting;
    const bool mostly = 2 * against <= fit.matching && 3 * bytes_against_ <= size_;
    // A few fields that match before the input turns unreadable may do so by chance.
    const bool enough_read = 3 * unread_ <= size_ || fit.matching >= 32;
    if (!fit.objection) fit.objection = damage;
    // Faults are forgiven only where the rest is better evidence than plain bytes would be.
    const bool enough_evidence =
        !fit.objection || points_ >= (size_ - unread_) * static_cast<std::uint64_t>(Weight::opaque);
    fit.fit = !mostly || !enough_read || !enough_evidence ? Fit::none
              : fit.objection                             ? Fit::partial
                                                          : Fit::full;
    const auto most = static_cast<double>(size_) * static_cast<double>(Weight::specific);
    fit.score = size_ == 0 ? 0 : static_cast<double>(points_) / most;
    for (const MessageDef* type : types_) candidate_.unused_fields += type->fields.size();
    candidate_.unused_fields -= fields_.size();
    return candidate_;
  }

 private:
  void weigh_message(TypedCursor cursor, std::size_t offset) {
    const MessageDef& type = *cursor.type();
    const bool at_top = cursor.nesting().depth == 0;
    types_.insert(&type);
    std::vector<std::uint64_t> presence_words(type.table->word_count);
    auto* const seen = reinterpret_cast<Message*>(presence_words.data());
    bool whole = at_top || !cursor.nesting().may_be_cut;
    while (!cursor.done()) {
      const TypedField field = cursor.next();
      whole = whole && !field.damage;
      if (field.damage && at_top && !(field.is_cut() && field.readable)) {
        unread_ += field.end - field.offset;
      } else if (field.damage && !field.is_cut()) {
        count_against(conflicts(), field, "the bytes do not parse as a {}", type.full_name);
      } else if (field.readable) {
        weigh_field(cursor, field, seen);
      }
    }
    if (whole && lacks_required(*type.table, seen)) {
      WireField start;
      start.offset = start.end = offset;
      count_against(conflicts(), start, "a required field of {} is missing", type.full_name);
    }
  }

  void weigh_field(const TypedCursor& cursor, const TypedField& field, Message* seen) {
    const FieldDef* const def = field.declared;
    if (def == nullptr) {
      count_against(candidate_.fit.unknown, field, "{} has no field {}", cursor.type()->full_name,
                    field.number);
    } else if (field.mismatch == Mismatch::wire_type) {
      count_against(candidate_.fit.unknown, field, "{} has another wire type", def->full_name);
    } else if (def->cardinality == Cardinality::single && is_set(seen, *def)) {
      count_against(conflicts(), field, "{} is not repeated, but comes twice", def->full_name);
    } else if (def->oneof != nullptr && set_member(seen, *def->oneof) != nullptr) {
      count_against(conflicts(), field, "the oneof {} has two members", def->oneof->full_name);
    } else {
      set_bit(seen, def->index);
      fields_.insert(def);
      if (field.mismatch == Mismatch::closed_enum) {
        count_against(conflicts(), field, "{} has no such value", def->full_name);
      } else if (def->message == nullptr) {
        weigh_value(*def, field);
      } else if (cursor.value_fault(field)) {
        count_against(conflicts(), field, "{} nests past the depth limit", def->full_name);
      } else {
        credit(field.end - field.offset - field.content().bytes.size(), 0, Weight::specific);
        weigh_message(cursor.enter(field), field.content().value_offset);
      }
    }
  }

  void weigh_value(const FieldDef& def, const TypedField& field) {
    const bool cut = field.is_cut();
    Weight weight = Weight::specific;
    if (def.kind == FieldKind::bytes) {
      weight = Weight::opaque;
    } else if (def.kind == FieldKind::string) {
      if (!looks_like_text(field.bytes)) weight = Weight::unlikely;
      if (weight == Weight::unlikely && def.checks_utf8 && !cut && !is_utf8(field.bytes)) {
        return count_against(conflicts(), field, "{} is not UTF-8", def.full_name);
      }
    } else {
      bool valid = true;
      bool likely = true;
      const auto test = [&](std::uint64_t raw) {
        valid = valid && in_range(def, raw);
        likely = likely && is_likely(def, raw);
      };
      if (!field.packed) {
        test(field.value);
      } else if (for_each_packed(field.bytes, info(def.kind).wire_type, test) !=
                     field.bytes.size() &&
                 !cut) {
        valid = false;
      } else if (!cut && hides_a_message(field.bytes)) {
        return count_against(conflicts(), field, "{} seems to hold a message", def.full_name);
      } else {
        weight = Weight::loose;
      }
      if (!valid) return count_against(conflicts(), field, "{} has no such value", def.full_name);
      if (!likely) weight = Weight::unlikely;
    }
    const std::size_t head = field.value_offset - field.offset;
    const std::size_t body = field.end - field.value_offset;
    credit(is_usual_encoding(def, field) ? head : 0, body, weight);
  }

  /// Writers pack as declared, and leave out a zero that has no presence.
  static bool is_usual_encoding(const FieldDef& def, const TypedField& field) {
    if (def.cardinality == Cardinality::list) {
      return def.packed == field.packed;
    }
    return def.has_presence || def.parent->map_entry || field.value != 0 || !field.bytes.empty();
  }

  void credit(std::size_t specific_bytes, std::size_t other_bytes, Weight weight) {
    ++candidate_.fit.matching;
    points_ += specific_bytes * static_cast<std::uint64_t>(Weight::specific) +
               other_bytes * static_cast<std::uint64_t>(weight);
  }

  std::size_t& conflicts() { return candidate_.fit.conflicting; }

  template <class... Arguments>
  void count_against(std::size_t& count, const WireField& field, std::string_view format,
                     const Arguments&... arguments) {
    ++count;
    bytes_against_ += field.end - field.offset;
    if (candidate_.fit.objection) return;
    candidate_.fit.objection =
        Error(ErrorCode::type_mismatch, fmt::format(fmt::runtime(format), arguments...),
              {.record = record_, .offset = field.offset});
  }

  Candidate candidate_;
  std::size_t max_depth_;
  std::uint64_t size_ = 0;
  std::uint64_t points_ = 0;
  std::uint64_t bytes_against_ = 0;
  std::uint64_t unread_ = 0;  ///< Lost to damage that no type could mend.
  std::optional<std::uint64_t> record_;
  std::unordered_set<const MessageDef*> types_;
  std::unordered_set<const FieldDef*> fields_;
};

}  // namespace

Candidate fit_to_bytes(const MessageType& type, Messages messages,
                       const std::optional<Error>& damage, const Limits& limits) {
  FitScorer scorer(type, depth_limit(limits));
  for (std::size_t index = 0; index < messages.size(); ++index) {
    scorer.add(messages[index], record_number(messages, index));
  }
  return scorer.result(damage);
}

}  // namespace dynmsg::detail
