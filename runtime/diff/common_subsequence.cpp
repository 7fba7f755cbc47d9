#include "runtime/diff/common_subsequence.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <utility>

namespace dynmsg::detail {
namespace {

constexpr std::ptrdiff_t edits_per_round = 256;

/// Myers' O(ND) search, cut into rounds of bounded D so that it stays linear.
template <class Equal>
class EditSearch {
 public:
  explicit EditSearch(Equal equal) : equal_(std::move(equal)) {}

  /// Follows the path that gets furthest towards `end`, and returns where it stops.
  Match round(Match begin, Match end, std::vector<Match>& matches) {
    begin_ = begin;
    width_ = static_cast<std::ptrdiff_t>(end[0] - begin[0]);
    height_ = static_cast<std::ptrdiff_t>(end[1] - begin[1]);
    reached_.clear();
    for (std::ptrdiff_t edits = 0;; ++edits) {
      // The furthest on both sides together, and of those the nearest to the main diagonal.
      std::tuple<std::ptrdiff_t, std::ptrdiff_t, std::ptrdiff_t> best{-1, 0, 0};
      for (std::ptrdiff_t diagonal = -edits; diagonal <= edits; diagonal += 2) {
        std::ptrdiff_t x = entry(edits, diagonal).first;
        while (x >= 0 && x < width_ && x - diagonal < height_ && equal_(point(x, diagonal))) ++x;
        reached_.push_back(x);
        if (x >= 0) best = std::max(best, {2 * x - diagonal, -std::abs(diagonal), diagonal});
      }
      if (std::get<0>(best) == width_ + height_ || edits == edits_per_round) {
        return trace_back(edits, std::get<2>(best), matches);
      }
    }
  }

  void all_rounds(Match begin, Match end, std::vector<Match>& matches) {
    while (begin[0] < end[0] && begin[1] < end[1]) begin = round(begin, end, matches);
  }

 private:
  [[nodiscard]] Match point(std::ptrdiff_t x, std::ptrdiff_t diagonal) const {
    return {begin_[0] + static_cast<std::size_t>(x),
            begin_[1] + static_cast<std::size_t>(x - diagonal)};
  }

  /// How far a path with so many edits gets on the old side; -1 if none ends on the diagonal.
  [[nodiscard]] std::ptrdiff_t reached(std::ptrdiff_t edits, std::ptrdiff_t diagonal) const {
    if (std::abs(diagonal) > edits) return -1;
    return reached_[static_cast<std::size_t>((edits * (edits + 1) + diagonal + edits) / 2)];
  }

  /// Where that path is just after its last edit, and from which diagonal it came.
  [[nodiscard]] std::pair<std::ptrdiff_t, std::ptrdiff_t> entry(std::ptrdiff_t edits,
                                                                std::ptrdiff_t diagonal) const {
    if (edits == 0) return {0, 0};
    std::ptrdiff_t by_adding = reached(edits - 1, diagonal + 1);
    if (by_adding - diagonal > height_) by_adding = -1;
    const std::ptrdiff_t left = reached(edits - 1, diagonal - 1);
    if (left >= 0 && left < width_ && left >= by_adding) return {left + 1, diagonal - 1};
    return {by_adding, diagonal + 1};
  }

  Match trace_back(std::ptrdiff_t edits, std::ptrdiff_t diagonal, std::vector<Match>& matches) {
    const Match stop = point(reached(edits, diagonal), diagonal);
    const auto first = static_cast<std::ptrdiff_t>(matches.size());
    for (; edits >= 0; --edits) {
      const auto [start, previous] = entry(edits, diagonal);
      for (std::ptrdiff_t x = reached(edits, diagonal); x > start; --x) {
        matches.push_back(point(x - 1, diagonal));
      }
      diagonal = previous;
    }
    std::reverse(matches.begin() + first, matches.end());
    return stop;
  }

  Equal equal_;
  Match begin_{};
  std::ptrdiff_t width_ = 0;
  std::ptrdiff_t height_ = 0;
  std::vector<std::ptrdiff_t> reached_;
};

/// The elements whose hash occurs on both sides, and the pairs of them whose hash occurs just once
/// on each. Those are in the old side's order, and count only shared elements.
struct Shared {
  Both<std::vector<std::size_t>> indexes;
  std::vector<Match> unique;
};

Shared find_shared(const Both<std::vector<std::uint64_t>>& hashes) {
  // The new side's elements are numbered after the old side's.
  const std::size_t old_size = hashes[0].size();
  std::vector<std::pair<std::uint64_t, std::size_t>> sorted;
  sorted.reserve(old_size + hashes[1].size());
  for (const auto& side : hashes) {
    for (const std::uint64_t hash : side) sorted.emplace_back(hash, sorted.size());
  }
  std::sort(sorted.begin(), sorted.end());

  std::vector<bool> is_shared(sorted.size());
  Shared shared;
  for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
    while (last != sorted.end() && last->first == first->first) ++last;
    if (first->second >= old_size || last[-1].second < old_size) continue;
    for (auto at = first; at != last; ++at) is_shared[at->second] = true;
    if (last - first == 2) shared.unique.push_back({first->second, last[-1].second});
  }
  std::vector<std::size_t> ranks(sorted.size());
  for (std::size_t at = 0; at < ranks.size(); ++at) {
    std::vector<std::size_t>& indexes = shared.indexes[at < old_size ? 0 : 1];
    ranks[at] = indexes.size();
    if (is_shared[at]) indexes.push_back(at < old_size ? at : at - old_size);
  }
  for (Match& pair : shared.unique) pair = {ranks[pair[0]], ranks[pair[1]]};
  std::sort(shared.unique.begin(), shared.unique.end());
  return shared;
}

/// The most pairs that ascend on the new side too, by patience sorting.
std::vector<Match> longest_ascending(const std::vector<Match>& pairs) {
  std::vector<std::size_t> tails;
  std::vector<std::size_t> previous(pairs.size());
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    const auto pile = std::partition_point(tails.begin(), tails.end(), [&](std::size_t tail) {
      return pairs[tail][1] < pairs[at][1];
    });
    previous[at] = pile == tails.begin() ? absent : pile[-1];
    (pile == tails.end() ? tails.emplace_back() : *pile) = at;
  }
  std::vector<Match> chain;
  for (std::size_t at = tails.empty() ? absent : tails.back(); at != absent; at = previous[at]) {
    chain.push_back(pairs[at]);
  }
  std::reverse(chain.begin(), chain.end());
  return chain;
}

}  // namespace

std::vector<Match> common_subsequence(
    const Both<std::vector<std::uint64_t>>& hashes,
    const std::function<bool(std::size_t, std::size_t)>& confirm) {
  const auto equal = [&](Match at) {
    return hashes[0][at[0]] == hashes[1][at[1]] && (!confirm || confirm(at[0], at[1]));
  };
  std::vector<Match> matches;
  const Match sizes{hashes[0].size(), hashes[1].size()};
  if (sizes[0] == 0 || sizes[1] == 0 || EditSearch(equal).round({}, sizes, matches) == sizes) {
    return matches;
  }

  // Far apart. Leave out what cannot match, and search between elements that can match only once.
  const Shared shared = find_shared(hashes);
  const auto original = [&](Match at) {
    return Match{shared.indexes[0][at[0]], shared.indexes[1][at[1]]};
  };
  const Match end{shared.indexes[0].size(), shared.indexes[1].size()};
  EditSearch search([&](Match at) { return equal(original(at)); });
  const std::vector<Match> anchors = longest_ascending(shared.unique);
  matches.clear();
  Match begin{};
  for (const Match anchor : anchors) {
    if (!equal(original(anchor))) continue;
    search.all_rounds(begin, anchor, matches);
    matches.push_back(anchor);
    begin = {anchor[0] + 1, anchor[1] + 1};
  }
  search.all_rounds(begin, end, matches);

  // Among many repeats, a few unique elements that moved are poor anchors.
  if (!anchors.empty() && 2 * anchors.size() < std::min(end[0], end[1])) {
    std::vector<Match> unanchored;
    search.all_rounds({}, end, unanchored);
    if (unanchored.size() > matches.size()) matches = std::move(unanchored);
  }
  for (Match& match : matches) match = original(match);
  return matches;
}

}  // namespace dynmsg::detail
