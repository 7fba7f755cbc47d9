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
  /// Short ways to the root's value, where it has one and the query has no variables.
  const ScalarReader* scalar = nullptr;
  const RecordTest* test = nullptr;

  [[nodiscard]] static const Plan& of(const Query& query) { return *query.plan_; }
};

/// Fills in a plan that has its settings, record and text. Throws `Exception`, placed at a byte.
void make_plan(Plan& plan, const QueryOptions& options);

}  // namespace dynmsg::detail::cel
