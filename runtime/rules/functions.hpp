#pragma once

#include <vector>

#include <dynmsg/query.hpp>

namespace dynmsg::detail::rules {

/// The functions that protovalidate adds to CEL.
[[nodiscard]] std::vector<QueryFunction> rule_functions();

}  // namespace dynmsg::detail::rules
