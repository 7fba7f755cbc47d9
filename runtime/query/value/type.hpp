#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/query/value/value.hpp"

namespace dynmsg::detail::cel {

/// What the checker knows of a value. Evaluation trusts none of it, since `dyn` lets anything in.
struct Type {
  enum class Sort : std::uint8_t {
    dyn,
    nothing,    ///< Of the elements of `[]`. It gives way to any other type.
    known,      ///< Of one `QueryKind`.
    parameter,  ///< Any one type, in a function's declaration.
    opaque,     ///< A host's own.
  };

  Type() = default;
  Type(QueryKind known) : sort(Sort::known), kind(known) {}
  Type(Sort other, std::string own_name = {}) : sort(other), name(std::move(own_name)) {}

  [[nodiscard]] bool is(QueryKind wanted) const { return sort == Sort::known && kind == wanted; }
  /// Whether only evaluation can tell the kind.
  [[nodiscard]] bool is_open() const { return sort == Sort::dyn || sort == Sort::nothing; }
  [[nodiscard]] bool may_be(QueryKind wanted) const { return is_open() || is(wanted); }
  [[nodiscard]] bool is_numeric() const { return sort == Sort::known && is_number(kind); }
  [[nodiscard]] std::span<const Type> parameters() const;
  /// The same with parameters, or `dyn` if that would be unreasonably large.
  [[nodiscard]] Type of(std::vector<Type> given) const;

  Sort sort = Sort::dyn;
  QueryKind kind{};
  bool is_wrapper = false;  ///< A scalar that may be null.
  std::string name;         ///< Of a message, a strong enum, a parameter or an opaque type.
  std::optional<MessageType> message;
  std::optional<EnumType> enumeration;

 private:
  std::shared_ptr<const std::vector<Type>> parameters_;
  std::size_t size_ = 1;
};

[[nodiscard]] QueryKind kind_of(FieldKind kind);
[[nodiscard]] Type type_of(const MessageType& type);
[[nodiscard]] Type type_of(EnumType type, bool is_strong);
[[nodiscard]] Type type_of(Field field, bool strong_enums = false);
/// A type that CEL has a word for, such as `int` or `list`.
[[nodiscard]] std::optional<QueryKind> kind_named(std::string_view name);

[[nodiscard]] std::string to_string(const Type& type);

/// The narrowest type that holds the values of both, if they go together.
[[nodiscard]] std::optional<Type> join(const Type& left, const Type& right);
/// Whether `==` takes the two. Numbers of different types go together here.
[[nodiscard]] bool comparable(const Type& left, const Type& right);

/// The types that the parameters in a function's declaration stand for in one call.
class Bindings {
 public:
  /// Whether the argument may be passed, given the arguments before it.
  [[nodiscard]] bool accepts(const Type& declared, const Type& argument);
  [[nodiscard]] Type substitute(const Type& declared) const;

 private:
  std::vector<std::pair<std::string, Type>> bound_;
};

}  // namespace dynmsg::detail::cel
