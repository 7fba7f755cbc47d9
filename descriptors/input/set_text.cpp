#include "descriptors/input/set_text.hpp"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "descriptors/source/source_parser.hpp"

namespace dynmsg::detail {
namespace {

using pb::io::Tokenizer;

bool skip_symbol(Tokenizer& tokens, std::string_view symbols) {
  const bool matches = tokens.current().type == Tokenizer::TYPE_SYMBOL &&
                       symbols.find(tokens.current().text) != std::string_view::npos;
  if (matches) tokens.Next();
  return matches;
}

/// Skips from inside a bracket to just after the one that closes it.
void skip_rest_of_bracket(Tokenizer& tokens) {
  for (int depth = 1; depth > 0 && tokens.current().type != Tokenizer::TYPE_END;) {
    if (skip_symbol(tokens, "{<[")) {
      ++depth;
    } else if (skip_symbol(tokens, "}>]")) {
      --depth;
    } else {
      tokens.Next();
    }
  }
}

void skip_value(Tokenizer& tokens) {
  skip_symbol(tokens, ":");
  if (skip_symbol(tokens, "{<[")) {
    skip_rest_of_bracket(tokens);
  } else {
    skip_symbol(tokens, "-");
    do {
      tokens.Next();
    } while (tokens.current().type == Tokenizer::TYPE_STRING);
  }
  skip_symbol(tokens, ",;");
}

}  // namespace

std::string without_extensions(std::string_view text) {
  pb::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  FirstError left_to_parser;
  Tokenizer tokens(&stream, &left_to_parser);
  tokens.set_comment_style(Tokenizer::SH_COMMENT_STYLE);
  tokens.set_allow_f_after_float(true);

  std::string kept;
  int line = 0;
  int column = 0;
  const auto keep = [&](const Tokenizer::Token& token) {
    for (; line < token.line; ++line, column = 0) kept += '\n';
    if (token.column > column) kept.append(static_cast<std::size_t>(token.column - column), ' ');
    kept += token.text;
    column = token.end_column;
  };
  for (tokens.Next(); tokens.current().type != Tokenizer::TYPE_END;) {
    const bool may_start_name = tokens.current().text == "[" && tokens.previous().text != ":";
    tokens.Next();
    if (may_start_name && tokens.current().type == Tokenizer::TYPE_IDENTIFIER) {
      skip_rest_of_bracket(tokens);
      skip_value(tokens);
    } else {
      keep(tokens.previous());
    }
  }
  return kept;
}

}  // namespace dynmsg::detail
