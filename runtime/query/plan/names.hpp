#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/schema.hpp>

#include "runtime/query/value/type.hpp"

namespace dynmsg::detail::cel {

/// Finds the types of a schema, and the well-known ones, as CEL names them. For one thread.
class Names {
 public:
  Names(const Schema& schema, std::string container, bool strong_enums)
      : schema_(schema), container_(std::move(container)), strong_enums_(strong_enums) {}

  /// The full names that `name` may stand for, from the innermost scope outwards.
  [[nodiscard]] std::vector<std::string> candidates(std::string_view name) const;

  [[nodiscard]] std::optional<MessageType> find_message(std::string_view name);
  [[nodiscard]] std::optional<EnumType> find_enum(std::string_view name);
  /// The shortest name by which an expression can refer to the enum.
  [[nodiscard]] std::string short_name(EnumType type);
  /// A suggestion for a name that stands for no type and no enum value; may be empty.
  [[nodiscard]] std::string hint_for(std::string_view name);

  /// Reads types between commas, such as `list(A), int`. Throws `Exception` without a place.
  [[nodiscard]] std::vector<Type> read_types(std::string_view text);
  [[nodiscard]] Type read_type(std::string_view text);

 private:
  void list_types();
  [[nodiscard]] std::vector<Type> take_types(std::string_view& text, int depth);
  [[nodiscard]] Type type_named(std::string_view name, std::vector<Type> parameters);

  Schema schema_;
  std::string container_;
  bool strong_enums_;
  // Listed when first needed: a failed look-up in a `Schema` is slow, since it makes a suggestion.
  bool is_listed_ = false;
  std::vector<MessageType> messages_;
  std::vector<EnumType> enums_;
};

}  // namespace dynmsg::detail::cel
