#include "runtime/query/value/type.hpp"

#include <algorithm>

namespace dynmsg::detail::cel {
namespace {

using Sort = Type::Sort;

bool holds_null(const Type& type) {
  return type.is_wrapper || type.sort == Sort::opaque || type.is(QueryKind::message) ||
         type.is(QueryKind::timestamp) || type.is(QueryKind::duration);
}

bool same_outline(const Type& left, const Type& right) {
  return left.sort == right.sort && left.kind == right.kind && left.name == right.name &&
         left.parameters().size() == right.parameters().size();
}

Type single_type_of(Field field, bool strong_enums) {
  if (field.kind() == FieldKind::message) return type_of(field.message_type());
  if (field.kind() == FieldKind::enumeration) return type_of(field.enum_type(), strong_enums);
  return kind_of(field.kind());
}

}  // namespace

std::span<const Type> Type::parameters() const {
  return parameters_ ? std::span<const Type>(*parameters_) : std::span<const Type>();
}

Type Type::of(std::vector<Type> given) const {
  // Each `.map(x, {x: x})` would double a type.
  constexpr std::size_t largest = 48;
  Type type = *this;
  type.size_ = 1;
  for (const Type& parameter : given) type.size_ += parameter.size_;
  if (type.size_ > largest) return {};
  type.parameters_ = std::make_shared<const std::vector<Type>>(std::move(given));
  return type;
}

QueryKind kind_of(FieldKind kind) {
  switch (kind) {
    case FieldKind::boolean: return QueryKind::boolean;
    case FieldKind::float32:
    case FieldKind::float64: return QueryKind::float64;
    case FieldKind::uint32:
    case FieldKind::uint64:
    case FieldKind::fixed32:
    case FieldKind::fixed64: return QueryKind::unsigned_integer;
    case FieldKind::string: return QueryKind::string;
    case FieldKind::bytes: return QueryKind::bytes;
    case FieldKind::message: return QueryKind::message;
    default: return QueryKind::signed_integer;
  }
}

Type type_of(const MessageType& message) {
  switch (form_of(message.full_name())) {
    case Form::any:
    case Form::json_value: return {};
    case Form::timestamp: return QueryKind::timestamp;
    case Form::duration: return QueryKind::duration;
    case Form::json_list: return Type(QueryKind::list).of({Type()});
    case Form::json_object: return Type(QueryKind::map).of({QueryKind::string, Type()});
    case Form::wrapper: {
      Type type = kind_of(message.field("value").kind());
      type.is_wrapper = true;
      return type;
    }
    default: {
      Type type = QueryKind::message;
      type.name = message.full_name();
      type.message = message;
      return type;
    }
  }
}

Type type_of(EnumType enumeration, bool is_strong) {
  Type type = QueryKind::signed_integer;
  type.enumeration = enumeration;
  if (is_strong) type.name = enumeration.full_name();
  return type;
}

Type type_of(Field field, bool strong_enums) {
  if (field.is_map()) {
    return Type(QueryKind::map)
        .of({kind_of(field.map_key().kind()), single_type_of(field.map_value(), strong_enums)});
  }
  const Type single = single_type_of(field, strong_enums);
  return field.is_list() ? Type(QueryKind::list).of({single}) : single;
}

std::optional<QueryKind> kind_named(std::string_view name) {
  for (int number = 0; number <= static_cast<int>(QueryKind::type); ++number) {
    const auto kind = static_cast<QueryKind>(number);
    if (kind != QueryKind::message && name_of(kind) == name) return kind;
  }
  return std::nullopt;
}

std::string to_string(const Type& type) {
  if (type.is_open()) return "dyn";
  std::string text = type.name.empty() ? std::string(name_of(type.kind)) : type.name;
  if (type.is_wrapper) return "wrapper(" + text + ")";
  const char* separator = "(";
  for (const Type& parameter : type.parameters()) {
    text += std::exchange(separator, ", ");
    text += to_string(parameter);
  }
  return type.parameters().empty() ? text : text + ")";
}

std::optional<Type> join(const Type& left, const Type& right) {
  if (left.sort == Sort::nothing || right.sort == Sort::dyn) return right;
  if (right.sort == Sort::nothing || left.sort == Sort::dyn) return left;
  if (left.is(QueryKind::null) && holds_null(right)) return right;
  if (right.is(QueryKind::null) && holds_null(left)) return left;
  if (!same_outline(left, right)) return std::nullopt;
  if (left.parameters().empty()) return right.is_wrapper ? right : left;
  std::vector<Type> joined;
  for (std::size_t index = 0; index < left.parameters().size(); ++index) {
    std::optional<Type> parameter = join(left.parameters()[index], right.parameters()[index]);
    if (!parameter) return std::nullopt;
    joined.push_back(std::move(*parameter));
  }
  return left.of(std::move(joined));
}

bool comparable(const Type& left, const Type& right) {
  if (left.is_numeric() && right.is_numeric()) return left.name == right.name;
  if (!same_outline(left, right)) return join(left, right).has_value();
  return std::equal(left.parameters().begin(), left.parameters().end(), right.parameters().begin(),
                    comparable);
}

bool Bindings::accepts(const Type& declared, const Type& argument) {
  if (declared.sort == Sort::dyn) return true;
  if (declared.sort == Sort::parameter) {
    for (auto& [name, type] : bound_) {
      if (name != declared.name) continue;
      const std::optional<Type> joined = join(type, argument);
      if (joined) type = *joined;
      return joined.has_value();
    }
    bound_.emplace_back(declared.name, argument);
    return true;
  }
  if (argument.is(QueryKind::null) && holds_null(declared)) return true;
  if (argument.enumeration && declared.is(argument.kind) && declared.name.empty()) return true;
  if (!argument.is_open() && !same_outline(declared, argument)) return false;
  for (std::size_t index = 0; index < declared.parameters().size(); ++index) {
    const Type& given = argument.is_open() ? argument : argument.parameters()[index];
    if (!accepts(declared.parameters()[index], given)) return false;
  }
  return true;
}

Type Bindings::substitute(const Type& declared) const {
  if (declared.sort == Sort::parameter) {
    for (const auto& [name, type] : bound_) {
      if (name == declared.name) return type;
    }
    return Sort::nothing;
  }
  if (declared.parameters().empty()) return declared;
  std::vector<Type> parameters;
  for (const Type& parameter : declared.parameters()) parameters.push_back(substitute(parameter));
  return declared.of(std::move(parameters));
}

}  // namespace dynmsg::detail::cel
