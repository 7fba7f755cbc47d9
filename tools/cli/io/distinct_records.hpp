#pragma once

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>
#include <unordered_map>

namespace dynmsg::cli {

/// An exact set of byte strings whose memory follows their number. The latest are in memory, and
/// the rest in a temporary file that has no name. Trouble with that file throws.
class DistinctRecords {
 public:
  /// Returns whether the bytes are new. Equal bytes must come with equal hashes.
  bool insert(std::size_t hash, std::string_view bytes);
  [[nodiscard]] std::size_t size() const { return extents_.size(); }

 private:
  /// In the file followed by `recent_`.
  struct Extent {
    std::uint64_t offset;
    std::size_t size;
  };

  [[nodiscard]] bool holds(const Extent& extent, std::string_view bytes);
  void spill();

  std::unordered_multimap<std::size_t, Extent> extents_;
  std::fstream file_;
  std::uint64_t file_size_ = 0;
  std::string recent_;
  std::string read_back_;
};

}  // namespace dynmsg::cli
