#include "runtime/diff/alignment.hpp"

#include <algorithm>
#include <utility>

#include "runtime/diff/common_subsequence.hpp"

namespace dynmsg::detail {
namespace {

/// A stretch of both sequences.
struct Gap {
  Both<std::size_t> begin;
  Both<std::size_t> end;

  [[nodiscard]] std::size_t size(std::size_t side) const { return end[side] - begin[side]; }
};

void pair_by_position(const Gap& gap, std::vector<Edit>& edits) {
  for (std::size_t at = 0; at < std::max(gap.size(0), gap.size(1)); ++at) {
    edits.push_back({at < gap.size(0) ? gap.begin[0] + at : absent,
                     at < gap.size(1) ? gap.begin[1] + at : absent});
  }
}

/// Pairs elements in order so that the pairs are as alike as can be. The table of best scores is
/// filled only in a band along its diagonal, which keeps it linear in size.
void pair_by_similarity(const Sequences& sequences, const Gap& gap, std::vector<Edit>& edits) {
  const std::size_t rows = gap.size(0);
  const std::size_t columns = gap.size(1);
  const std::size_t reach = 32 * (columns / rows + 1);
  const auto first_column = [&](std::size_t row) {
    return std::max(row * columns / rows, reach) - reach;
  };
  const auto last_column = [&](std::size_t row) {
    return std::min(row * columns / rows + reach, columns);
  };
  std::vector<Sketch> sketches;
  sketches.reserve(columns);
  for (std::size_t at = gap.begin[1]; at < gap.end[1]; ++at) {
    sketches.push_back(sequences.sketch(1, at));
  }

  enum class Move : std::uint8_t { add, remove, pair };
  const std::size_t width = std::min(2 * reach, columns) + 1;
  std::vector<Move> moves((rows + 1) * width, Move::add);
  const auto move_at = [&](std::size_t row, std::size_t column) -> Move& {
    return moves[row * width + column - first_column(row)];
  };
  std::vector<std::uint64_t> above(columns + 1);
  std::vector<std::uint64_t> scores(columns + 1);
  for (std::size_t row = 1; row <= rows; ++row, above.swap(scores)) {
    const Sketch sketch = sequences.sketch(0, gap.begin[0] + row - 1);
    const Both<std::size_t> band{first_column(row), last_column(row)};
    const Both<std::size_t> band_above{first_column(row - 1), last_column(row - 1)};
    Move* move = &move_at(row, band[0]);
    for (std::size_t column = band[0]; column <= band[1]; ++column, ++move) {
      std::uint64_t best = column > band[0] ? scores[column - 1] : 0;
      if (column <= band_above[1] && (column == band[0] || above[column] > best)) {
        best = above[column];
        *move = Move::remove;
      }
      if (column > band_above[0] && column - 1 <= band_above[1]) {
        // Squared, so that one close pair beats two distant ones. Any pair beats none.
        const std::uint64_t similarity = sketch.similarity(sketches[column - 1]);
        if (const std::uint64_t score = above[column - 1] + 1 + similarity * similarity;
            score > best) {
          best = score;
          *move = Move::pair;
        }
      }
      scores[column] = best;
    }
  }

  const auto first = static_cast<std::ptrdiff_t>(edits.size());
  for (std::size_t row = rows, column = columns; row + column > 0;) {
    const Move move = move_at(row, column);
    edits.push_back({move == Move::add ? absent : gap.begin[0] + --row,
                     move == Move::remove ? absent : gap.begin[1] + --column});
  }
  std::reverse(edits.begin() + first, edits.end());
}

void pair_up(const Sequences& sequences, const Gap& gap, std::vector<Edit>& edits) {
  const bool has_choice = gap.size(0) != 0 && gap.size(1) != 0 && gap.size(0) + gap.size(1) > 2;
  if (has_choice && sequences.sketch) return pair_by_similarity(sequences, gap, edits);
  pair_by_position(gap, edits);
}

/// Replaces the edits by changes in place, if those are fewer.
void try_in_place(const Sequences& sequences, const Gap& gap, std::vector<Edit>& edits) {
  const std::size_t too_many = edits.size() + (sequences.favours_position ? 1 : 0);
  std::vector<Edit> in_place;
  for (std::size_t at = gap.begin[0]; at < gap.end[0] && in_place.size() < too_many; ++at) {
    if (!sequences.same(at, at)) in_place.push_back({at, at});
  }
  if (in_place.size() < too_many) edits = std::move(in_place);
}

}  // namespace

void Sketch::add(std::uint64_t leaf_hash) noexcept {
  std::uint16_t& highest = highest_[leaf_hash % highest_.size()];
  highest = std::max(highest, static_cast<std::uint16_t>((leaf_hash >> 48) | 1));
}

unsigned Sketch::similarity(const Sketch& other) const noexcept {
  std::uint16_t equal = 0;
  std::uint16_t unused = 0;
  for (std::size_t at = 0; at < highest_.size(); ++at) {
    equal += highest_[at] == other.highest_[at] ? 1 : 0;
    unused += (highest_[at] | other.highest_[at]) == 0 ? 1 : 0;
  }
  const auto used = static_cast<unsigned>(highest_.size()) - unused;
  return used == 0 ? 0 : 256U * (equal - unused) / used;
}

std::vector<Edit> align_in_order(const Sequences& sequences) {
  Gap middle{{0, 0}, sequences.sizes};
  const auto has_both = [&] { return middle.size(0) != 0 && middle.size(1) != 0; };
  while (has_both() && sequences.same(middle.begin[0], middle.begin[1])) {
    middle.begin = {middle.begin[0] + 1, middle.begin[1] + 1};
  }
  while (has_both() && sequences.same(middle.end[0] - 1, middle.end[1] - 1)) {
    middle.end = {middle.end[0] - 1, middle.end[1] - 1};
  }
  std::vector<Edit> edits;
  if (!has_both() || middle.size(0) + middle.size(1) == 2) {
    pair_by_position(middle, edits);
    return edits;
  }

  Both<std::vector<std::uint64_t>> hashes;
  for (const std::size_t side : {0U, 1U}) {
    hashes[side].reserve(middle.size(side));
    for (std::size_t at = middle.begin[side]; at < middle.end[side]; ++at) {
      hashes[side].push_back(sequences.summary(side, at).hash);
    }
  }
  const std::size_t start = middle.begin[0];
  std::function<bool(std::size_t, std::size_t)> confirm;
  if (sequences.loose_hashes) {
    confirm = [&](std::size_t before, std::size_t after) {
      return sequences.same(start + before, start + after);
    };
  }
  Both<std::size_t> next = middle.begin;
  for (const Match& found : common_subsequence(hashes, confirm)) {
    const Match match{start + found[0], start + found[1]};
    if (!confirm && !sequences.same(match[0], match[1])) continue;
    pair_up(sequences, {next, match}, edits);
    next = {match[0] + 1, match[1] + 1};
  }
  pair_up(sequences, {next, middle.end}, edits);
  // In a list of messages, a pair may stand for many differences, so counting says little.
  if (middle.size(0) == middle.size(1) && !sequences.sketch) try_in_place(sequences, middle, edits);
  return edits;
}

}  // namespace dynmsg::detail
