#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/diff/alignment.hpp"

namespace dynmsg::detail {

using Match = Both<std::size_t>;

/// The indexes of a long common subsequence, in ascending order. Elements match if their hashes
/// are equal and `confirm`, unless it is empty, agrees. It is a longest one if that leaves out at
/// most 256 elements. Takes O(n log n) at worst.
[[nodiscard]] std::vector<Match> common_subsequence(
    const Both<std::vector<std::uint64_t>>& hashes,
    const std::function<bool(std::size_t, std::size_t)>& confirm);

}  // namespace dynmsg::detail
