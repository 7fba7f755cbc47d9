#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include <dynmsg/error.hpp>
#include <dynmsg/export.hpp>
#include <dynmsg/lifetime.hpp>

namespace dynmsg {

namespace detail {
[[noreturn]] DYNMSG_API void raise(const Error& error);
[[noreturn]] DYNMSG_API void raise_no_error();

/// Values that are themselves a yes or a no.
template <class T>
inline constexpr bool is_answer = std::is_same_v<T, bool> || std::is_pointer_v<T>;
template <class T>
inline constexpr bool is_answer<std::optional<T>> = true;
}  // namespace detail

template <class T>
class Result;

/// Success, or the error that prevented it. Test it as a `bool`, or call `value()` to have the
/// error thrown.
template <>
class [[nodiscard]] Result<void> {
 public:
  Result() noexcept : error_(std::nullopt) {}
  Result(const Error& error) noexcept : error_(error) {}

  [[nodiscard]] bool has_value() const noexcept { return !error_.has_value(); }
  explicit operator bool() const noexcept { return has_value(); }

  /// Throws `Exception` if there is an error.
  void value() const {
    if (error_) detail::raise(*error_);
  }
  /// Lives as long as the result. Throws `Exception` if there is no error.
  [[nodiscard]] const Error& error() const DYNMSG_LIFETIME_BOUND {
    if (!error_) detail::raise_no_error();
    return *error_;
  }

 private:
  std::optional<Error> error_;
};

/// A value, or the error that prevented it. Every way to reach the value throws `Exception` if
/// there is none.
template <class T>
class [[nodiscard]] Result {
 public:
  template <class From = T, class = std::enable_if_t<std::is_convertible_v<From&&, T> &&
                                                     !std::is_same_v<std::decay_t<From>, Result>>>
  Result(From&& value) : value_(std::in_place, std::forward<From>(value)) {}
  Result(const Error& error) noexcept : status_(error) {}

  [[nodiscard]] bool has_value() const noexcept { return status_.has_value(); }
  explicit operator bool() const& noexcept { return has_value(); }
  /// `while (reader.read(message))` would never end, since reaching the end is no error.
  [[deprecated("this only tests for an error: add .value(), or .has_value()")]] explicit
  operator bool() const&& noexcept requires detail::is_answer<T> {
    return has_value();
  }
  [[nodiscard]] bool operator!() const noexcept { return !has_value(); }

  T& value() & DYNMSG_LIFETIME_BOUND {
    status_.value();
    return *value_;
  }
  const T& value() const& DYNMSG_LIFETIME_BOUND {
    status_.value();
    return *value_;
  }
  /// Returns by value, so that nothing refers into a temporary result.
  T value() && { return std::move(value()); }

  T& operator*() & DYNMSG_LIFETIME_BOUND { return value(); }
  const T& operator*() const& DYNMSG_LIFETIME_BOUND { return value(); }
  T operator*() && { return std::move(value()); }
  T* operator->() DYNMSG_LIFETIME_BOUND { return &value(); }
  const T* operator->() const DYNMSG_LIFETIME_BOUND { return &value(); }

  /// Lives as long as the result. Throws `Exception` if there is no error.
  [[nodiscard]] const Error& error() const DYNMSG_LIFETIME_BOUND { return status_.error(); }

 private:
  Result<void> status_;
  std::optional<T> value_;
};

}  // namespace dynmsg
