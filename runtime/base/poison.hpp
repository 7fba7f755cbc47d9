#pragma once

#include <cstddef>
#include <cstring>

// What AddressSanitizer is told about arenas. Without it, all of this compiles to nothing or to a
// plain copy.

#if defined(__SANITIZE_ADDRESS__)
#define DYNMSG_ASAN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define DYNMSG_ASAN 1
#endif
#endif

#ifdef DYNMSG_ASAN
#include <sanitizer/asan_interface.h>

#include <cstdint>
#endif

namespace dynmsg::detail {

#ifdef DYNMSG_ASAN

/// Poisoned bytes after each block, so that an overrun does not land in the next one.
inline constexpr std::size_t red_zone = 8;

inline void poison(const void* start, std::size_t size) noexcept {
  __asan_poison_memory_region(start, size);
}
inline void unpoison(const void* start, std::size_t size) noexcept {
  __asan_unpoison_memory_region(start, size);
}

/// Copies the bytes unchecked if some were given to `poison` and the rest are addressable.
/// A read that leaves its heap block, or meets a freed one, is left for the sanitizer to report.
__attribute__((no_sanitize("address", "undefined"), noinline)) inline bool copy_if_poisoned(
    void* to, const void* from, std::size_t size) noexcept {
  constexpr std::uint8_t poisoned_by_user = 0xf7;  // As in the legend of the sanitizer's reports.
  std::size_t scale = 0;
  std::size_t offset = 0;
  __asan_get_shadow_mapping(&scale, &offset);
  const auto first = reinterpret_cast<std::uintptr_t>(from);
  bool any = false;
  for (std::uintptr_t at = first >> scale; at <= (first + size - 1) >> scale; ++at) {
    const std::uint8_t shadow = *reinterpret_cast<const std::uint8_t*>(at + offset);
    if (shadow != 0 && shadow != poisoned_by_user) return false;
    any = any || shadow != 0;
  }
  if (!any) return false;
  // Volatile, or the loop would become a call of the sanitizer's `memcpy`.
  for (std::size_t at = 0; at < size; ++at) {
    static_cast<char*>(to)[at] = static_cast<const volatile char*>(from)[at];
  }
  return true;
}

#else

inline constexpr std::size_t red_zone = 0;

[[gnu::always_inline]] inline void poison(const void*, std::size_t) noexcept {}
[[gnu::always_inline]] inline void unpoison(const void*, std::size_t) noexcept {}

#endif

/// Copies `Size` bytes that may reach into the margin of an arena's block. Every such read must go
/// through here or through `load`. `to` is checked as usual, and must not overlap `from`.
template <std::size_t Size>
[[gnu::always_inline]] inline void copy_with_margin(void* to, const void* from) noexcept {
#ifdef DYNMSG_ASAN
  char bytes[Size];  // NOLINT(modernize-avoid-c-arrays)
  if (copy_if_poisoned(bytes, from, Size)) from = bytes;
#endif
  std::memcpy(to, from, Size);
}

}  // namespace dynmsg::detail
