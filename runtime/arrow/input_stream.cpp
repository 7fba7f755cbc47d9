#include "runtime/arrow/input_stream.hpp"

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/result.hpp>

#include "runtime/base/wording.hpp"

namespace dynmsg::detail::arrow {

InputStream::InputStream(ArrowArrayStream& stream) {
  if (stream.release == nullptr) {
    raise({ErrorCode::invalid_argument, "the Arrow stream is released, or was taken before"});
  }
  static_cast<ArrowArrayStream&>(stream_) = stream;
  stream.release = nullptr;
  check(stream_.get_schema(&stream_, &schema_));
}

const ArrowArray* InputStream::next() {
  batch_.reset();
  check(stream_.get_next(&stream_, &batch_));
  return batch_.release != nullptr ? &batch_ : nullptr;
}

void InputStream::check(int status) {
  if (status == 0) return;
  const char* const text = stream_.get_last_error(&stream_);
  raise({status == EIO ? ErrorCode::io : ErrorCode::malformed,
         "the Arrow stream failed: " +
             (text != nullptr ? text : std::generic_category().message(status))});
}

Error at_row(const Error& error, std::uint64_t row, std::string_view column) {
  Place place = error.place();
  place.record = row + 1;
  return {error.code(),
          fmt::format("{} ({}row {} counted from 0)", error.message(),
                      column.empty() ? "" : "column " + quote(column) + ", ", row),
          std::move(place), error.hint()};
}

}  // namespace dynmsg::detail::arrow
