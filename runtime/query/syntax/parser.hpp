#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/query.hpp>

namespace dynmsg::detail::cel {

/// A node of the syntax tree. Macros are still calls here.
struct Expression {
  enum class Sort : std::uint8_t {
    literal,      ///< `value`; the content of a string or of bytes is `name`.
    identifier,   ///< `name`, with its leading dot if it has one.
    select,       ///< The field `name` of the operand.
    index,        ///< The container, then the key.
    call,         ///< A function or an operator. `&&` and `||` have any number of operands.
    member_call,  ///< The receiver is the first operand.
    conditional,
    list,
    map,      ///< Keys and values in turn.
    message,  ///< Of the type `name`. Each operand is a `select` that holds a field's value.
  };

  Sort sort = Sort::literal;
  std::uint32_t offset = 0;
  std::uint32_t height = 1;
  std::string name;
  QueryValue value;
  std::vector<Expression> operands;
};

/// Throws `Exception`, placed at a byte. The tree is no higher than the limit on depth.
[[nodiscard]] Expression parse_expression(std::string_view text, const QueryLimits& limits);

/// The text of an identifier and the selections from it, such as `a.b.c`.
[[nodiscard]] std::optional<std::string> dotted_name(const Expression& expression);

}  // namespace dynmsg::detail::cel
