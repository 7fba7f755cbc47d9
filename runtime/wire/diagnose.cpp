#include "runtime/wire/diagnose.hpp"

#include <optional>
#include <unordered_map>

#include <fmt/format.h>

#include "runtime/base/utf8.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/wire/message_set.hpp"
#include "runtime/wire/reader.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg::detail {

bool is_packed_run(const FieldDef& field, WireType type) noexcept {
  return field.cardinality == Cardinality::list && info(field.kind).is_number() &&
         type == WireType::length_delimited;
}

namespace {

/// Null if the parser would keep the record as unknown.
const FieldDef* field_of(const MessageDef& type, const WireField& record) {
  const FieldDef* field = type.find(record.number);
  if (field == nullptr) return nullptr;
  const WireType expected = field->delimited ? WireType::group : info(field->kind).wire_type;
  return record.wire_type == expected || is_packed_run(*field, record.wire_type) ? field : nullptr;
}

std::string_view noun_for(const FieldDef& field) {
  if (field.cardinality == Cardinality::map) return "map entry";
  if (info(field.kind).is_number()) return "packed list";
  return field.kind == FieldKind::bytes ? "value" : info(field.kind).name;
}

/// Each step leaves `path_` at the fault if it fails, and as it was if not.
class Diagnosis {
 public:
  Diagnosis(std::string_view input, std::size_t max_depth) : input_(input), max_depth_(max_depth) {}

  Error of(const MessageDef& type) {
    WireReader reader(input_);
    const Result<void> result = records(type, reader, 0, nullptr, false);
    if (result)
      return {ErrorCode::malformed, fmt::format("the bytes are not a valid {}", type.full_name)};
    const Error& error = result.error();
    const bool cut = error.code() == ErrorCode::truncated;
    const Place place{.offset = error.place().offset, .path = path_};
    if (error.code() == ErrorCode::limit_exceeded) return too_deep(max_depth_).with_place(place);
    return {error.code(), error.message(), place,
            cut ? "the input may be cut short" : error.hint()};
  }

 private:
  /// `group` is the start tag if the records are a group's. In a map entry, steps are left out.
  Result<void> records(const MessageDef& type, WireReader& reader, std::size_t depth,
                       const WireField* group, bool in_entry) {
    std::unordered_map<const FieldDef*, std::size_t> counts;
    while (!reader.done()) {
      const WireReader before = reader;
      Result<WireField> record = reader.tag();
      if (!record) return record.error();
      if (record->ends_group) {
        if (group != nullptr && group->number == record->number) return {};
        return stray_group_end(*record);
      }
      const std::size_t path_size = path_.size();
      const FieldDef* field = field_of(type, *record);
      if (field == nullptr) {
        reader = before;
      } else if (!in_entry) {
        add_field_step(path_, *field);
      }
      Result<void> result = field != nullptr ? known(*field, *record, reader, depth, counts[field])
                                             : unknown(type, reader, depth);
      if (!result) return result;
      path_.resize(path_size);
    }
    if (group != nullptr) return unended_group(group->number, group->offset);
    return {};
  }

  Result<void> unknown(const MessageDef& type, WireReader& reader, std::size_t depth) {
    const Result<WireField> record = reader.next(max_depth_ - depth);
    if (!record) return record.error();
    const auto item =
        type.message_set ? read_set_item(*record, record->value_offset) : std::nullopt;
    const FieldDef* field = item ? type.find(static_cast<std::int32_t>(item->type_id)) : nullptr;
    if (field == nullptr) return {};
    add_field_step(path_, *field);
    return inside_whole(submessage(*field, item->payload, depth));
  }

  Result<void> known(const FieldDef& field, WireField& record, WireReader& reader,
                     std::size_t depth, std::size_t& count) {
    const bool packed = is_packed_run(field, record.wire_type);
    if (field.cardinality == Cardinality::list && !packed) add_index_step(path_, count++);
    if (field.delimited) {
      if (depth == max_depth_) return too_deep(depth).with_place({.offset = record.offset});
      return records(*field.message, reader, depth + 1, &record, false);
    }
    const std::size_t after_tag = reader.offset();
    if (Result<void> read = reader.value(record, noun_for(field)); !read) {
      const bool has_length = record.value_offset != after_tag;
      if (field.message != nullptr && has_length && reader.end() == input_.size()) {
        if (Result<void> inner = cut_submessage(field, record, depth); !inner) return inner;
      }
      return read;
    }
    if (field.message != nullptr) return inside_whole(submessage(field, record, depth));
    if (packed) return inside_whole(packed_run(field, record, count));
    if (field.checks_utf8 && !is_utf8(record.bytes)) return invalid_utf8(record);
    return {};
  }

  Result<void> submessage(const FieldDef& field, const WireField& record, std::size_t depth) {
    const bool is_entry = field.cardinality == Cardinality::map;
    if (is_entry) add_key(field, record.bytes);
    if (depth == max_depth_) return too_deep(depth).with_place({.offset = record.offset});
    WireReader reader(record.bytes, record.value_offset);
    return records(*field.message, reader, depth + 1, nullptr, is_entry);
  }

  /// When the input ends inside a submessage, the innermost field that is cut says the most.
  Result<void> cut_submessage(const FieldDef& field, WireField record, std::size_t depth) {
    const std::string path = path_;
    record.bytes = input_.substr(record.value_offset);
    Result<void> inner = submessage(field, record, depth);
    if (!inner && inner.error().code() == ErrorCode::truncated) return inner;
    path_ = path;
    return {};
  }

  /// What runs past the end of a record that is all there is damaged, not cut.
  static Result<void> inside_whole(Result<void> result) {
    if (result || result.error().code() != ErrorCode::truncated) return result;
    return Error(ErrorCode::malformed, result.error().message(), result.error().place());
  }

  void add_key(const FieldDef& map, std::string_view entry) {
    const KindInfo& kind = info(map.map_key().kind);
    std::optional<Cell> key;
    for (WireReader reader(entry); !reader.done();) {
      const Result<WireField> record = reader.next();
      if (!record) break;
      if (record->number != 1 || record->wire_type != kind.wire_type) continue;
      key = kind.is_text() ? text_cell(record->bytes)
                           : number_cell(decode(kind.encoding, record->value));
    }
    if (key) add_key_step(path_, map, *key);
  }

  Result<void> packed_run(const FieldDef& field, const WireField& record, std::size_t& count) {
    const KindInfo& kind = info(field.kind);
    if (kind.wire_type != WireType::varint) {
      count += record.bytes.size() / kind.width;
      if (record.bytes.size() % kind.width == 0) return {};
      return Error(ErrorCode::malformed,
                   fmt::format("packed list of {} bytes, but each {} takes {}", record.bytes.size(),
                               kind.name, kind.width),
                   {.offset = record.offset});
    }
    for (WireReader reader(record.bytes, record.value_offset); !reader.done(); ++count) {
      if (const Result<std::uint64_t> number = reader.varint(); !number) {
        add_index_step(path_, count);
        return number.error();
      }
    }
    return {};
  }

  static Error invalid_utf8(const WireField& record) {
    std::size_t at = 0;
    while (const std::size_t size = utf8_character_size(record.bytes.substr(at))) at += size;
    return {ErrorCode::invalid_utf8,
            "string is not valid UTF-8",
            {.offset = record.value_offset + at},
            "binary data belongs in a bytes field"};
  }

  std::string_view input_;
  std::size_t max_depth_;
  std::string path_;
};

}  // namespace

Error diagnose(const MessageDef& type, std::string_view bytes, std::size_t max_depth) {
  return Diagnosis(bytes, max_depth).of(type);
}

}  // namespace dynmsg::detail
