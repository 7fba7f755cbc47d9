#pragma once

#include <string>
#include <string_view>

#include <dynmsg/file_format.hpp>

namespace dynmsg::detail {

/// A record as its framing writes it: three parts in a row.
struct FrameParts {
  std::string_view header;
  std::string_view body;
  std::string_view trailer;
};

/// Puts a framing around records. It keeps its buffers from one to the next.
class FrameWriter {
 public:
  FrameWriter(Framing framing, Format format) noexcept : framing_(framing), format_(format) {}

  /// Fails, with no place, if the framing cannot carry the record. The parts are valid until the
  /// next call, and as long as `record` is.
  [[nodiscard]] Result<FrameParts> frame(std::string_view record);
  /// What follows the last record.
  [[nodiscard]] std::string_view ending() const noexcept;

 private:
  [[nodiscard]] Result<FrameParts> parts_of(std::string_view record);
  [[nodiscard]] Result<FrameParts> as_line(std::string_view record);
  [[nodiscard]] std::string_view encoded(std::string_view record);

  Framing framing_;
  Format format_;
  bool has_records_ = false;
  std::string header_;
  std::string rest_;  // A checksum, or a body that is not the record's own bytes.
};

}  // namespace dynmsg::detail
