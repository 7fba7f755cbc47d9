#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/json.hpp>

#include "runtime/base/output_buffer.hpp"
#include "runtime/json/path_builder.hpp"
#include "runtime/json/quoting.hpp"
#include "runtime/message/key_order.hpp"
#include "runtime/message/storage.hpp"

namespace dynmsg::detail::json {

/// Writes one message as ProtoJSON.
///
/// Every member and element is followed by a comma, and closing its container takes the last back.
///
/// The functions that take and return the end of the text keep it in a register, and commit it only
/// for the others. Those that write a value need `value_room`, and leave room for the comma.
class Printer {
 public:
  Printer(const SchemaData& schema, const JsonPrintOptions& options, std::string& out) noexcept
      : schema_(schema),
        options_(options),
        out_(size_limit(options.limits), &out),
        indent_(options.indent),
        is_usual_(options.indent == 0 && !options.proto_names && !options.print_defaults),
        path_(options.limits) {}

  [[nodiscard]] Result<void> run(Source source);

 private:
  static constexpr std::size_t value_room = longest_plain + 3;

  // print.cpp
  [[nodiscard]] char* message(char* at, const MessageDef& type, const Message* data);
  /// Both add to an object that is open, and close it. The second is for any options and message,
  /// and for an object that has members already.
  [[nodiscard]] char* members(char* at, const MessageDef& type, const Message* data);
  [[nodiscard]] char* unusual_members(char* at, const MessageDef& type, const Message* data);
  /// Both leave `value_room`. The first is only for the usual keys and layout.
  [[nodiscard]] char* key(char* at, const FieldDef& field);
  [[nodiscard]] char* spelled_key(char* at, const FieldDef& field);
  [[nodiscard]] char* content(char* at, const FieldDef& field, const Cell& cell);
  void content(const FieldDef& field, const Cell& cell);
  [[nodiscard]] char* list(char* at, const FieldDef& field, const Cell& list);
  [[nodiscard]] char* map(char* at, const FieldDef& field, const Cell& map);
  [[nodiscard]] char* map_key(char* at, ValueKind kind, const Cell& key);
  /// `kind` is the field's, which a caller may know at compile time.
  [[nodiscard]] char* value(char* at, const FieldDef& field, ValueKind kind, const Cell& cell);
  [[nodiscard]] char* string(char* at, std::string_view text);
  [[nodiscard]] char* enum_value(char* at, const EnumDef& type, std::int32_t number);
  void note_unknown_fields(Source source);

  // print_well_known.cpp
  void well_known(Source source);
  void any(Source source);
  [[nodiscard]] Source unpack(Source any);
  void field_mask(Source source);
  void dynamic_value(Source source);

  [[nodiscard]] char* open(char* at, char bracket) {
    *at = bracket;
    margin_ += indent_;
    return at + 1;
  }
  [[nodiscard, gnu::always_inline]] char* close(char* at, char bracket) {
    if (indent_ != 0) [[unlikely]] {
      margin_ -= indent_;
      if (at[-1] == ',') at = new_line(at - 1);
    } else if (at[-1] == ',') {
      --at;
    }
    return write_closer(at, bracket);
  }
  [[nodiscard, gnu::always_inline]] char* write_closer(char* at, char bracket) {
    at = out_.reserve(at, 2);
    *at = bracket;
    return at + 1;
  }
  /// Makes room for a value, on a new line if there are any.
  [[nodiscard, gnu::always_inline]] char* next_element(char* at) {
    return out_.reserve(indent_ == 0 ? at : new_line(at), value_room);
  }
  [[nodiscard, gnu::noinline]] char* new_line(char* at) {
    out_.commit(at);
    out_.append('\n');
    out_.append_spaces(margin_);
    return out_.reserve(0);
  }
  /// Calls `append()`, which writes through `out_`.
  template <class Append>
  [[nodiscard, gnu::always_inline]] char* appended(char* at, Append&& append) {
    out_.commit(at);
    append();
    return out_.reserve(1);
  }
  void fixed_key(char* at, std::string_view quoted) {
    out_.commit(next_element(at));
    out_.append(quoted);
    out_.append(colon());
  }
  [[nodiscard]] std::string_view colon() const noexcept { return indent_ == 0 ? ":" : ": "; }

  const SchemaData& schema_;
  const JsonPrintOptions& options_;
  OutputBuffer out_;
  std::size_t indent_;
  bool is_usual_;  // Whether objects have the keys and the layout that they have by default.
  std::size_t margin_ = 0;                // The spaces before the current line.
  KeyOrder entries_;                      // Of the maps being written, outermost first.
  std::vector<DynamicMessage> payloads_;  // Of the open `Any`s, which `path_` may point into.
  std::size_t memory_limit_ = 0;          // For those payloads together.
  std::size_t memory_used_ = 0;
  PathBuilder path_;
};

}  // namespace dynmsg::detail::json
