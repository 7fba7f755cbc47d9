#pragma once

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <dynmsg/error.hpp>

namespace dynmsg::detail {

/// Owns a file descriptor, or none if it is negative.
class OwnedDescriptor {
 public:
  explicit OwnedDescriptor(int number = -1) noexcept : number_(number) {}
  OwnedDescriptor(OwnedDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  OwnedDescriptor& operator=(OwnedDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~OwnedDescriptor() {
    if (number_ >= 0) ::close(number_);
  }

  [[nodiscard]] int get() const noexcept { return number_; }
  explicit operator bool() const noexcept { return number_ >= 0; }

 private:
  int number_;
};

/// "cannot ACTION", and the reason that the operating system gave.
[[nodiscard]] inline Error cannot(std::string_view action, int number = errno) {
  return {ErrorCode::io,
          "cannot " + std::string(action) + ": " + std::generic_category().message(number)};
}

/// After a failed read or write, whether to try it again. If the descriptor does not block and
/// was not ready, this waits for `event`.
[[nodiscard]] inline bool should_retry(int descriptor, short event) noexcept {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd ready{descriptor, event, 0};
  return ::poll(&ready, 1, -1) >= 0 || errno == EINTR;
}

}  // namespace dynmsg::detail
