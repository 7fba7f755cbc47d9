#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <dynmsg/file_format.hpp>
#include <dynmsg/record_reader.hpp>

#include "runtime/io/byte_source.hpp"
#include "runtime/stream/json_array.hpp"

// What each framing puts around a record.

namespace dynmsg::detail {

namespace mcap {
class Reader;
}  // namespace mcap

inline constexpr std::size_t tfrecord_length_size = 8;
inline constexpr std::size_t checksum_size = 4;
inline constexpr std::size_t tfrecord_header_size = tfrecord_length_size + checksum_size;
inline constexpr std::size_t be32_header_size = 4;
inline constexpr std::size_t grpc_header_size = 5;
/// Stands for a record that would otherwise be a blank line, which readers pass over.
inline constexpr std::string_view empty_record_line = "# empty";

[[nodiscard]] constexpr bool is_blank(std::string_view line) noexcept {
  return line.find_first_not_of(" \t\r") == std::string_view::npos;
}

/// CRC32C, rotated and offset as the TFRecord format stores it.
[[nodiscard]] std::uint32_t masked_checksum(std::string_view bytes);
/// Whether the bytes start with a TFRecord length and its right checksum.
[[nodiscard]] bool has_tfrecord_header(std::string_view bytes);

/// The varint that `bytes` start with, or nothing if it goes on past their end.
[[nodiscard]] Result<std::optional<std::uint64_t>> read_length_prefix(std::string_view bytes);
/// These errors have no place.
[[nodiscard]] Error record_too_large(std::optional<std::uint64_t> size, std::size_t limit);
[[nodiscard]] Error record_cut_short(std::uint64_t size, std::uint64_t present);
[[nodiscard]] Error header_cut_short();
[[nodiscard]] Error mcap_is_read_only();

/// Where a record stands in its stream.
struct FramePlace {
  std::uint64_t offset = 0;
  std::uint64_t line = 0;  ///< Only for framings of text.
  /// Of the record's first byte. None if the record was compressed or encoded by itself.
  std::optional<std::uint64_t> content_offset{};
  /// The least limit on size that lets the record through. MCAP has its own use for it.
  std::uint64_t size = 0;
};

/// Cuts a stream into records.
class FrameReader {
 public:
  /// Of the options it takes `topics` and `accept_null`.
  FrameReader(InputBuffer& input, Framing framing, const RecordReaderOptions& options = {});
  FrameReader(const FrameReader&) = delete;
  FrameReader& operator=(const FrameReader&) = delete;
  ~FrameReader();

  /// False at the end. Errors have no place: see `place`.
  [[nodiscard]] Result<bool> next(std::size_t limit);
  /// Valid until the next call of `next` or `skip_faulty`.
  [[nodiscard]] std::string_view record() const noexcept { return record_; }
  /// Of the record, or of the fault.
  [[nodiscard]] const FramePlace& place() const noexcept { return place_; }

  [[nodiscard]] bool saw_grpc_trailer() const noexcept { return saw_grpc_trailer_; }
  /// Null under other framings. A record of MCAP starts with its message header.
  [[nodiscard]] mcap::Reader* log() const noexcept { return log_.get(); }

  /// After an error, moves past the frame. False if its end is unknown or missing.
  [[nodiscard]] Result<bool> skip_faulty();
  /// Before the first record, moves to a frame. False if the stream ends first.
  [[nodiscard]] Result<bool> jump_to(const FramePlace& place);

 private:
  enum class ArrayState : std::uint8_t { outside, after_bracket, after_element, after_comma };

  [[nodiscard]] Result<bool> next_single(std::size_t limit);
  [[nodiscard]] Result<bool> next_delimited(std::size_t limit);
  [[nodiscard]] Result<bool> next_tfrecord(std::size_t limit);
  [[nodiscard]] Result<bool> next_grpc(std::size_t limit);
  [[nodiscard]] Result<bool> next_be32(std::size_t limit);
  [[nodiscard]] Result<bool> next_logged(std::size_t limit);
  [[nodiscard]] Result<bool> next_line(std::size_t limit);
  [[nodiscard]] Result<bool> next_encoded_line(std::size_t limit);
  [[nodiscard]] Result<bool> next_element(std::size_t limit);

  [[nodiscard]] Result<void> load_header(std::size_t size);
  [[nodiscard]] Result<void> load_frame(std::size_t header, std::uint64_t size, std::size_t trailer,
                                        std::size_t limit);
  [[nodiscard]] Result<std::size_t> load_line(std::size_t limit);
  [[nodiscard]] Result<void> inflate_record(std::size_t limit);
  [[nodiscard]] Result<bool> find_element();
  [[nodiscard]] Result<bool> skip_line();
  [[nodiscard]] Result<bool> skip_element();
  bool accept_frame() noexcept;

  InputBuffer& input_;
  Framing framing_;
  bool accepts_null_;
  std::unique_ptr<mcap::Reader> log_;
  std::string_view record_;
  FramePlace place_;
  std::optional<std::uint64_t> frame_size_;  // Known once a sound header is read.
  std::uint64_t lines_read_ = 0;
  bool in_long_record_ = false;  // A line or an element, whose end is yet to be found.
  bool single_was_read_ = false;
  bool saw_grpc_trailer_ = false;
  ArrayState array_state_ = ArrayState::outside;
  JsonValueScanner element_;
  std::string decoded_;  // A record that was compressed or encoded by itself.
};

}  // namespace dynmsg::detail
