#pragma once

#include <cstddef>
#include <functional>

namespace dynmsg::detail {

/// Calls `work` with each index below `count`, on all cores if the indexes are many. Throws the
/// calls' errors together, in order of index.
void for_each_file(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace dynmsg::detail
