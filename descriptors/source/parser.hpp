#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "descriptors/source/parse_source.hpp"

namespace dynmsg::detail::source {

using Location = SourceLocations::Id;

/// Where the types that groups and maps declare are put.
struct TypeScope {
  std::vector<MessageProto>& messages;
  Location location;
  int messages_field;
};

/// Recursive descent, with a function for each construct. Locations are added in protoc's order.
/// A function that meets a fault throws `SyntaxError`, and its statement is skipped.
class Parser {
 public:
  Parser(std::string_view text, SchemaMemory& memory, bool keeps_comments)
      : tokens_(text), memory_(memory), keeps_comments_(keeps_comments) {
    result_.locations.reserve(text.size() / 32);
  }

  [[nodiscard]] ParsedSource parse() &&;

 private:
  // parser.cpp: statements, locations and options.
  /// Starts a location at the current token. It ends with `close` or `end_declaration`.
  Location open(Location parent, int step, std::ptrdiff_t next_step = SourceLocations::no_step);
  void close(Location location) { result_.locations.end_at(location, tokens_.previous()); }
  /// Adds a location from that token to the previous one.
  Location mark(Location parent, int step, const Token& first);
  void next_with_comments(TokenComments& comments);
  /// Moves past the `;` or `{` at which a declaration gets its comments.
  void end_declaration(char symbol, Location location, ElementProto* element = nullptr);
  /// Moves past a `;` or `}` that belongs to no declaration.
  bool accept_separator(char symbol);
  /// Parses `{`, then statements up to the `}`.
  template <class Statement>
  void block(Location location, ElementProto* element, bool may_be_empty,
             const Statement& statement);
  /// Notes the error and skips to the next statement.
  void recover(const SyntaxError& error);
  [[noreturn]] void fail(std::string message, std::string hint = {}) const;
  std::string_view dotted_name(std::string_view expected);
  void name(ElementProto& element, Location location, std::string_view expected);
  void option_statement(ElementProto& element, ElementKind kind, Location location);
  Location option(ElementProto& element, Location options, const Token& first);
  void option_value();
  /// Parses options in brackets, if there are any. `field` takes `default` and `json_name`.
  void option_list(ElementProto& element, ElementKind kind, Location location,
                   FieldProto* field = nullptr);

  // parse_file.cpp: the top level, and services.
  void syntax();
  void file_statement();
  void import();
  void service(ServiceProto& proto, Location location);
  void method(MethodProto& proto, Location location);

  // parse_types.cpp: messages and enums.
  /// Parses a message, enum or `extend` block, if one starts here.
  template <class Proto>
  bool definition(Proto& holder, Location location);
  bool top_level_definition();
  void message_body(MessageProto& proto, Location location);
  void message_statement(MessageProto& proto, Location location);
  void enum_body(EnumProto& proto, Location location);
  void range(RangeProto& proto, Location location, bool of_enum);
  void extension_ranges(MessageProto& proto, Location location);
  template <class Proto>
  void reserved(Proto& proto, Location location);
  void extend(std::vector<FieldProto>& extensions, Location location, const TypeScope& scope);
  void oneof(MessageProto& proto, Location location);

  // parse_field.cpp.
  void field(FieldProto& proto, Location location, const TypeScope& scope);
  void label(FieldProto& proto, Location location);
  void field_type(FieldProto& proto);
  std::string_view message_name();
  MessageProto map_type(FieldProto& proto);
  void add_map_entry(FieldProto& proto, MessageProto entry, const TypeScope& scope);
  void group(FieldProto& proto, Location location, const TypeScope& scope, const Token& first,
             const Token& name);
  /// Parses `default` or `json_name`, if one starts here.
  bool pseudo_option(FieldProto& proto, Location location);
  std::string default_value(const FieldProto& proto);
  void add_synthetic_oneofs(MessageProto& proto);

  Tokenizer tokens_;
  SchemaMemory& memory_;
  bool keeps_comments_;
  ParsedSource result_;
  Edition edition_ = Edition::proto2;
  int depth_ = 0;
  bool gave_up_ = false;
  std::size_t reread_bytes_ = 0;
  TokenComments upcoming_;  ///< Those before the current declaration.
  TokenComments passed_;
  std::string buffer_;
};

template <class Statement>
void Parser::block(Location location, ElementProto* element, bool may_be_empty,
                   const Statement& statement) {
  if (depth_ == max_source_nesting) {
    throw SyntaxError{tokens_.current().text.data(),
                      "braces nest more than " + std::to_string(max_source_nesting) + " deep",
                      {},
                      true};
  }
  end_declaration('{', location, element);
  ++depth_;
  for (bool may_end = may_be_empty; !gave_up_ && !(may_end && accept_separator('}'));
       may_end = true) {
    try {
      if (tokens_.at(TokenKind::end)) tokens_.fail_expecting(R"("}")");
      // The blocks that need a field allow no empty statement either.
      if (!may_be_empty || !accept_separator(';')) statement();
    } catch (const SyntaxError& error) {
      recover(error);
    }
  }
  --depth_;
  close(location);
}

}  // namespace dynmsg::detail::source
