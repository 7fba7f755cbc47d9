#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/query.hpp>

#include "runtime/query/eval/node.hpp"

namespace dynmsg::detail::cel {

/// All that a `Query` holds.
struct Plan {
  Settings settings;
  std::optional<MessageType> record;
  std::string text;
  const void* record_identity = nullptr;
  std::size_t variable_count = 0;
  std::string result_type{};
  std::optional<QueryKind> required_kind{};  ///< Where checking could not make sure of it.
  std::vector<std::string> paths{};
  QueryArena constants{};
  NodePointer root{};
  /// The root's, if the query has no variables and no kind to check.
  const ScalarReader* scalar = nullptr;
};

/// Fills in a plan that has its settings, record and text. Throws `Exception`, placed at a byte.
void make_plan(Plan& plan, const QueryOptions& options);

}  // namespace dynmsg::detail::cel
