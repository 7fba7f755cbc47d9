#pragma once

#include <cstddef>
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
class Reader {
 public:
  Reader(const SchemaData& schema, const JsonParseOptions& options) noexcept
      : schema_(schema), options_(options), path_(options.limits) {}

  [[nodiscard]] Result<DynamicMessage> run(const MessageType& type, std::string_view text);

 private:
  // read.cpp
  [[nodiscard]] Result<void> fill(Target target, std::string_view text);
  void message(const Target& target);
  /// `type_key` is the "@type" to pass over, if the object is also an `Any`.
  void object(const Target& target, Tokens::Position type_key);
  void unknown_member(const MessageDef& type, std::string_view key);
  void content(const Target& target, const FieldDef& field);
  void list(const Target& target, const FieldDef& field);
  void map(const Target& target, const FieldDef& field);
  /// False for an enum's value that is to be ignored. Text and messages go into the arena.
  [[nodiscard]] bool value(const FieldDef& field, Arena& arena, Cell& out);
  void skip_value();

  // read_scalar.cpp
  [[nodiscard]] bool scalar(const FieldDef& field, Arena& arena, Cell& out);
  [[nodiscard]] Cell map_key(const FieldDef& field, std::string_view key, Arena& arena);
  [[nodiscard]] std::uint64_t integer(FieldKind kind, std::string_view text);
  template <class T>
  [[nodiscard]] T real(FieldKind kind);
  [[nodiscard]] bool enum_value(const FieldDef& field, Cell& out);
  [[nodiscard]] Cell bytes(Arena& arena);

  // read_well_known.cpp
  void well_known(const Target& target);
  void dynamic_value(const Target& target);
  void field_mask(const Target& target);
  void any(const Target& target);
  void any_payload(const Target& payload, Tokens::Position type_key);
  [[nodiscard]] Tokens::Position find_type_key();

  [[nodiscard]] std::string_view string(std::string_view wanted) {
    if (tokens_.peek() != '"') [[unlikely]] {
      tokens_.refuse_token(wanted);
    }
    return tokens_.string();
  }
  [[nodiscard]] bool take_null() noexcept {
    if (tokens_.peek() != 'n' || tokens_.raw() != "null") return false;
    tokens_.advance();
    return true;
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
  Tokens tokens_;
  bool lacks_required_ = false;
  std::vector<DynamicMessage> payloads_;  ///< Of the open `Any`s, which `path_` may point into.
  std::size_t memory_limit_ = 0;
  /// What the current arena may take. The arenas around it and finished payloads have the rest.
  std::size_t memory_left_ = 0;
  /// The "@type" key of each object that has one, as far as `find_type_key` has looked ahead.
  std::map<Tokens::Position, Tokens::Position> type_keys_;
  Tokens::Position looked_until_ = nullptr;
  PathBuilder path_;
};

}  // namespace dynmsg::detail::json
