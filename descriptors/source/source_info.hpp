#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "descriptors/source/descriptor.hpp"
#include "descriptors/source/tokenizer.hpp"

namespace dynmsg::detail {

/// The locations of one file, on their way to a `SourceCodeInfo`. The first is the file's own.
class SourceLocations {
 public:
  using Id = std::uint32_t;
  static constexpr int no_step = -1;

  [[nodiscard]] bool empty() const noexcept { return locations_.empty(); }
  void reserve(std::size_t count) { locations_.reserve(count); }

  /// Adds the location whose path is its parent's and up to two more steps. It spans the token.
  Id add(Id parent, int step, int next_step, const Token& token) {
    locations_.push_back(
        {parent, {step, next_step}, {token.line, token.column, token.line, token.end_column}});
    return static_cast<Id>(locations_.size() - 1);
  }
  void end_at(Id location, const Token& token) noexcept {
    locations_[location].span[2] = token.line;
    locations_[location].span[3] = token.end_column;
  }
  /// Keeps the comments in `memory`, and returns the copies of the first two.
  Annotations set_comments(Id location, std::string_view leading, std::string_view trailing,
                           std::span<const std::string> detached, SchemaMemory& memory);
  /// Replaces the steps that follow the parent's path.
  void set_steps(Id location, std::span<const int> steps, SchemaMemory& memory);

  /// Appends the `SourceCodeInfo`'s fields.
  void serialize(std::string& out) const;

 private:
  /// What few locations have, in wire format.
  struct Extra {
    std::string_view steps;
    std::string_view comments;
  };
  struct Location {
    Id parent;
    std::array<int, 2> steps;
    std::array<int, 4> span;
    std::uint32_t extra = 0;  ///< A position in `extras_` plus one, or 0.
  };

  Extra& extra_of(Id location);
  char* write_path(const Location& location, char* at) const;

  std::vector<Location> locations_;
  std::vector<Extra> extras_;
  std::string buffer_;
};

/// One location of a serialized `SourceCodeInfo`.
struct SourceLocation {
  std::vector<int> path;
  std::vector<int> span;
  Annotations comments;

  /// Throws `DamagedBytes`.
  void read(std::string_view bytes);
};

}  // namespace dynmsg::detail
