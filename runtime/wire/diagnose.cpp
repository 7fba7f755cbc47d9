#include "runtime/wire/diagnose.hpp"

#include <optional>
#include <string>

#include <fmt/format.h>

#include "runtime/base/kinds.hpp"
#include "runtime/wire/typed_cursor.hpp"

namespace dynmsg::detail {
namespace {

/// The damage, with an overlong value called by what its field holds.
Error named_damage(const TypedField& field, std::string_view input) {
  const FieldDef* def = field.def;
  if (def == nullptr || !field.readable || def->delimited || def->kind == FieldKind::bytes) {
    return *field.damage;
  }
  const std::string_view noun = def->cardinality == Cardinality::map ? "map entry"
                                : field.packed                       ? "packed list"
                                                                     : info(def->kind).name;
  WireReader reader(input.substr(field.offset, field.end - field.offset));
  return {field.damage->code(), reader.next_flat(noun).error().message(), field.damage->place()};
}

/// Recurses once for each level, which the depth limit bounds.
std::optional<Error> first_fault(TypedCursor cursor, PathState& state, std::string& path,
                                 std::string_view input) {
  for (const std::size_t path_size = path.size(); !cursor.done(); path.resize(path_size)) {
    const TypedField field = cursor.next();
    PathState* const inner = field.def != nullptr ? state.add(field, path) : nullptr;
    // A length that is wrong says nothing about the bytes after it, unless the input is cut short.
    const bool is_group = field.wire_type == WireType::group;
    if (field.readable && (!field.damage || field.is_cut() || is_group)) {
      const std::size_t field_path_size = path.size();
      std::optional<Error> fault = cursor.value_fault(field, state.list_size(field));
      if (fault) fault = at_path(*fault, path);
      if (!fault && inner != nullptr) fault = first_fault(cursor.enter(field), *inner, path, input);
      // Of the fields that a cut passes through, the innermost says the most.
      if (fault && (!field.damage || is_group || fault->code() == ErrorCode::truncated)) {
        return fault;
      }
      path.resize(field_path_size);
    }
    if (field.damage) return at_path(named_damage(field, input), path);
  }
  return std::nullopt;
}

}  // namespace

Error diagnose(const MessageDef& type, std::string_view bytes, std::size_t max_depth) {
  PathState state;
  std::string path;
  const auto fault = first_fault({&type, bytes, 0, {.max_depth = max_depth}}, state, path, bytes);
  if (!fault) {
    return {ErrorCode::malformed, fmt::format("the bytes are not a valid {}", type.full_name)};
  }
  return fault->code() == ErrorCode::truncated ? fault->with_hint("the input may be cut short")
                                               : *fault;
}

}  // namespace dynmsg::detail
