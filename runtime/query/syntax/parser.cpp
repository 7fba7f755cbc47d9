#include "runtime/query/syntax/parser.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "runtime/query/syntax/lexer.hpp"
#include "runtime/query/value/frame.hpp"
#include "runtime/query/value/print.hpp"
#include "runtime/query/value/text.hpp"

namespace dynmsg::detail::cel {
namespace {

constexpr std::array<std::string_view, 18> reserved_words{
    "as", "break", "const", "continue", "else",      "for",    "function", "if",   "import",
    "in", "let",   "loop",  "package",  "namespace", "return", "var",      "void", "while"};

/// 0 for what is no binary operator.
int precedence_of(const Token& token) {
  constexpr std::array<std::pair<std::string_view, int>, 14> operators{{{"||", 1},
                                                                        {"&&", 2},
                                                                        {"==", 3},
                                                                        {"!=", 3},
                                                                        {"<", 3},
                                                                        {"<=", 3},
                                                                        {">", 3},
                                                                        {">=", 3},
                                                                        {"in", 3},
                                                                        {"+", 4},
                                                                        {"-", 4},
                                                                        {"*", 5},
                                                                        {"/", 5},
                                                                        {"%", 5}}};
  for (const auto& [spelling, precedence] : operators) {
    if (token.spelling == spelling) return precedence;
  }
  return 0;
}

class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, std::size_t max_depth)
      : lexer_(text), token_(lexer_.next()), max_depth_(max_depth) {}

  Expression whole() {
    Expression tree = conditional();
    if (token_.sort != Token::Sort::end) unexpected("an operator");
    return tree;
  }

 private:
  using Sort = Expression::Sort;

  Token take() { return std::exchange(token_, lexer_.next()); }
  bool accept(std::string_view symbol) {
    if (token_.spelling != symbol) return false;
    take();
    return true;
  }
  void expect(std::string_view symbol) {
    if (!accept(symbol)) unexpected(fmt::format("\"{}\"", symbol));
  }
  [[noreturn]] void unexpected(std::string_view wanted) const {
    const std::string_view found = token_.spelling;
    refuse(token_.offset, ErrorCode::malformed,
           fmt::format("expected {}, found {}", wanted, found.empty() ? "the end" : excerpt(found)),
           found == "and" || found == "AND" ? "did you mean &&?"
           : found == "or" || found == "OR" ? "did you mean ||?"
                                            : "");
  }
  void expect_depth(std::size_t depth, std::size_t offset) const {
    if (depth <= max_depth_) return;
    refuse(offset, ErrorCode::limit_exceeded,
           fmt::format("the expression is nested deeper than the limit of {}", max_depth_));
  }

  static Expression start(Sort sort, const Token& token, std::string_view name = {}) {
    Expression node;
    node.sort = sort;
    node.offset = token.offset;
    node.name = name;
    return node;
  }
  void add(Expression& node, Expression operand) const {
    node.height = std::max(node.height, operand.height + 1);
    expect_depth(node.height, node.offset);
    node.operands.push_back(std::move(operand));
  }
  /// Makes `node` the first operand of `outer`, and puts that in its place.
  void wrap(Expression& node, Expression outer) const {
    add(outer, std::move(node));
    node = std::move(outer);
  }

  Expression conditional() {
    expect_depth(++depth_, token_.offset);
    Expression node = binary(1);
    if (token_.spelling == "?") {
      wrap(node, start(Sort::conditional, take()));
      add(node, binary(1));
      expect(":");
      add(node, conditional());
    }
    --depth_;
    return node;
  }

  Expression binary(int lowest) {
    Expression node = unary();
    for (int precedence = 0; (precedence = precedence_of(token_)) >= lowest;) {
      const Token symbol = take();
      const bool goes_on =
          precedence <= 2 && node.sort == Sort::call && node.name == symbol.spelling;
      if (!goes_on) wrap(node, start(Sort::call, symbol, symbol.spelling));
      add(node, binary(precedence + 1));
    }
    return node;
  }

  Expression unary() {
    if (token_.spelling != "!" && token_.spelling != "-") return postfix(primary());
    const Token symbol = take();
    if (symbol.spelling == "-" &&
        (token_.sort == Token::Sort::integer || token_.sort == Token::Sort::real)) {
      Expression literal = number(true);
      literal.offset = symbol.offset;
      return postfix(std::move(literal));
    }
    Expression node = start(Sort::call, symbol, symbol.spelling);
    expect_depth(++depth_, symbol.offset);
    add(node, unary());
    --depth_;
    return node;
  }

  Expression postfix(Expression node) {
    while (true) {
      if (accept(".")) {
        wrap(node, field_name());
        if (accept("(")) {
          node.sort = Sort::member_call;
          arguments(node);
        }
      } else if (token_.spelling == "[") {
        wrap(node, start(Sort::index, take()));
        add(node, conditional());
        expect("]");
      } else if (const auto type = token_.spelling == "{" ? dotted_name(node) : std::nullopt) {
        node = message(*type, node.offset);
      } else {
        return node;
      }
    }
  }

  Expression field_name() {
    const bool is_quoted = token_.sort == Token::Sort::quoted_word;
    if (!is_quoted && token_.sort != Token::Sort::word) unexpected("a field's name");
    const Token name = take();
    return start(Sort::select, name, is_quoted ? name.content : name.spelling);
  }

  void arguments(Expression& call) {
    if (accept(")")) return;
    do {
      add(call, conditional());
    } while (accept(","));
    expect(")");
  }

  /// Items between commas, of which one more may stand at the end.
  template <class ReadItem>
  void items(std::string_view closing, ReadItem read_item) {
    while (!accept(closing)) {
      read_item();
      if (!accept(",")) return expect(closing);
    }
  }

  Expression message(std::string_view type, std::uint32_t offset) {
    Expression node = start(Sort::message, take(), type);
    node.offset = offset;
    items("}", [&] {
      Expression field = field_name();
      expect(":");
      add(field, conditional());
      add(node, std::move(field));
    });
    return node;
  }

  Expression number(bool is_negative) {
    const Token token = take();
    Expression node = start(Sort::literal, token);
    constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();
    if (token.sort == Token::Sort::real) {
      node.value = is_negative ? -token.real : token.real;
    } else if (token.sort == Token::Sort::unsigned_integer) {
      node.value = token.magnitude;
    } else if (token.magnitude <= largest + std::uint64_t{is_negative}) {
      node.value = static_cast<std::int64_t>(is_negative ? 0 - token.magnitude : token.magnitude);
    } else {
      refuse(token.offset, ErrorCode::out_of_range, "the integer is too large",
             is_negative ? "" : "an unsigned integer ends in u");
    }
    return node;
  }

  Expression word() {
    Expression node = start(Sort::identifier, token_);
    if (accept(".")) node.name = ".";
    if (token_.sort != Token::Sort::word) unexpected("a name");
    if (std::ranges::count(reserved_words, token_.spelling) != 0) {
      refuse(token_.offset, ErrorCode::malformed,
             fmt::format("\"{}\" is a reserved word", token_.spelling),
             fmt::format("a field of that name is written this.{}", token_.spelling));
    }
    node.name += take().spelling;
    if (node.name == "true" || node.name == "false" || node.name == "null") {
      node.sort = Sort::literal;
      if (node.name != "null") node.value = node.name == "true";
    } else if (accept("(")) {
      node.sort = Sort::call;
      arguments(node);
    }
    return node;
  }

  Expression primary() {
    if (token_.sort == Token::Sort::word || token_.spelling == ".") return word();
    if (token_.sort >= Token::Sort::integer && token_.sort <= Token::Sort::real) {
      return number(false);
    }
    Expression node = start(Sort::literal, token_);
    if (token_.sort == Token::Sort::string || token_.sort == Token::Sort::bytes) {
      node.value = token_.sort == Token::Sort::string ? QueryValue("") : QueryValue::bytes("");
      node.name = take().content;
    } else if (accept("(")) {
      node = conditional();
      expect(")");
    } else if (accept("[")) {
      node.sort = Sort::list;
      items("]", [&] { add(node, conditional()); });
    } else if (accept("{")) {
      node.sort = Sort::map;
      items("}", [&] {
        add(node, conditional());
        expect(":");
        add(node, conditional());
      });
    } else {
      unexpected("a value");
    }
    return node;
  }

  Lexer lexer_;
  Token token_;
  std::size_t max_depth_;
  std::size_t depth_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text, const QueryLimits& limits) {
  if (const std::size_t valid = valid_prefix(text); valid < text.size()) {
    refuse(valid, ErrorCode::invalid_utf8, "the expression is not valid UTF-8");
  }
  return ExpressionParser(text, limits.max_depth).whole();
}

std::optional<std::string> dotted_name(const Expression& expression) {
  if (expression.sort == Expression::Sort::identifier) return expression.name;
  if (expression.sort != Expression::Sort::select) return std::nullopt;
  std::optional<std::string> name = dotted_name(expression.operands[0]);
  if (name) name->append(".").append(expression.name);
  return name;
}

}  // namespace dynmsg::detail::cel
