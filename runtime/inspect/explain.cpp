#include <algorithm>
#include <optional>
#include <string>

#include <fmt/format.h>

#include <dynmsg/explain.hpp>

#include "runtime/base/access.hpp"
#include "runtime/inspect/inference.hpp"
#include "runtime/message/any_type.hpp"
#include "runtime/text/literals.hpp"
#include "runtime/wire/typed_cursor.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg {
namespace detail {
namespace {

/// One message that is being explained.
struct Scope {
  TypedCursor cursor{nullptr, {}};
  PathState* state = nullptr;
  const Pattern* pattern = nullptr;  ///< Without a type.
  /// One of its fields may hold a message that the type does not tell of: the value of an `Any`, or
  /// the message of a MessageSet item, whose extension `item` is.
  const MessageDef* payload = nullptr;
  const char* payload_bytes = nullptr;
  const FieldDef* item = nullptr;
};

/// One field on its way to the visitor. If its content is a message, `inside` describes that.
struct Draft {
  TypedField field;
  Annotation annotation{};
  Scope inside{};
  std::optional<Pattern> own_pattern{};
  PathState own_state{};
};

/// Recurses at most twice for each level, which the depth limit bounds.
class Explainer {
 public:
  Explainer(const AnnotationVisitor& visit, const ExplainOptions& options)
      : visit_(visit), options_(options) {}

  Result<void> run(std::string_view bytes, const MessageDef* type) {
    if (bytes.size() > size_limit(options_.limits)) return too_large(size_limit(options_.limits));
    typed_ = type != nullptr;
    const Nesting top{.max_depth = depth_limit(options_.limits)};
    const Pattern pattern = Pattern::of_message(typed_ ? "" : bytes, top.max_depth);
    PathState state;
    Scope scope{{type, bytes, 0, top}, &state, typed_ ? nullptr : &pattern};
    find_any_payload(scope, bytes);
    walk(scope, 0);
    return first_fault_ ? Result<void>(*first_fault_) : Result<void>();
  }

 private:
  void walk(Scope& scope, std::size_t depth) {
    const std::size_t path_size = path_.size();
    const std::size_t known_path_size = known_path_size_;
    while (!scope.cursor.done() && !stopped_) {
      Draft draft{scope.cursor.next()};
      annotate(draft, scope, depth);
      const TypedField& field = draft.field;
      if (draft.annotation.content == Content::message) {
        walk(draft.inside, depth + 1);
        if (field.wire_type == WireType::group && !field.damage) end_group(field, depth);
      }
      path_.resize(path_size);
      known_path_size_ = known_path_size;
    }
  }

  [[gnu::noinline]] void annotate(Draft& draft, const Scope& scope, std::size_t depth) {
    TypedField& field = draft.field;
    Annotation& annotation = draft.annotation;
    annotation = {field.offset, field.end - field.offset, field.value_offset, depth,
                  field.number, field.wire_type};
    value_.truncate(0);
    // A damaged group leaves the fault to the part of it that has it.
    if (field.damage && (!field.readable || field.wire_type != WireType::group ||
                         field.damage->place().offset == field.offset)) {
      annotation.fault = field.damage;
    }

    const bool is_payload = scope.payload != nullptr && field.bytes.data() == scope.payload_bytes;
    if (is_payload && scope.item != nullptr) {
      field.def = scope.item;
      draft.inside.state = scope.state;
    } else if (field.def != nullptr) {
      draft.inside.state = scope.state->add(field, path_);
      if (is_payload) draft.inside.state = &draft.own_state;
    } else if (field.number != 0) {
      path_ += fmt::format("{}{}", path_.empty() ? "" : ".", field.number);
    }
    if (field.def != nullptr) annotation.field = Access::make<Field>(field.def);
    if (field.def != nullptr || !typed_) known_path_size_ = path_.size();
    note_ = note_on(field, scope);

    if (!field.readable) {
      annotation.content = Content::damage;
    } else if (field.def == nullptr) {
      describe_unknown(draft, scope);
    } else if (const MessageDef* type = is_payload ? scope.payload : field.def->message) {
      describe_message(draft, *type, scope);
    } else {
      describe_scalars(annotation, field);
      if (!field.damage) {
        annotation.fault = scope.cursor.value_fault(field, scope.state->list_size(field));
      }
    }
    if (const Nesting& inside = draft.inside.cursor.nesting(); inside.depth > inside.max_depth) {
      annotation.content = Content::damage;
      if (!field.damage || field.wire_type == WireType::group) {
        annotation.fault = too_deep(inside.max_depth).with_place({.offset = field.offset});
      }
    }
    emit(annotation);
  }

  static std::string note_on(const TypedField& field, const Scope& scope) {
    if (scope.item != nullptr && field.def == nullptr) {
      if (field.number == 2 && field.wire_type == WireType::varint) {
        return "the number of the extension";
      }
      if (field.number == 3 && field.wire_type == WireType::length_delimited) {
        return "ignored: only the first message of an item counts";
      }
    }
    const std::string_view name = field.declared != nullptr ? field.declared->name : "";
    switch (field.mismatch) {
      case Mismatch::number: return "unknown field";
      case Mismatch::wire_type:
        return fmt::format("unknown field: {} has this number, but another wire type", name);
      case Mismatch::closed_enum:
        return fmt::format("unknown field: the closed enum of {} lacks this value", name);
      case Mismatch::none: break;
    }
    if (field.missed != 0) {
      return fmt::format("unknown fields: the closed enum lacks {} of these values", field.missed);
    }
    return field.def != nullptr && field.def->parent->map_entry && field.number == 1 ? "the key"
                                                                                     : "";
  }

  static void describe_message(Draft& draft, const MessageDef& type, const Scope& scope) {
    const TypedField& field = draft.field;
    draft.annotation.content = Content::message;
    draft.annotation.type = type.map_entry ? std::string_view("map entry") : type.full_name;
    Nesting nesting = scope.cursor.nesting().inside(field);
    if (scope.item != nullptr) --nesting.depth;  // An item and its message are one level.
    Scope& inside = draft.inside;
    inside.cursor = {field.item_message ? nullptr : &type, field.bytes, field.value_offset,
                     nesting};
    if (!field.item_message) return find_any_payload(inside, field.bytes);
    inside.payload = &type;
    inside.payload_bytes = field.item_message->bytes.data();
    inside.item = field.def;
  }

  static void find_any_payload(Scope& scope, std::string_view bytes) {
    const MessageDef* type = scope.cursor.type();
    const auto [depth, max_depth, may_be_cut] = scope.cursor.nesting();
    if (type == nullptr || type->well_known != WellKnown::any || depth >= max_depth) return;
    const auto url = last_field(bytes, 1, WireType::length_delimited);
    const auto value = last_field(bytes, 2, WireType::length_delimited);
    const MessageDef* payload =
        url && value ? resolve_type_url(*type->schema, url->bytes) : nullptr;
    // The parser does not look into a payload, so damage there is no fault of these bytes.
    const ParseOptions options{true, true, {.max_depth = max_depth - depth - 1}};
    if (payload != nullptr && Access::make<MessageType>(payload).parse(value->bytes, options)) {
      scope.payload = payload;
      scope.payload_bytes = value->bytes.data();
    }
  }

  void describe_scalars(Annotation& annotation, const TypedField& field) {
    const FieldDef& def = *field.def;
    annotation.type = def.enumeration != nullptr ? def.enumeration->full_name : info(def.kind).name;
    if (info(def.kind).is_text()) {
      write_text(annotation, field.bytes, def.kind == FieldKind::string);
    } else if (field.packed) {
      write_packed(annotation, field.bytes, def.kind, def.enumeration);
    } else {
      write_number(def.kind, def.enumeration, field.value);
    }
  }

  void describe_unknown(Draft& draft, const Scope& scope) {
    const TypedField& field = draft.field;
    Annotation& annotation = draft.annotation;
    if (field.wire_type != WireType::group && field.wire_type != WireType::length_delimited) {
      describe_unknown_number(annotation, field);
      return;
    }
    const bool is_group = field.wire_type == WireType::group;
    const bool cut = field.damage.has_value();
    const Nesting& nesting = scope.cursor.nesting();
    std::size_t levels = nesting.max_depth - nesting.depth;
    const Pattern* pattern = scope.pattern != nullptr ? scope.pattern->part(field) : nullptr;
    // A guess must not make a fault out of bytes that the parser does not look into.
    if (!is_group && levels > 0 && group_deeper_than(levels - 1, field.bytes)) {
      levels = 0;
      pattern = nullptr;
    }
    if (pattern == nullptr || (!is_group && !looks_like(pattern->kind(), field.bytes, cut))) {
      pattern = &draft.own_pattern.emplace(
          is_group ? Pattern::of_message(field.bytes, std::max<std::size_t>(levels, 1) - 1)
                   : Pattern::of_value(field.bytes, levels, cut));
    }
    annotation.guessed = !is_group;
    const InferredKind inferred = pattern->kind();
    if (inferred == InferredKind::message) {
      annotation.content = Content::message;
      annotation.type = is_group ? "group" : "message";
      draft.inside = {
          {nullptr, field.bytes, field.value_offset, nesting.inside(field)}, nullptr, pattern};
    } else if (inferred == InferredKind::text || inferred == InferredKind::bytes) {
      const bool is_text = looks_like_text(field.bytes);
      annotation.type = is_text ? "string" : "bytes";
      write_text(annotation, field.bytes, is_text);
    } else {
      const FieldKind kind = inferred == InferredKind::floats    ? FieldKind::float32
                             : inferred == InferredKind::doubles ? FieldKind::float64
                                                                 : FieldKind::int64;
      annotation.type = inferred == InferredKind::varints ? "varint" : info(kind).name;
      write_packed(annotation, field.bytes, kind, nullptr);
    }
  }

  void describe_unknown_number(Annotation& annotation, const WireField& field) {
    FieldKind kind = FieldKind::int64;
    if (field.wire_type == WireType::varint) {
      annotation.guessed = field.value >> 63 != 0;
      annotation.type = annotation.guessed ? "int64" : "varint";
    } else {
      const bool narrow = field.wire_type == WireType::fixed32;
      annotation.guessed = field.value != 0;
      kind = field.value != 0 && looks_like_float(field.value, field.wire_type)
                 ? (narrow ? FieldKind::float32 : FieldKind::float64)
                 : (narrow ? FieldKind::fixed32 : FieldKind::fixed64);
      annotation.type = info(kind).name;
    }
    write_number(kind, nullptr, field.value);
  }

  void write_number(FieldKind kind, const EnumDef* enumeration, std::uint64_t raw) {
    const KindInfo& about = info(kind);
    write_scalar(value_, about.value_kind, enumeration, number_cell(decode(about.encoding, raw)));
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

  void write_packed(Annotation& annotation, std::string_view run, FieldKind kind,
                    const EnumDef* enumeration) {
    annotation.content = Content::packed;
    type_ = fmt::format("packed {}", annotation.type);
    annotation.type = type_;
    std::size_t count = 0;
    value_.append('[');
    for_each_packed(run, info(kind).wire_type, [&](std::uint64_t raw) {
      if (count != 0 && count <= options_.max_value_length) value_.append(", ");
      if (count < options_.max_value_length) write_number(kind, enumeration, raw);
      if (count++ == options_.max_value_length) value_.append("...");
    });
    value_.append(']');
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
          at_path(*annotation.fault, std::string_view(path_).substr(0, known_path_size_));
      if (!first_fault_) first_fault_ = annotation.fault;
    }
    annotation.path = path_;
    annotation.value = value_.view();
    annotation.note = note_;
    stopped_ = !visit_(annotation);
  }

  const AnnotationVisitor& visit_;
  const ExplainOptions& options_;
  bool typed_ = false;
  bool stopped_ = false;
  std::optional<Error> first_fault_;
  // The texts of the current annotation.
  std::string path_;
  std::size_t known_path_size_ = 0;  // With a type, a fault is placed as the parser places it.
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
