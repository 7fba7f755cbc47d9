#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <dynmsg/file_format.hpp>

#include "runtime/io/byte_source.hpp"

// What each framing puts around a record.

namespace dynmsg::detail {

inline constexpr std::size_t tfrecord_header_size = 12;

/// Whether the bytes start with a TFRecord length and its right checksum.
[[nodiscard]] bool has_tfrecord_header(std::string_view bytes);

/// The varint that `bytes` start with, or nothing if it goes on past their end.
[[nodiscard]] Result<std::optional<std::uint64_t>> read_length_prefix(std::string_view bytes);
/// These errors have no place.
[[nodiscard]] Error record_too_large(std::optional<std::uint64_t> size, std::size_t limit);
[[nodiscard]] Error record_cut_short(std::uint64_t size, std::uint64_t present);
[[nodiscard]] Error header_cut_short();

/// What goes before and after a record. Fails if the framing cannot carry it.
struct Envelope {
  std::string header;
  std::string trailer;
};
[[nodiscard]] Result<Envelope> envelope_for(std::string_view record, Framing framing);

/// Where a record stands in its stream.
struct FramePlace {
  std::uint64_t offset = 0;
  std::uint64_t line = 0;  ///< Only for `lines`.
  /// Of the record's first byte. None if the record was compressed by itself.
  std::optional<std::uint64_t> content_offset{};
  std::uint64_t size = 0;  ///< The least limit on size that lets the record through.
};

/// Cuts a stream into records.
class FrameReader {
 public:
  FrameReader(InputBuffer& input, Framing framing) noexcept : input_(input), framing_(framing) {}

  /// False at the end. Errors have no place: see `place`.
  [[nodiscard]] Result<bool> next(std::size_t limit);
  /// Valid until the next call of `next` or `skip_faulty`.
  [[nodiscard]] std::string_view record() const noexcept { return record_; }
  /// Of the record, or of the fault.
  [[nodiscard]] const FramePlace& place() const noexcept { return place_; }

  /// After an error, moves past the frame. False if its end is unknown or missing.
  [[nodiscard]] Result<bool> skip_faulty();
  /// Before the first record, moves to a frame. False if the stream ends first.
  [[nodiscard]] Result<bool> jump_to(const FramePlace& place);

 private:
  [[nodiscard]] Result<bool> next_single(std::size_t limit);
  [[nodiscard]] Result<bool> next_delimited(std::size_t limit);
  [[nodiscard]] Result<bool> next_tfrecord(std::size_t limit);
  [[nodiscard]] Result<bool> next_grpc(std::size_t limit);
  [[nodiscard]] Result<bool> next_line(std::size_t limit);

  [[nodiscard]] Result<void> load_header(std::size_t size);
  [[nodiscard]] Result<void> load_frame(std::size_t header, std::uint64_t size, std::size_t trailer,
                                        std::size_t limit);
  [[nodiscard]] Result<std::size_t> load_line(std::size_t limit);
  [[nodiscard]] Result<void> inflate_record(std::size_t limit);
  [[nodiscard]] bool accept_frame() noexcept;

  InputBuffer& input_;
  Framing framing_;
  std::string_view record_;
  FramePlace place_;
  std::optional<std::uint64_t> frame_size_;  // Known once a sound header is read.
  std::uint64_t lines_read_ = 0;
  bool in_long_line_ = false;
  bool single_was_read_ = false;
  std::string inflated_;
};

}  // namespace dynmsg::detail
