#include "runtime/inspect/type_fit.hpp"

#include <bitset>
#include <unordered_set>
#include <vector>

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/inspect/inference.hpp"
#include "runtime/inspect/wire_match.hpp"
#include "runtime/message/required.hpp"

namespace dynmsg::detail {
namespace {

/// What a byte earns for the type that accounts for it: the less likely by chance, the more.
enum class Worth : std::uint8_t {
  unlikely = 2,  ///< Valid, but not what such a field tends to hold.
  opaque = 4,    ///< The field would take anything.
  loose = 5,     ///< The field would take most things.
  telling = 8,
};

bool in_range(const FieldDef& field, std::uint64_t raw) {
  const KindInfo& kind = info(field.kind);
  if (kind.wire_type != WireType::varint || kind.width == 8) return true;
  if (field.kind == FieldKind::boolean) return raw <= 1;
  if (kind.encoding != Encoding::int32) return raw <= UINT32_MAX;
  return decode_number(field.kind, raw) == raw &&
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

/// Holds bytes against one type. It recurses once for each level, which the depth limit bounds.
class Judge {
 public:
  Judge(const MessageType& type, std::size_t max_depth)
      : candidate_{{type}}, max_depth_(max_depth) {}

  void add(std::string_view bytes, std::optional<std::uint64_t> record) {
    record_ = record;
    size_ += bytes.size();
    weigh_message(Access::def(candidate_.fit.type), bytes, 0, 0, true);
  }

  Candidate verdict(const std::optional<Error>& damage) {
    TypeFit& fit = candidate_.fit;
    const std::size_t against = fit.unknown + fit.conflicting;
    const bool mostly = 2 * against <= fit.matching && 3 * bytes_against_ <= size_;
    // A few records that match before the input turns unreadable may do so by chance.
    const bool enough_read = 3 * unread_ <= size_ || fit.matching >= 32;
    if (!fit.objection) fit.objection = damage;
    // Faults are forgiven only where the rest is better evidence than plain bytes would be.
    const bool enough_evidence =
        !fit.objection || points_ >= (size_ - unread_) * static_cast<std::uint64_t>(Worth::opaque);
    fit.fit = !mostly || !enough_read || !enough_evidence ? Fit::none
              : fit.objection                             ? Fit::partial
                                                          : Fit::full;
    const auto most = static_cast<double>(size_) * static_cast<double>(Worth::telling);
    fit.score = size_ == 0 ? 0 : static_cast<double>(points_) / most;
    for (const MessageDef* type : types_) candidate_.unused_fields += type->fields.size();
    candidate_.unused_fields -= fields_.size();
    return candidate_;
  }

 private:
  /// `may_be_cut` holds at the top, and down the last records of an input that is cut short.
  void weigh_message(const MessageDef& type, std::string_view bytes, std::size_t base,
                     std::size_t depth, bool may_be_cut) {
    types_.insert(&type);
    std::vector<std::uint64_t> presence_words(type.table->word_count);
    auto* const seen = reinterpret_cast<Message*>(presence_words.data());
    bool whole = depth == 0 || !may_be_cut;
    for (SalvagingReader reader(bytes, base); !reader.done();) {
      const Salvage salvage = reader.next();
      const auto& [record, fault, readable] = salvage;
      whole = whole && !fault;
      const bool cut = fault && may_be_cut && fault->code() == ErrorCode::truncated;
      if (fault && depth == 0 && !(cut && readable)) {
        unread_ += record.end - record.offset;
      } else if (fault && !cut) {
        object(conflicts(), record, "the bytes do not parse as a {}", type.full_name);
      } else if (readable) {
        weigh_record(type, salvage, seen, depth, cut);
      }
    }
    if (whole && lacks_required(*type.table, seen)) {
      WireField start;
      start.offset = start.end = base;
      object(conflicts(), start, "a required field of {} is missing", type.full_name);
    }
  }

  void weigh_record(const MessageDef& type, const Salvage& salvage, Message* seen,
                    std::size_t depth, bool cut) {
    const WireField& record = salvage.record;
    const std::optional<KnownItem> item = message_set_item(type, salvage);
    const FieldDef* const field = item ? item->extension : type.find(record.number);
    if (field == nullptr) {
      object(candidate_.fit.unknown, record, "{} has no field {}", type.full_name, record.number);
    } else if (!item && !takes_wire_type(*field, record.wire_type)) {
      object(candidate_.fit.unknown, record, "{} has another wire type", field->full_name);
    } else if (field->cardinality == Cardinality::single && is_set(seen, *field)) {
      object(conflicts(), record, "{} is not repeated, but comes twice", field->full_name);
    } else if (field->oneof != nullptr && set_member(seen, *field->oneof) != nullptr) {
      object(conflicts(), record, "the oneof {} has two members", field->oneof->full_name);
    } else {
      set_bit(seen, field->index);
      fields_.insert(field);
      if (field->message == nullptr) {
        weigh_value(*field, record, cut);
      } else if (depth == max_depth_) {
        object(conflicts(), record, "{} nests past the depth limit", field->full_name);
      } else {
        const WireField& holder = item ? item->payload : record;
        credit(record.end - record.offset - holder.bytes.size(), 0, Worth::telling);
        weigh_message(*field->message, holder.bytes, holder.value_offset, depth + 1, cut);
      }
    }
  }

  void weigh_value(const FieldDef& field, const WireField& record, bool cut) {
    Worth worth = Worth::telling;
    if (field.kind == FieldKind::bytes) {
      worth = Worth::opaque;
    } else if (field.kind == FieldKind::string) {
      if (!looks_like_text(record.bytes)) worth = Worth::unlikely;
      if (worth == Worth::unlikely && field.checks_utf8 && !cut && !is_utf8(record.bytes)) {
        return object(conflicts(), record, "{} is not UTF-8", field.full_name);
      }
    } else {
      bool valid = true;
      bool likely = true;
      const auto test = [&](std::uint64_t raw) {
        valid = valid && in_range(field, raw);
        likely = likely && is_likely(field, raw);
      };
      if (!is_packed_run(field, record.wire_type)) {
        test(record.value);
      } else if (!for_each_packed(record.bytes, info(field.kind).wire_type, test) && !cut) {
        valid = false;
      } else if (!cut && hides_a_message(record.bytes)) {
        return object(conflicts(), record, "{} seems to hold a message", field.full_name);
      } else {
        worth = Worth::loose;
      }
      if (!valid) return object(conflicts(), record, "{} has no such value", field.full_name);
      if (!likely) worth = Worth::unlikely;
    }
    const std::size_t head = record.value_offset - record.offset;
    const std::size_t body = record.end - record.value_offset;
    credit(is_written_so(field, record) ? head : 0, body, worth);
  }

  /// Writers pack as declared, and leave out a zero that has no presence.
  static bool is_written_so(const FieldDef& field, const WireField& record) {
    if (field.cardinality == Cardinality::list) {
      return field.packed == is_packed_run(field, record.wire_type);
    }
    return field.has_presence || field.parent->map_entry || record.value != 0 ||
           !record.bytes.empty();
  }

  void credit(std::size_t telling_bytes, std::size_t other_bytes, Worth worth) {
    ++candidate_.fit.matching;
    points_ += telling_bytes * static_cast<std::uint64_t>(Worth::telling) +
               other_bytes * static_cast<std::uint64_t>(worth);
  }

  std::size_t& conflicts() { return candidate_.fit.conflicting; }

  template <class... Arguments>
  void object(std::size_t& count, const WireField& record, std::string_view format,
              const Arguments&... arguments) {
    ++count;
    bytes_against_ += record.end - record.offset;
    if (candidate_.fit.objection) return;
    candidate_.fit.objection =
        Error(ErrorCode::type_mismatch, fmt::format(fmt::runtime(format), arguments...),
              {.record = record_, .offset = record.offset});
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
  Judge judge(type, depth_limit(limits));
  for (std::size_t index = 0; index < messages.size(); ++index) {
    judge.add(messages[index], record_number(messages, index));
  }
  return judge.verdict(damage);
}

}  // namespace dynmsg::detail
