// Alignment where order does not count.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "runtime/diff/alignment.hpp"

namespace dynmsg::detail {
namespace {

struct Ranked {
  Summary summary;
  std::size_t index;

  bool operator<(const Ranked& other) const {
    return std::tie(summary.hash, summary.weight, index) <
           std::tie(other.summary.hash, other.summary.weight, other.index);
  }
};

/// Walks both sides in the order of their summaries, and pairs neighbours that `match` takes.
class SortedMatcher {
 public:
  using Summarize = std::function<Summary(std::size_t side, std::size_t index)>;
  using TryMatch = std::function<bool(std::size_t before, std::size_t after)>;

  SortedMatcher(const Both<std::vector<std::size_t>>& indexes, const Summarize& summarize,
                TryMatch match)
      : match_(std::move(match)) {
    for (const std::size_t side : {0U, 1U}) {
      sorted_[side].reserve(indexes[side].size());
      for (const std::size_t at : indexes[side]) sorted_[side].push_back({summarize(side, at), at});
      std::sort(sorted_[side].begin(), sorted_[side].end());
      next_[side] = sorted_[side].begin();
    }
  }

  /// Pairs what it can, and returns the elements that are left.
  Both<std::vector<std::size_t>> unpaired() {
    Both<std::vector<std::size_t>> left;
    while (!done(0) && !done(1)) {
      if (hashes_agree() && (search(1) == Search::paired || search(0) == Search::paired)) continue;
      const std::size_t side = *next_[0] < *next_[1] ? 0 : 1;
      left[side].push_back(next_[side]++->index);
    }
    for (const std::size_t side : {0U, 1U}) {
      while (!done(side)) left[side].push_back(next_[side]++->index);
    }
    return left;
  }

  /// Whether that would leave none.
  bool pairs_all() {
    while (!done(0) && !done(1) && hashes_agree()) {
      const Search outcome = search(1);
      if (outcome == Search::no_partner) return false;
      if (outcome == Search::gave_up && search(0) != Search::paired) return false;
    }
    return done(0) && done(1);
  }

 private:
  enum class Search : std::uint8_t { paired, no_partner, gave_up };

  [[nodiscard]] bool done(std::size_t side) const { return next_[side] == sorted_[side].end(); }
  [[nodiscard]] bool hashes_agree() const {
    return next_[0]->summary.hash == next_[1]->summary.hash;
  }

  /// Seeks a partner for the next element of `side`. Within a tolerance, the order of weights is
  /// only nearly the same on both sides. The search for side 1 comes first, and tries the two
  /// heads.
  Search search(std::size_t side) {
    constexpr std::ptrdiff_t lookahead = 16;
    const Ranked& own = *next_[side];
    const auto first = next_[1 - side];
    for (auto at = first + (side == 0 ? 1 : 0); at != sorted_[1 - side].end(); ++at) {
      if (at->summary.hash != own.summary.hash) break;
      if (at - first > lookahead) return Search::gave_up;
      if (own.summary.rules_out(at->summary)) continue;
      if (side == 0 ? match_(own.index, at->index) : match_(at->index, own.index)) {
        std::rotate(first, at, at + 1);
        next_ = {next_[0] + 1, next_[1] + 1};
        return Search::paired;
      }
    }
    return Search::no_partner;
  }

  TryMatch match_;
  Both<std::vector<Ranked>> sorted_;
  Both<std::vector<Ranked>::iterator> next_;
};

Both<std::vector<std::size_t>> all_indexes(const Sequences& sequences) {
  Both<std::vector<std::size_t>> indexes;
  for (const std::size_t side : {0U, 1U}) {
    indexes[side].resize(sequences.sizes[side]);
    std::iota(indexes[side].begin(), indexes[side].end(), 0);
  }
  return indexes;
}

}  // namespace

bool Summary::rules_out(const Summary& other) const noexcept {
  return std::abs(weight - other.weight) > margin + other.margin;
}

std::vector<Edit> align_in_any_order(const Sequences& sequences) {
  Both<std::vector<std::size_t>> left =
      SortedMatcher(all_indexes(sequences), sequences.summary, sequences.same).unpaired();

  std::vector<Edit> edits;
  if (sequences.key_hash) {
    const auto by_key = [&](std::size_t side, std::size_t at) {
      return Summary{.hash = sequences.key_hash(side, at)};
    };
    const auto take = [&](std::size_t before, std::size_t after) {
      edits.push_back({before, after});
      return true;
    };
    left = SortedMatcher(left, by_key, take).unpaired();
  }
  for (const std::size_t at : left[0]) edits.push_back({at, absent});
  for (const std::size_t at : left[1]) edits.push_back({absent, at});
  const auto rank = [](const Edit& edit) {
    return std::tuple(edit[1] != absent, edit[1], edit[0]);
  };
  std::sort(edits.begin(), edits.end(),
            [&](const Edit& first, const Edit& second) { return rank(first) < rank(second); });
  return edits;
}

bool same_in_any_order(const Sequences& sequences) {
  return SortedMatcher(all_indexes(sequences), sequences.summary, sequences.same).pairs_all();
}

}  // namespace dynmsg::detail
