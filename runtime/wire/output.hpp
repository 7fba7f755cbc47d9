#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/fwd.hpp>

namespace dynmsg::detail {

/// Bytes written from last to first, so that a submessage's length is known when its turn comes.
/// They lie in pieces that never move: scratch memory, and large values where they already are.
///
/// The writer holds the position, a pointer to the first byte so far, and passes it in and out.
class BackwardOutput {
 public:
  /// What `room` guarantees: enough for a tag, a varint and short text, with their scribbling.
  static constexpr std::size_t slack = 64;

  /// Bytes that exist elsewhere, or a hole for a message that is written later.
  struct Piece {
    const char* data;
    std::size_t size;
    Source hole{};
  };

  /// Thrown as soon as it shows that the output passes its limit.
  struct TooLarge {};

  explicit BackwardOutput(std::size_t limit) noexcept : limit_(limit) {}
  BackwardOutput(const BackwardOutput&) = delete;
  BackwardOutput& operator=(const BackwardOutput&) = delete;

  [[nodiscard]] char* start() noexcept { return piece_end_; }
  [[nodiscard]] std::size_t written(const char* at) const noexcept {
    return origin_ - reinterpret_cast<std::uintptr_t>(at);
  }

  /// The same position, with at least `size + slack` free bytes before it.
  [[nodiscard, gnu::always_inline]] char* room(char* at, std::size_t size = 0) {
    if (at - floor_ < static_cast<std::ptrdiff_t>(size)) [[unlikely]] {
      return new_scratch(at, size);
    }
    return at;
  }

  /// Adds bytes that outlive the output, and leaves `slack` before them.
  [[nodiscard]] char* add_lasting(char* at, std::string_view bytes);
  /// Adds a copy of any bytes, and leaves `slack` before them.
  [[nodiscard]] char* add_copy(char* at, std::string_view bytes);
  [[nodiscard]] char* add_piece(char* at, const Piece& piece);

  /// There must be no holes. Pieces may lie in `out`, as those of a message that borrows from it.
  void append_to(std::string& out, const char* at) const;

  /// Whether the first piece is all of the output.
  [[nodiscard]] bool is_whole() const noexcept { return later_.empty(); }
  [[nodiscard]] std::string_view first_piece(const char* at) const noexcept {
    return {at, static_cast<std::size_t>(piece_end_ - at)};
  }

  /// Calls `visit(piece)` from first to last.
  template <class Visit>
  void for_each_piece(const char* at, Visit&& visit) const {
    visit(Piece{at, first_piece(at).size()});
    for (auto piece = later_.rbegin(); piece != later_.rend(); ++piece) visit(*piece);
  }

  /// Where machine code finds what `written` counts from, and what `room` compares with.
  [[nodiscard]] static constexpr std::size_t origin_offset() noexcept {
    return offsetof(BackwardOutput, origin_);
  }
  [[nodiscard]] static constexpr std::size_t floor_offset() noexcept {
    return offsetof(BackwardOutput, floor_);
  }

 private:
  void end_piece(char* at);
  char* new_scratch(char* at, std::size_t size);

  std::array<char, 8192> first_scratch_;
  char* floor_ = first_scratch_.data() + slack;
  char* piece_end_ = first_scratch_.data() + first_scratch_.size();
  std::uintptr_t origin_ = reinterpret_cast<std::uintptr_t>(piece_end_);
  std::size_t limit_;
  std::vector<Piece> later_;  // Last first.
  std::vector<std::unique_ptr<char[]>> scratch_;
};

}  // namespace dynmsg::detail
