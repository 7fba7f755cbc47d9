#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <dynmsg/arrow_abi.h>
#include <dynmsg/error.hpp>

namespace dynmsg::detail::arrow {

/// Releases one of Arrow's structs.
template <class Struct>
struct Owned : Struct {
  Owned() noexcept : Struct{} {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { reset(); }

  void reset() noexcept {
    if (this->release != nullptr) this->release(this);
    this->release = nullptr;
  }
};

/// The consumer's side of a stream. A failure of the producer is thrown as `Exception`.
class InputStream {
 public:
  /// Takes the stream over, even if it throws.
  explicit InputStream(ArrowArrayStream& stream);

  [[nodiscard]] const ArrowSchema& schema() const noexcept { return schema_; }
  /// The next batch, valid until the next call; null at the end.
  [[nodiscard]] const ArrowArray* next();

 private:
  void check(int status);

  Owned<ArrowArrayStream> stream_;
  Owned<ArrowSchema> schema_;
  Owned<ArrowArray> batch_;
};

/// The error, placed at a row. Records count from 1 and tables from 0, so its text has both.
/// `column` may be empty.
[[nodiscard]] Error at_row(const Error& error, std::uint64_t row, std::string_view column);

}  // namespace dynmsg::detail::arrow
