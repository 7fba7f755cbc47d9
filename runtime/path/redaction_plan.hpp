#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

#include <dynmsg/redact.hpp>

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// The secret fields of a schema.
struct RedactionPlan {
  Schema schema;
  RedactOptions options;
  std::vector<Field> fields{};
  std::unordered_set<const FieldDef*> secrets{};
  std::unordered_set<std::string_view> names{};  ///< The full name for an extension.

  [[nodiscard]] static Result<RedactionPlan> make(const Schema& schema,
                                                  const RedactOptions& options);

  /// The equal type of this schema, whose options count. Throws if there is none.
  [[nodiscard]] const MessageDef& own_type(const MessageDef& type) const;
};

}  // namespace dynmsg::detail
