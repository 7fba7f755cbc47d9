#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <dynmsg/explain.hpp>
#include <dynmsg/json_writer.hpp>

namespace dynmsg::detail {

/// The offsets at which a part of a record begins and ends.
using ByteRange = std::pair<std::size_t, std::size_t>;

/// The JSON that a report's page is built from. page/model.js describes its layout.
class PageData {
 public:
  PageData();

  /// A record has depth 0, and its name for a step.
  void add_node(const Annotation& annotation, std::size_t depth, std::string_view step);
  /// The ranges that the hex view has, in ascending order. Once for each record.
  void add_bytes(std::string_view record, const std::vector<ByteRange>& ranges);

  /// Has no `<`, so it cannot end the script element around it.
  [[nodiscard]] std::string json(std::string_view title,
                                 const std::vector<std::string>& notes) const;

 private:
  std::size_t text_index(std::string_view text);
  std::size_t kind_index(const Annotation& annotation);

  // Arrays that are still open.
  JsonWriter texts_{0};
  JsonWriter kinds_{0};
  JsonWriter nodes_{0};
  JsonWriter bytes_{0};
  std::unordered_map<std::string, std::size_t> text_indexes_;
  std::unordered_map<std::string, std::size_t> kind_indexes_;
};

}  // namespace dynmsg::detail
