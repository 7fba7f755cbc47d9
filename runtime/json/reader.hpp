#pragma once

#include <cstddef>
#include <cstring>
#include <map>
#include <string_view>
#include <vector>

#include <dynmsg/json.hpp>

#include "runtime/json/path_builder.hpp"
#include "runtime/json/tokens.hpp"
#include "runtime/message/storage.hpp"

namespace dynmsg::detail::json {

/// Reads one text of ProtoJSON into a new message.
///
/// Each member function starts at its value's first token and passes its last. It refuses a token
/// before passing it, so that the cursor is the place of the error.
///
/// Those that take and return a `Position` keep it in a register, and read the usual spellings
/// themselves. They move the cursor only for what may fail, and for the others, which hold all the
/// rules. They may stop at the space before the next token.
class Reader {
 public:
  Reader(const SchemaData& schema, const JsonParseOptions& options, std::string_view text)
      : schema_(schema), options_(options), text_(text), tokens_(text), path_(options.limits) {}

  [[nodiscard]] Result<DynamicMessage> run(const MessageDef& type);

 private:
  // read.cpp
  [[nodiscard]] Result<void> fill(Target target);
  [[nodiscard]] Position message(Position at, const MessageDef& type, Message* data);
  [[nodiscard]] Position object(Position at, const MessageDef& type, Message* data);
  /// Null after it has passed a member that stands for no field.
  [[nodiscard]] const FieldDef* unusual_key(const MessageDef& type);
  /// Whether the value is a `null` that stands for no value.
  [[nodiscard]] bool leaves_unset(Position at, const FieldDef& field);
  [[nodiscard]] Position content(Position at, const FieldDef& field, Message* data);
  void content(const Target& target, const FieldDef& field);
  [[nodiscard]] Position list(Position at, const FieldDef& field, Message* data);
  [[nodiscard]] Position map(Position at, const FieldDef& field, Message* data);
  /// Calls `keep` with a `Cell` of text or with the bits of anything else, unless it is an enum's
  /// value that is to be ignored.
  template <class Keep>
  [[nodiscard]] Position value(Position at, const FieldDef& field, Keep&& keep);
  /// Passes a bracket, comma or colon, or refuses another token.
  [[nodiscard]] Position pass(Position at, char mark, std::string_view wanted);
  void skip_value();

  // read_scalar.cpp
  /// False for an enum's value that is to be ignored.
  [[nodiscard]] bool scalar(const FieldDef& field, Cell& out);
  [[nodiscard]] Cell map_key(const FieldDef& field);
  [[nodiscard]] std::uint64_t integer(FieldKind kind, std::string_view text);
  template <class T>
  [[nodiscard]] T real(FieldKind kind);
  [[nodiscard]] bool enum_value(const FieldDef& field, Cell& out);
  [[nodiscard]] Cell bytes();

  // read_well_known.cpp
  void well_known(const Target& target);
  void dynamic_value(const Target& target);
  void field_mask(const Target& target);
  void any(const Target& target);
  void any_payload(const Target& payload);
  [[nodiscard]] Position find_type_key(Position object);

  /// Copies a token's text into the arena.
  [[nodiscard, gnu::always_inline]] Cell stored(std::string_view text) {
    const std::size_t size = (text.size() + 7) & ~std::size_t{7};
    char* const copy = reinterpret_cast<char*>(arena_->allocate(size));
    if (size > 32) {
      std::memcpy(copy, text.data(), size);
    } else if (size > 8) {
      std::memcpy(copy, text.data(), 16);
      std::memcpy(copy + size - 16, text.data() + size - 16, 16);
    } else if (size != 0) {
      std::memcpy(copy, text.data(), 8);
    }
    return text_cell({copy, text.size()});
  }

  [[nodiscard]] std::string_view string(std::string_view wanted) {
    if (tokens_.peek() != '"') [[unlikely]] {
      tokens_.refuse_token(wanted);
    }
    return tokens_.string();
  }
  void pass_key() {
    tokens_.advance();
    tokens_.expect(':', "':' after the key");
  }

  /// Calls `visit(key)` at each key of an object. It must pass the key and its value.
  template <class Visit>
  void for_each_member(Visit&& visit) {
    tokens_.expect('{', "an object");
    if (tokens_.take('}')) return;
    do {
      visit(string("a key in double quotes"));
    } while (tokens_.take(','));
    tokens_.expect('}', "',' or '}'");
  }

  const SchemaData& schema_;
  const JsonParseOptions& options_;
  std::string_view text_;
  Arena* arena_ = nullptr;       ///< Of the top message, or of the innermost `Any`'s payload.
  Position type_key_ = nullptr;  ///< That `Any`'s "@type", which is no field of the payload.
  bool lacks_required_ = false;
  std::vector<DynamicMessage> payloads_;  ///< Of the open `Any`s, which `path_` may point into.
  std::size_t memory_limit_ = 0;
  /// What the current arena may take. The arenas around it and finished payloads have the rest.
  std::size_t memory_left_ = 0;
  /// The "@type" key of each object that has one, as far as `find_type_key` has looked ahead.
  std::map<Position, Position> type_keys_;
  Position looked_until_ = nullptr;
  Tokens tokens_;
  PathBuilder path_;
};

}  // namespace dynmsg::detail::json
