#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <dynmsg/result.hpp>

namespace dynmsg::detail::mcap {

/// Schemas and channels stay in memory, since any later message may use them.
inline constexpr std::size_t most_catalog_bytes = std::size_t{256} << 20;

struct SchemaRecord {
  std::string name;
  std::string encoding;
  std::string data;  ///< For protobuf, a `FileDescriptorSet`.

  bool operator==(const SchemaRecord& other) const = default;
};

struct Channel {
  std::string topic;  ///< UTF-8.
  std::string encoding;
  const SchemaRecord* schema = nullptr;
  bool is_protobuf = false;  ///< With a schema.
  bool is_chosen = false;    ///< By its topic.
  std::uint64_t message_count = 0;
};

/// The schemas and channels that a log has defined so far. They never move.
class Catalog {
 public:
  /// No topics stand for all.
  explicit Catalog(std::vector<std::string> topics) : topics_(std::move(topics)) {}

  /// Each takes a record's content. A definition may come again, but must not change.
  [[nodiscard]] Result<void> add_schema(std::string_view content);
  [[nodiscard]] Result<void> add_channel(std::string_view content);

  [[nodiscard]] Channel* channel(std::uint16_t id) const noexcept {
    return id < channels_.size() ? channels_[id].get() : nullptr;
  }
  /// By id, with null where there is none.
  [[nodiscard]] const std::vector<std::unique_ptr<Channel>>& channels() const noexcept {
    return channels_;
  }
  [[nodiscard]] bool chooses_all() const noexcept { return topics_.empty(); }

 private:
  [[nodiscard]] Result<void> charge(std::size_t bytes);

  std::vector<std::string> topics_;
  std::map<std::uint16_t, SchemaRecord> schemas_;
  std::vector<std::unique_ptr<Channel>> channels_;
  std::size_t bytes_ = 0;
};

[[nodiscard]] Error catalog_too_large();

}  // namespace dynmsg::detail::mcap
