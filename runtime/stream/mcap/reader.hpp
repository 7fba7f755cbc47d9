#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/io/byte_source.hpp"
#include "runtime/stream/mcap/catalog.hpp"
#include "runtime/stream/mcap/chunk_decoder.hpp"
#include "runtime/stream/mcap/records.hpp"
#include "runtime/stream/mcap/summary.hpp"
#include "runtime/stream/reader_access.hpp"

namespace dynmsg::detail::mcap {

/// Gives the protobuf messages on the chosen topics of a log, in the order stored, each with its
/// message header. It holds one chunk at a time.
///
/// A message's place has the offset of its chunk, and as its `size` its offset in that chunk.
class Reader {
 public:
  Reader(InputBuffer& input, std::vector<std::string> topics)
      : input_(input), catalog_(std::move(topics)) {}

  /// These three are as those of `FrameReader`.
  [[nodiscard]] Result<bool> next(std::size_t limit);
  [[nodiscard]] Result<bool> skip_faulty();
  void jump_to(const FramePlace& place) { first_wanted_ = {place.offset, place.size}; }
  /// The last message, or the place of the last fault.
  [[nodiscard]] const FramedRecord& message() const noexcept { return message_; }

  /// As `take_buffered_frames`. It stops at a channel for which `labels` has none.
  std::size_t take_buffered(std::size_t limit, std::span<const RecordLabel* const> labels,
                            const FrameRoom& room, std::vector<FramedRecord>& records);

  /// In place of `next`, fills the catalog and its counts: from the summary, or else by reading
  /// all.
  [[nodiscard]] Result<void> count_messages(std::size_t limit);
  [[nodiscard]] const Catalog& catalog() const noexcept { return catalog_; }
  /// How many messages on chosen topics were not protobuf.
  [[nodiscard]] std::uint64_t other_encodings() const noexcept { return other_encodings_; }

 private:
  using Position = std::pair<std::uint64_t, std::uint64_t>;  // As in a message's place.

  /// The steps of `next` say whether they have found a message.
  [[nodiscard]] Result<bool> step(std::size_t limit);
  [[nodiscard]] Result<bool> step_in_chunk(std::size_t limit);
  [[nodiscard]] Result<bool> step_outside(std::size_t limit);
  [[nodiscard]] Result<bool> read_message(std::uint64_t size, std::size_t limit);
  [[nodiscard]] Result<bool> wants(std::string_view header, std::uint64_t size, std::size_t limit);

  [[nodiscard]] Result<void> read_magic();
  [[nodiscard]] Result<void> read_other(Opcode opcode, std::uint64_t size, std::size_t limit);
  [[nodiscard]] Result<void> define(Opcode opcode, std::string_view content);
  [[nodiscard]] Result<void> read_data_end(std::uint64_t size);
  [[nodiscard]] Result<void> read_footer(std::uint64_t size);
  [[nodiscard]] Result<void> read_chunk(std::uint64_t size, std::size_t limit);
  [[nodiscard]] Result<void> unpack_chunk(std::uint64_t size, std::size_t limit);
  const Summary& summary();

  /// The first `size` bytes of the content of the record that the input stands at.
  [[nodiscard]] Result<std::string_view> load_content(std::uint64_t size);
  /// Both move on in the input, and add the bytes to the checksum.
  void consume(std::size_t size) noexcept;
  [[nodiscard]] Result<void> pass(std::uint64_t size);
  /// A fault that `skip_faulty` gets past, by passing `size` bytes.
  [[nodiscard]] Error skippable(const Error& fault, std::uint64_t size = 0);

  InputBuffer& input_;
  Catalog catalog_;
  ChunkDecoder decoder_;
  std::optional<Summary> summary_;
  FramedRecord message_;
  Position first_wanted_{};
  std::uint64_t other_encodings_ = 0;
  bool has_started_ = false;
  bool has_ended_ = false;
  bool is_in_summary_ = false;
  std::optional<std::uint32_t> crc_ = 0;  // Of the section so far. None once a part is skipped.
  std::optional<std::uint64_t> faulty_size_;

  std::string_view chunk_;  // Its records, in the input's window or in the decoder.
  std::size_t chunk_position_ = 0;
  std::uint64_t chunk_offset_ = 0;
  std::optional<std::uint64_t> records_offset_;  // If they are not compressed.
  std::uint64_t unread_fields_ = 0;  // After the records, where a later version may add some.
  std::optional<Error> cut_;         // It comes after the chunk's whole records.
};

}  // namespace dynmsg::detail::mcap
