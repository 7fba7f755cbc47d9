#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/explain.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/inspect/inference.hpp"
#include "runtime/inspect/wire_match.hpp"
#include "runtime/message/any_type.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/text/literals.hpp"

namespace dynmsg {
namespace detail {
namespace {

/// What is known about the records of one message.
struct Scope {
  const MessageDef* type = nullptr;
  const Pattern* pattern = nullptr;     ///< Without a type.
  const FieldDef* item = nullptr;       ///< The extension, inside an item of a MessageSet.
  const MessageDef* payload = nullptr;  ///< Inside an `Any` whose value parses as this.
  const char* payload_bytes = nullptr;  ///< Where that value starts, or the item's message.
  std::size_t level = 0;                ///< As the limit counts: an item and its message are one.
};

/// How many elements each list of one message has had so far.
class ElementCounts {
 public:
  std::size_t& operator[](const FieldDef& field) {
    const auto found = std::find_if(counts_.rbegin(), counts_.rend(),
                                    [&](const auto& count) { return count.first == &field; });
    return found != counts_.rend() ? found->second : counts_.emplace_back(&field, 0).second;
  }

 private:
  std::vector<std::pair<const FieldDef*, std::size_t>> counts_;
};

bool has_groups_deeper_than(std::size_t levels, std::string_view bytes) {
  for (WireReader reader(bytes); !reader.done();) {
    const Result<WireField> record = reader.next(levels);
    if (!record) return record.error().code() == ErrorCode::limit_exceeded;
  }
  return false;
}

/// One record on its way to the visitor. If its content is a message, `inside` describes that.
struct Draft {
  Salvage salvage;
  Annotation annotation;
  Scope inside;
  std::optional<Pattern> own_pattern;
  const char* item_message = nullptr;  ///< Where it starts, if the record is a MessageSet item.
};

/// Recurses at most twice for each level, which the depth limit bounds.
class Explainer {
 public:
  Explainer(const AnnotationVisitor& visit, const ExplainOptions& options)
      : visit_(visit), options_(options), max_depth_(depth_limit(options.limits)) {}

  Result<void> run(std::string_view bytes, const MessageDef* type) {
    if (bytes.size() > size_limit(options_.limits)) return too_large(size_limit(options_.limits));
    const Pattern pattern = Pattern::of_message(type == nullptr ? bytes : "", max_depth_);
    walk(bytes, 0, type != nullptr ? scope_of(*type, bytes, 0) : Scope{nullptr, &pattern}, 0);
    return first_fault_ ? Result<void>(*first_fault_) : Result<void>();
  }

 private:
  void walk(std::string_view bytes, std::size_t base, const Scope& scope, std::size_t depth) {
    ElementCounts counts;
    const std::size_t path_size = path_.size();
    for (SalvagingReader reader(bytes, base); !reader.done() && !stopped_;) {
      Draft draft{reader.next(), {}, {}, {}};
      annotate(draft, scope, counts, depth);
      const WireField& record = draft.salvage.record;
      if (draft.annotation.content == Content::message) {
        walk(record.bytes, record.value_offset, draft.inside, depth + 1);
        if (record.wire_type == WireType::group && !draft.salvage.fault) end_group(record, depth);
      }
      path_.resize(path_size);
    }
  }

  [[gnu::noinline]] void annotate(Draft& draft, const Scope& scope, ElementCounts& counts,
                                  std::size_t depth) {
    const WireField& record = draft.salvage.record;
    Annotation& annotation = draft.annotation;
    annotation = {record.offset,       record.end - record.offset,
                  record.value_offset, depth,
                  record.number,       record.wire_type};
    value_.truncate(0);
    note_.clear();
    // A damaged group leaves the fault to the part of it that has it.
    if (const auto& fault = draft.salvage.fault;
        fault && (!draft.salvage.readable || record.wire_type != WireType::group ||
                  fault->place().offset == record.offset)) {
      annotation.fault = fault;
    }

    const FieldDef* field = field_of(draft, scope);
    if (field != nullptr) {
      annotation.field = Access::make<Field>(field);
      if (scope.item == nullptr && !scope.type->map_entry) add_steps(*field, record, counts);
    } else if (record.number != 0) {
      path_ += fmt::format("{}{}", path_.empty() ? "" : ".", record.number);
    }

    if (!draft.salvage.readable) {
      annotation.content = Content::damage;
    } else if (field != nullptr) {
      describe_known(draft, *field, scope, counts);
    } else {
      describe_unknown(draft, scope);
    }
    if (annotation.content == Content::message && draft.inside.level > max_depth_) {
      annotation.content = Content::damage;
      annotation.fault = too_deep(max_depth_).with_place({.offset = record.offset});
    }
    emit(annotation);
  }

  /// Null, and a note on why, for what the parser would keep as unknown.
  const FieldDef* field_of(Draft& draft, const Scope& scope) {
    const Salvage& salvage = draft.salvage;
    const WireField& record = salvage.record;
    if (scope.item != nullptr) {
      if (record.number == 2 && record.wire_type == WireType::varint) {
        note_ = "the number of the extension";
      } else if (record.number == 3 && record.wire_type == WireType::length_delimited) {
        if (record.bytes.data() == scope.payload_bytes) return scope.item;
        note_ = "ignored: only the first message of an item counts";
      }
      return nullptr;
    }
    if (scope.type == nullptr || record.number == 0) return nullptr;
    if (const std::optional<KnownItem> item = message_set_item(*scope.type, salvage)) {
      draft.item_message = item->payload.bytes.data();
      return item->extension;
    }
    const FieldDef* field = scope.type->find(record.number);
    if (field == nullptr) {
      note_ = "unknown field";
    } else if (!takes_wire_type(*field, record.wire_type)) {
      note_ = fmt::format("unknown field: {} has this number, but another wire type", field->name);
    } else if (field->closed_enum && record.wire_type == WireType::varint &&
               !field->enumeration->declares(static_cast<std::int32_t>(record.value)) &&
               salvage.readable) {
      note_ = fmt::format("unknown field: the closed enum of {} lacks this value", field->name);
    } else {
      if (scope.type->map_entry && record.number == 1) note_ = "the key";
      return field;
    }
    return nullptr;
  }

  void add_steps(const FieldDef& field, const WireField& record, ElementCounts& counts) {
    add_field_step(path_, field);
    if (field.cardinality == Cardinality::map) {
      add_entry_step(path_, field, record.bytes);
    } else if (field.cardinality == Cardinality::list && !is_packed_run(field, record.wire_type)) {
      add_index_step(path_, counts[field]++);
    }
  }

  void describe_known(Draft& draft, const FieldDef& field, const Scope& scope,
                      ElementCounts& counts) {
    const WireField& record = draft.salvage.record;
    Annotation& annotation = draft.annotation;
    const KindInfo& kind = info(field.kind);
    const MessageDef* message =
        scope.payload != nullptr && record.bytes.data() == scope.payload_bytes ? scope.payload
                                                                               : field.message;
    annotation.type = field.enumeration != nullptr ? field.enumeration->full_name : kind.name;
    if (message != nullptr) {
      annotation.content = Content::message;
      annotation.type = message->map_entry ? std::string_view("map entry") : message->full_name;
      const std::size_t level = scope.item != nullptr ? scope.level : scope.level + 1;
      draft.inside =
          draft.item_message != nullptr
              ? Scope{.item = &field, .payload_bytes = draft.item_message, .level = level}
              : scope_of(*message, record.bytes, level);
    } else if (kind.is_text()) {
      write_text(annotation, record.bytes, field.kind == FieldKind::string);
      if (field.checks_utf8 && !annotation.fault && !is_utf8(record.bytes)) {
        annotation.fault =
            Error(ErrorCode::invalid_utf8, "the string is not UTF-8", {.offset = record.offset});
      }
    } else if (is_packed_run(field, record.wire_type)) {
      counts[field] += write_packed(annotation, record.bytes, field.kind, field.enumeration);
    } else {
      write_number(field.kind, field.enumeration, record.value);
    }
  }

  Scope scope_of(const MessageDef& type, std::string_view bytes, std::size_t level) const {
    const Scope plain{.type = &type, .level = level};
    if (type.well_known != WellKnown::any || level >= max_depth_) return plain;
    const auto url = last_record(bytes, 1, WireType::length_delimited);
    const auto value = last_record(bytes, 2, WireType::length_delimited);
    const MessageDef* payload = url && value ? resolve_type_url(*type.schema, url->bytes) : nullptr;
    // The parser does not look into a payload, so damage there is no fault of these bytes.
    const ParseOptions options{true, true, {.max_depth = max_depth_ - level - 1}};
    if (payload == nullptr || !Access::make<MessageType>(payload).parse(value->bytes, options)) {
      return plain;
    }
    return {
        .type = &type, .payload = payload, .payload_bytes = value->bytes.data(), .level = level};
  }

  void describe_unknown(Draft& draft, const Scope& scope) {
    const WireField& record = draft.salvage.record;
    Annotation& annotation = draft.annotation;
    if (record.wire_type != WireType::group && record.wire_type != WireType::length_delimited) {
      describe_unknown_number(annotation, record);
      return;
    }
    const bool is_group = record.wire_type == WireType::group;
    const bool cut = draft.salvage.fault.has_value();
    std::size_t levels = max_depth_ - scope.level;
    const Pattern* pattern = scope.pattern != nullptr ? scope.pattern->part(record) : nullptr;
    // A guess must not make a fault out of bytes that the parser does not look into.
    if (!is_group && levels > 0 && has_groups_deeper_than(levels - 1, record.bytes)) {
      levels = 0;
      pattern = nullptr;
    }
    if (pattern == nullptr || (!is_group && !looks_like(pattern->kind(), record.bytes, cut))) {
      pattern = &draft.own_pattern.emplace(
          is_group ? Pattern::of_message(record.bytes, std::max<std::size_t>(levels, 1) - 1)
                   : Pattern::of_value(record.bytes, levels, cut));
    }
    annotation.guessed = !is_group;
    const InferredKind inferred = pattern->kind();
    if (inferred == InferredKind::message) {
      annotation.content = Content::message;
      annotation.type = is_group ? "group" : "message";
      draft.inside = {.pattern = pattern, .level = scope.level + 1};
    } else if (inferred == InferredKind::text || inferred == InferredKind::bytes) {
      const bool is_text = looks_like_text(record.bytes);
      annotation.type = is_text ? "string" : "bytes";
      write_text(annotation, record.bytes, is_text);
    } else {
      const FieldKind kind = inferred == InferredKind::floats    ? FieldKind::float32
                             : inferred == InferredKind::doubles ? FieldKind::float64
                                                                 : FieldKind::int64;
      annotation.type = inferred == InferredKind::varints ? "varint" : info(kind).name;
      write_packed(annotation, record.bytes, kind, nullptr);
    }
  }

  void describe_unknown_number(Annotation& annotation, const WireField& record) {
    FieldKind kind = FieldKind::int64;
    if (record.wire_type == WireType::varint) {
      annotation.guessed = record.value >> 63 != 0;
      annotation.type = annotation.guessed ? "int64" : "varint";
    } else {
      const bool narrow = record.wire_type == WireType::fixed32;
      annotation.guessed = record.value != 0;
      kind = record.value != 0 && looks_like_float(record.value, record.wire_type)
                 ? (narrow ? FieldKind::float32 : FieldKind::float64)
                 : (narrow ? FieldKind::fixed32 : FieldKind::fixed64);
      annotation.type = info(kind).name;
    }
    write_number(kind, nullptr, record.value);
  }

  void write_number(FieldKind kind, const EnumDef* enumeration, std::uint64_t raw) {
    write_scalar(value_, info(kind).value_kind, enumeration, number_cell(decode_number(kind, raw)));
  }

  void write_text(Annotation& annotation, std::string_view bytes, bool is_string) {
    annotation.content = is_string ? Content::text : Content::bytes;
    std::size_t shown = std::min(bytes.size(), options_.max_value_length);
    // Back to the start of a character.
    for (int step = 0; is_string && step < 3 && shown > 0 && shown < bytes.size(); ++step) {
      if ((bytes[shown] & 0xc0) == 0x80) --shown;
    }
    (is_string ? write_string : write_bytes)(value_, bytes.substr(0, shown));
    if (shown < bytes.size()) value_.append("...");
  }

  /// Returns how many numbers there are.
  std::size_t write_packed(Annotation& annotation, std::string_view run, FieldKind kind,
                           const EnumDef* enumeration) {
    annotation.content = Content::packed;
    type_ = fmt::format("packed {}", annotation.type);
    annotation.type = type_;
    std::size_t count = 0;
    value_.append('[');
    const bool whole = for_each_packed(run, info(kind).wire_type, [&](std::uint64_t raw) {
      if (count != 0 && count <= options_.max_value_length) value_.append(", ");
      if (count < options_.max_value_length) write_number(kind, enumeration, raw);
      if (count++ == options_.max_value_length) value_.append("...");
    });
    value_.append(']');
    if (!whole && !annotation.fault) {
      annotation.fault = Error(ErrorCode::malformed,
                               fmt::format("the packed list is damaged after {} numbers", count),
                               {.offset = annotation.offset});
    }
    return count;
  }

  [[gnu::noinline]] void end_group(const WireField& group, std::size_t depth) {
    const std::size_t offset = group.value_offset + group.bytes.size();
    Annotation end{offset,       group.end - offset, group.end,         depth + 1,
                   group.number, WireType::group,    Content::group_end};
    end.type = "end of group";
    value_.truncate(0);
    note_.clear();
    if (!stopped_) emit(end);
  }

  void emit(Annotation& annotation) {
    if (annotation.fault) {
      annotation.fault =
          annotation.fault->with_place({.offset = annotation.fault->place().offset, .path = path_});
      if (!first_fault_) first_fault_ = annotation.fault;
    }
    annotation.path = path_;
    annotation.value = value_.view();
    annotation.note = note_;
    stopped_ = !visit_(annotation);
  }

  const AnnotationVisitor& visit_;
  const ExplainOptions& options_;
  std::size_t max_depth_;
  bool stopped_ = false;
  std::optional<Error> first_fault_;
  // The texts of the current annotation.
  std::string path_;
  std::string type_;
  std::string note_;
  OutputBuffer value_{SIZE_MAX};
};

}  // namespace
}  // namespace detail

Result<void> explain(std::string_view bytes, const MessageType& type,
                     const AnnotationVisitor& visit, const ExplainOptions& options) {
  return detail::Explainer(visit, options).run(bytes, &detail::Access::def(type));
}

Result<void> explain(std::string_view bytes, const AnnotationVisitor& visit,
                     const ExplainOptions& options) {
  return detail::Explainer(visit, options).run(bytes, nullptr);
}

}  // namespace dynmsg
