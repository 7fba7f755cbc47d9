#include "descriptors/source/parser.hpp"

#include <utility>

#include <fmt/format.h>

#include "descriptors/source/constants.hpp"

namespace dynmsg::detail::source {

Location Parser::open(Location parent, int step, std::ptrdiff_t next_step) {
  return result_.locations.add(parent, step, static_cast<int>(next_step), tokens_.current());
}

Location Parser::mark(Location parent, int step, const Token& first) {
  const Location location = result_.locations.add(parent, step, SourceLocations::no_step, first);
  close(location);
  return location;
}

void Parser::next_with_comments(TokenComments& comments) {
  keeps_comments_ ? tokens_.next(comments) : tokens_.next();
}

void Parser::end_declaration(char symbol, Location location, ElementProto* element) {
  if (!tokens_.at(symbol)) tokens_.expect(symbol);
  next_with_comments(passed_);
  close(location);
  const std::string& leading = upcoming_.leading;
  const std::string& trailing = passed_.trailing;
  const Annotations kept =
      result_.locations.set_comments(location, leading, trailing, upcoming_.detached, memory_);
  if (element != nullptr && (!leading.empty() || !trailing.empty())) {
    Annotations& annotations = element->mutable_extras().annotations;
    annotations = {kept.leading_comments, kept.trailing_comments, annotations.options};
  }
  std::swap(upcoming_, passed_);
}

bool Parser::accept_separator(char symbol) {
  if (!tokens_.at(symbol)) return false;
  next_with_comments(passed_);
  upcoming_.leading.swap(passed_.leading);
  if (symbol == '}') upcoming_.detached.clear();
  for (std::string& comment : passed_.detached) upcoming_.detached.push_back(std::move(comment));
  return true;
}

void Parser::recover(const SyntaxError& error) {
  result_.errors.push_back(error);
  gave_up_ = error.is_limit || result_.errors.size() >= max_schema_errors;
  for (int depth = 0; !gave_up_; tokens_.next()) {
    if (tokens_.at(TokenKind::end)) gave_up_ = true;
    if (tokens_.at('}') && depth == 0 && depth_ > 0) return;
    if (tokens_.at('{')) ++depth;
    if (tokens_.at('}')) --depth;
    if ((tokens_.at(';') || tokens_.at('}')) && depth <= 0) {
      tokens_.next();
      // After an option's value in braces, the statement goes on.
      if (!tokens_.at(']') && !tokens_.at(',')) return;
    }
  }
}

void Parser::fail(std::string message, std::string hint) const {
  throw SyntaxError{tokens_.current().text.data(), std::move(message), std::move(hint)};
}

std::string_view Parser::dotted_name(std::string_view expected) {
  const std::string_view text = read_name(tokens_, buffer_, expected);
  return text.data() == buffer_.data() ? memory_.keep(text) : text;
}

void Parser::name(ElementProto& element, Location location, std::string_view expected) {
  element.name = tokens_.expect(TokenKind::identifier, expected);
  mark(location, name_field, tokens_.previous());
}

void Parser::option_value() {
  if (tokens_.at('{')) {
    int depth = 0;
    do {
      if (tokens_.at(TokenKind::end) || tokens_.at(TokenKind::invalid)) tokens_.expect('}');
      depth += tokens_.at('{') ? 1 : tokens_.at('}') ? -1 : 0;
      tokens_.next();
    } while (depth > 0);
  } else if (tokens_.at(TokenKind::string)) {
    while (tokens_.at(TokenKind::string)) tokens_.next();
  } else if (tokens_.at(TokenKind::identifier)) {
    tokens_.next();
  } else if (tokens_.at('-') || tokens_.at(TokenKind::integer) || tokens_.at(TokenKind::real)) {
    read_real(tokens_);
  } else {
    tokens_.fail_expecting("an option's value");
  }
}

Location Parser::option(ElementProto& element, Location options, const Token& first) {
  std::vector<WrittenOption>& written = element.mutable_extras().written_options;
  const Location location = result_.locations.add(options, uninterpreted_option_number,
                                                  static_cast<int>(written.size()), first);
  const Token name = tokens_.current();
  do {
    if (tokens_.accept('(')) {
      read_name(tokens_, buffer_, "an option's name");
      tokens_.expect(')');
    } else {
      tokens_.expect(TokenKind::identifier, "an option's name");
    }
  } while (tokens_.accept('.'));
  const std::string_view name_text = tokens_.since(name);
  tokens_.expect('=');
  const Token value = tokens_.current();
  option_value();
  written.push_back({name_text, tokens_.since(value), location});
  close(location);
  return location;
}

void Parser::option_statement(ElementProto& element, ElementKind kind, Location location) {
  const Location options = open(location, info(kind).options_number);
  tokens_.next();
  const Token keyword = tokens_.previous();
  end_declaration(';', option(element, options, keyword));
  close(options);
}

void Parser::option_list(ElementProto& element, ElementKind kind, Location location,
                         FieldProto* field) {
  if (!tokens_.at('[')) return;
  const Location options = open(location, info(kind).options_number);
  tokens_.next();
  do {
    if (field == nullptr || !pseudo_option(*field, location)) {
      option(element, options, tokens_.current());
    }
  } while (tokens_.accept(','));
  tokens_.expect(']');
  close(options);
}

}  // namespace dynmsg::detail::source
