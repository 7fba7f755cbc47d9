#include "runtime/report/page_data.hpp"

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "runtime/base/output_buffer.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/json/quoting.hpp"

namespace dynmsg::detail {
namespace {

std::string_view shape_name(const Annotation& annotation) {
  switch (annotation.content) {
    case Content::message:
      return annotation.field && annotation.field->is_map() ? "entry" : "message";
    case Content::text:
    case Content::bytes: return "text";
    case Content::packed: return "packed";
    case Content::damage: return "damage";
    case Content::group_end: return "end";
    default: return "number";
  }
}

void write_enumeration(JsonWriter& json, EnumType type) {
  json.begin_object().member("closed", type.is_closed()).key("names").begin_object();
  for (const EnumValue value : type.values()) {
    if (type.find_value(value.number())->name() != value.name()) continue;  // An alias.
    json.member(std::to_string(value.number()), value.name());
  }
  json.end().end();
}

std::string closed_copy(JsonWriter array) { return array.end().take(); }

}  // namespace

PageData::PageData() {
  for (JsonWriter* array : {&texts_, &kinds_, &nodes_, &bytes_}) array->begin_array();
}

std::size_t PageData::text_index(std::string_view text) {
  const auto [entry, is_new] = text_indexes_.try_emplace(std::string(text), text_indexes_.size());
  if (is_new) texts_.value(printable(text));
  return entry->second;
}

std::size_t PageData::kind_index(const Annotation& annotation) {
  const std::optional<Field>& field = annotation.field;
  const bool is_cut = annotation.fault && annotation.fault->code() == ErrorCode::truncated;
  std::string hint = annotation.fault ? annotation.fault->hint() : "";
  if (is_cut && hint.empty()) hint = "the input may be cut short";

  JsonWriter json(0);
  json.begin_array()
      .value(text_index(field ? field->name() : ""))
      .value(text_index(annotation.type))
      .value(text_index(annotation.note))
      .value(text_index(hint))
      .value(annotation.number)
      .value(shape_name(annotation))
      .value(field && field->is_list())
      .value(annotation.guessed)
      .value(is_cut);
  const auto [entry, is_new] = kind_indexes_.try_emplace(json.take(), kind_indexes_.size());
  if (is_new) {
    if (annotation.content == Content::packed && field && field->kind() == FieldKind::enumeration) {
      write_enumeration(json, field->enum_type());
    }
    kinds_.raw(entry->first + json.end().take());
  }
  return entry->second;
}

void PageData::add_node(const Annotation& annotation, std::size_t depth, std::string_view step) {
  nodes_.value(depth)
      .value(annotation.offset)
      .value(annotation.size)
      .value(annotation.value_offset - annotation.offset)
      .value(kind_index(annotation))
      .value(text_index(step))
      .value(text_index(annotation.value))
      .value(text_index(annotation.fault ? annotation.fault->message() : ""));
}

void PageData::add_bytes(std::string_view record, const std::vector<ByteRange>& ranges) {
  bytes_.begin_array();
  for (const auto& [begin, end] : ranges) {
    OutputBuffer base64(SIZE_MAX);
    json::append_quoted_base64(base64, record.substr(begin, end - begin));
    bytes_.begin_array().value(begin).raw(base64.view()).end();
  }
  bytes_.end();
}

std::string PageData::json(std::string_view title, const std::vector<std::string>& notes) const {
  JsonWriter json(0);
  json.begin_object().member("title", printable(title)).key("notes").begin_array();
  for (const std::string& note : notes) json.value(printable(note));
  json.end();
  json.key("texts").raw(closed_copy(texts_)).key("kinds").raw(closed_copy(kinds_));
  json.key("nodes").raw(closed_copy(nodes_)).key("bytes").raw(closed_copy(bytes_));

  std::string safe;
  for (const char character : json.end().take()) {
    safe += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
  }
  return safe;
}

}  // namespace dynmsg::detail
