#pragma once

#include <dynmsg/query.h>
#include <dynmsg/query.hpp>

#include "runtime/capi/c_options.hpp"

namespace dynmsg::detail::cel {

[[nodiscard]] inline QueryLimits limits_from_c(const dynmsg_query_options* options) {
  const auto given = options_at(options);
  QueryLimits limits;
  set_unless_zero(limits.max_length, given.max_length);
  set_unless_zero(limits.max_depth, given.max_depth);
  set_unless_zero(limits.max_cost, given.max_cost);
  set_unless_zero(limits.max_memory, given.max_memory);
  return limits;
}

}  // namespace dynmsg::detail::cel
