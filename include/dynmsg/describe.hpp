#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/types.hpp>

// Explaining a schema's types. All of this is safe to call from any thread.

namespace dynmsg {

/// How much `.proto` source to print for a type.
enum class SourceExtent : std::uint8_t {
  /// The definition alone, to be read.
  definition,
  /// A file that compiles: the syntax, package, imports and file options, the definition, and all
  /// else of its own file that it needs or that extends it. A nested type comes inside its parents.
  file,
};

/// `.proto` source with comments and options, in a layout of its own. An option that the schema
/// does not define is left out, and a comment says so. Control characters are escaped.
[[nodiscard]] DYNMSG_API std::string to_proto_source(const MessageType& type,
                                                     SourceExtent extent = SourceExtent::file);
[[nodiscard]] DYNMSG_API std::string to_proto_source(EnumType type,
                                                     SourceExtent extent = SourceExtent::file);
[[nodiscard]] DYNMSG_API std::string to_proto_source(Service service,
                                                     SourceExtent extent = SourceExtent::file);
/// The `rpc` statement alone.
[[nodiscard]] DYNMSG_API std::string to_proto_source(Method method);
/// The whole file.
[[nodiscard]] DYNMSG_API std::string to_proto_source(SchemaFile file);

/// Where a schema uses a type. Each list is sorted by full name, and its items are valid while
/// anything holds the schema.
struct TypeUses {
  std::vector<Field> fields;  ///< Extensions too, and maps whose values have the type.
  std::vector<Method> methods;
};

[[nodiscard]] DYNMSG_API TypeUses uses_of(const MessageType& type);
[[nodiscard]] DYNMSG_API TypeUses uses_of(EnumType type);

}  // namespace dynmsg
