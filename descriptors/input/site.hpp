#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "descriptors/input/input_file.hpp"

namespace dynmsg::detail {

/// An element of a file, or a part of one. It refers to the site that it was made from, and costs
/// nothing until it fails.
struct Site {
  const InputFile* file;
  const Site* parent = nullptr;
  int number = 0;  ///< Of the field in the parent's descriptor.
  int index = -1;  ///< In that field, if it is a list.
  std::string_view name{};
  bool is_sibling = false;  ///< Of its parent, as an enum's values are.

  [[nodiscard]] Site child(int list_number, std::size_t position, const ElementProto& proto) const {
    return {file, this, list_number, static_cast<int>(position), proto.name};
  }
  [[nodiscard]] Site child(int list_number, std::size_t position,
                           const EnumValueProto& proto) const {
    return {file, this, list_number, static_cast<int>(position), proto.name, true};
  }
  /// The same element, placed at one of its descriptor's fields.
  [[nodiscard]] Site part(int field_number, int position = -1) const {
    return {file, this, field_number, position};
  }

  /// Empty for the file itself and its parts.
  [[nodiscard]] std::string full_name() const;
  /// The full name of what encloses the element; the package, for the file.
  [[nodiscard]] std::string scope() const;
  /// As in `SourceCodeInfo`.
  [[nodiscard]] std::vector<int> path() const;

  /// The error, with the element's name and, if the file has source info, its line and column.
  [[nodiscard]] SchemaError error(std::string message, std::string hint = {},
                                  ErrorCode code = ErrorCode::invalid_schema) const;
  [[noreturn]] void fail(std::string message, std::string hint = {},
                         ErrorCode code = ErrorCode::invalid_schema) const;
  /// The same at a byte of the element's text, if that lies in the file's source.
  [[noreturn]] void fail_at(const char* text, std::string message, std::string hint = {},
                            ErrorCode code = ErrorCode::invalid_schema) const;
};

}  // namespace dynmsg::detail
