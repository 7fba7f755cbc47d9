#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <dynmsg/c_bridge.hpp>

// The arguments, results and errors of a C function. All of this is inline and uses only the
// public interface, so that dynmsg-query shares it.

namespace dynmsg::detail {

/// Runs the body of a C function, and returns what it throws.
template <class Body>
[[nodiscard]] dynmsg_error* guarded(Body body) noexcept {
  try {
    body();
    return nullptr;
  } catch (...) {
    return give_exception_to_c();
  }
}

[[noreturn]] inline void raise_null(const char* what) {
  raise({ErrorCode::invalid_argument, std::string(what) + " is null"});
}

template <class T>
T* not_null(T* pointer, const char* what) {
  if (pointer == nullptr) raise_null(what);
  return pointer;
}

/// Zeroes a result. Call it before anything else can fail.
template <class T>
T& result_at(T* pointer) {
  return *not_null(pointer, "the pointer for the result") = T{};
}

/// Zeroes the result, sets it to what `make` returns, and returns what that throws.
template <class T, class Make>
[[nodiscard]] dynmsg_error* produce(T* pointer, Make make) noexcept {
  return guarded([&] {
    T& result = result_at(pointer);
    result = make();
  });
}

/// `data` may be null if `size` is 0.
[[nodiscard]] inline std::string_view bytes_at(const void* data, std::size_t size) {
  if (size == 0) return "";
  return {static_cast<const char*>(not_null(data, "the data")), size};
}

/// `items` may be null if `count` is 0.
template <class T>
[[nodiscard]] std::span<const T> array_at(const T* items, std::size_t count, const char* what) {
  return {count == 0 ? nullptr : not_null(items, what), count};
}

/// An element of a handle's vector `items`. A null handle has none.
template <class Handle>
[[nodiscard]] const auto& item_at(const Handle* handle, std::size_t index) {
  const std::size_t size = handle != nullptr ? handle->items.size() : 0;
  if (index >= size) {
    raise({ErrorCode::out_of_range, "index " + std::to_string(index) +
                                        " is past the end, as the size is " +
                                        std::to_string(size)});
  }
  return handle->items[index];
}

}  // namespace dynmsg::detail
