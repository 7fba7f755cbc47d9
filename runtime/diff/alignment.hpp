#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

// Deciding which elements of two sequences correspond, in time close to linear in their length.

namespace dynmsg::detail {

/// Something of the old side at 0, and of the new side at 1.
template <class T>
using Both = std::array<T, 2>;

/// A sample of an element's leaves. Two sketches agree in about the share of places in which their
/// elements agree in leaves.
class Sketch {
 public:
  void add(std::uint64_t leaf_hash) noexcept;
  /// From 0 to 256.
  [[nodiscard]] unsigned similarity(const Sketch& other) const noexcept;

 private:
  std::array<std::uint16_t, 64> highest_{};
};

struct Summary {
  std::uint64_t hash = 0;  ///< Equal for elements that are the same.
  long double weight = 0;  ///< Close for elements that are the same within a tolerance.
  long double margin = 0;  ///< Such weights differ by at most the sum of their margins.

  [[nodiscard]] bool rules_out(const Summary& other) const noexcept;
};

struct Sequences {
  Both<std::size_t> sizes{};
  std::function<bool(std::size_t before, std::size_t after)> same{};
  std::function<Summary(std::size_t side, std::size_t index)> summary{};
  /// Empty for elements that have no parts.
  std::function<Sketch(std::size_t side, std::size_t index)> sketch{};
  /// For `align_in_any_order`, if elements have keys.
  std::function<std::uint64_t(std::size_t side, std::size_t index)> key_hash{};
  /// Whether it is common for elements with equal hashes not to be the same.
  bool loose_hashes = false;
  /// Whether to prefer changes in place to as many insertions and removals.
  bool favours_position = false;
};

/// The indexes of a changed element. One is `absent` if it was added or removed.
using Edit = Both<std::size_t>;
inline constexpr std::size_t absent = SIZE_MAX;

/// All elements that are not paired with one that is the same, in ascending order on both sides.
/// Up to 256 insertions and removals, the fewest are found; beyond that, nearly the fewest.
[[nodiscard]] std::vector<Edit> align_in_order(const Sequences& sequences);

/// The same where order does not count: the removed elements, and then the rest.
[[nodiscard]] std::vector<Edit> align_in_any_order(const Sequences& sequences);

/// Whether that would find no edit. It stops at the first element that has no partner, so that
/// nested sets do not multiply the work at each level.
[[nodiscard]] bool same_in_any_order(const Sequences& sequences);

}  // namespace dynmsg::detail
