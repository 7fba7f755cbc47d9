#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// A top-level statement of a `.proto` file, as source.
struct SourcePiece {
  std::string text;
  std::vector<std::string> defines;  ///< Full names of types, services and extensions.
  std::vector<std::string> extends;
  std::vector<const ElementDef*> needs;
};

struct PrintedFile {
  std::string heading;  ///< The syntax and the package.
  std::string imports;  ///< As declared.
  SourcePiece options;
  std::vector<SourcePiece> pieces;
  std::string wanted;  ///< The definition that was asked for by name, without indentation.
};

[[nodiscard]] PrintedFile print_source(const FileDef& file, std::string_view wanted);

}  // namespace dynmsg::detail
