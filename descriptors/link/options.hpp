#pragma once

#include <array>
#include <string>
#include <string_view>

#include <dynmsg/result.hpp>

#include "descriptors/input/input_file.hpp"
#include "runtime/base/definitions.hpp"

// The parser leaves options as names and tokens. They are messages of types in the schema itself,
// so they are interpreted last.

namespace dynmsg::detail {

struct Linkage;

/// What only the engine can do.
struct OptionReader {
  /// Parses options, and gives their canonical bytes if `wants_bytes`.
  Result<std::string> (*parse)(const MessageDef& type, std::string_view bytes, bool wants_bytes);
  /// The canonical bytes of a message in the text format.
  Result<std::string> (*from_text)(const MessageDef& type, std::string_view text);
  /// An options type of the `descriptor.proto` that stands in where a schema has none.
  const MessageDef& (*builtin_type)(std::string_view full_name);
};

/// The options type of each kind of element.
class OptionTypes {
 public:
  /// The schema must have its tables, and outlive this.
  OptionTypes(const Linkage& linkage, const OptionReader& reader);

  /// Null if the schema has none.
  [[nodiscard]] const MessageDef* own(ElementKind kind) const {
    return own_[static_cast<std::size_t>(kind) - 1];
  }
  /// Whether those are from the built-in `descriptor.proto`.
  [[nodiscard]] bool is_builtin() const { return is_builtin_; }
  [[nodiscard]] const MessageDef& builtin(ElementKind kind) const {
    return reader_.builtin_type(info(kind).options_type);
  }
  /// The type that `Element::options` uses.
  [[nodiscard]] const MessageDef& of(ElementKind kind) const {
    return own(kind) != nullptr ? *own(kind) : builtin(kind);
  }
  [[nodiscard]] const OptionReader& reader() const { return reader_; }

 private:
  OptionReader reader_;
  std::array<const MessageDef*, static_cast<std::size_t>(ElementKind::method)> own_{};
  bool is_builtin_ = false;
};

/// Interprets and checks the options of all files, and gives each its serialized descriptor.
/// Unless it `keeps_inputs`, the files are of no further use.
void complete_files(Linkage& linkage, const OptionTypes& types, bool keeps_inputs);

/// Puts the options in a completed file's descriptor, not those in the schema, in canonical form.
void canonicalize_options(InputFile& file, const OptionTypes& types);

}  // namespace dynmsg::detail
