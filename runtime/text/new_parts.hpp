#pragma once

#include <string>

#include <dynmsg/options.hpp>

#include "runtime/message/storage.hpp"

namespace dynmsg::detail {

/// Prints the parts that an edit adds to a text, as `TextPatcher` takes them. Throws past a limit.
struct PartPrinter {
  Limits limits;

  /// All fields of a message.
  [[nodiscard]] std::string fields(Source message) const;
  [[nodiscard]] std::string unknown_fields(Source message) const;
  /// One value of a field that is no map.
  [[nodiscard]] std::string value(const FieldDef& field, const Cell& cell) const;
  [[nodiscard]] std::string entry(const FieldDef& map, const Entry& entry) const;
  /// Puts the field's name in front of a value or entry.
  [[nodiscard]] static std::string named(const FieldDef& field, const std::string& value);
};

}  // namespace dynmsg::detail
