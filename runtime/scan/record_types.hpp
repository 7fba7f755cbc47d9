#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <dynmsg/scan.hpp>
#include <dynmsg/schema.hpp>

#include "runtime/scan/schema_cache.hpp"
#include "runtime/stream/mcap/catalog.hpp"
#include "runtime/stream/reader_access.hpp"

namespace dynmsg::detail {

/// What the records of one channel, or of one kind of envelope, share.
struct RecordLabel {
  enum class Fate : std::uint8_t { given, given_as_other_version, passed_over };

  const MessageType* type = nullptr;
  std::size_t header_size = 0;
  std::optional<std::string> topic{};  ///< Only in a log.
  Fate fate = Fate::given;
};

namespace scan {

/// Keeps labels and their types for the records that point to them. Adding moves nothing, so other
/// threads can use those meanwhile.
struct LabelStore {
  std::deque<RecordLabel> labels;
  std::map<const void*, MessageType> types;  // By identity.

  [[nodiscard]] bool is_full() const noexcept {
    return types.size() >= 256 || labels.size() > UINT16_MAX + std::size_t{1};
  }
};

/// A fault of the schema that a record names. It ends a scan, as no record is to blame.
[[nodiscard]] Error in_schema(std::string_view name, const Error& error);

/// Decides what becomes of records that bring their own type, by the options of a scan.
class RecordTypes {
 public:
  /// Keeps a reference to the options.
  explicit RecordTypes(const ScanOptions& options);

  /// Forgets the labels, and puts later ones into this store.
  void use_store(LabelStore& store);
  /// Each gives null for a record that is passed over, and counts it. Errors have no place.
  [[nodiscard]] Result<const RecordLabel*> of_message(std::uint16_t id,
                                                      const mcap::Channel& channel);
  [[nodiscard]] Result<const RecordLabel*> of_envelope(const Envelope& envelope);

  /// By channel, the labels of records that are given with nothing to count.
  [[nodiscard]] std::span<const RecordLabel* const> plain_channels() const noexcept {
    return plain_channels_;
  }
  /// Of the first record that was given with its own type.
  [[nodiscard]] const std::optional<MessageType>& first() const noexcept { return first_; }
  [[nodiscard]] ScanTally& tally() noexcept { return options_.tally ? *options_.tally : unread_; }

 private:
  /// `load` gives the type of that name, and is called only if that is needed.
  [[nodiscard]] Result<RecordLabel> choose(std::string_view name,
                                           const std::function<Result<MessageType>()>& load);
  [[nodiscard]] MessageType specialized(const MessageType& type);
  [[nodiscard]] Result<MessageType> compile(const mcap::Channel& channel);
  [[nodiscard]] const RecordLabel* counted(const RecordLabel& label);

  const ScanOptions& options_;
  std::optional<std::string> only_name_;
  std::optional<MessageType> first_;
  SchemaCache<Schema> schemas_;                                   // By their descriptor sets.
  std::vector<std::pair<MessageType, MessageType>> specialized_;  // Without and with code.
  ScanTally unread_;
  LabelStore* store_ = nullptr;
  std::vector<const RecordLabel*> channels_;
  std::vector<const RecordLabel*> plain_channels_;
  std::map<std::pair<const void*, std::size_t>, const RecordLabel*> envelopes_;  // Type and size.
};

}  // namespace scan
}  // namespace dynmsg::detail
