#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include <dynmsg/file_format.hpp>

#include "runtime/capi/c_calls.hpp"

// The flags and option structs of C callers. As `c_calls.hpp`, it serves dynmsg-query too.

namespace dynmsg::detail {

/// Refuses all but the bits that a function takes, so that later releases can give them a meaning.
class Flags {
 public:
  Flags(std::uint64_t given, std::uint64_t allowed) : given_(given) {
    if ((given & ~allowed) == 0) return;
    raise({ErrorCode::invalid_argument,
           "this function does not take the flags " + std::to_string(given & ~allowed)});
  }
  [[nodiscard]] bool has(dynmsg_flag flag) const { return (given_ & flag) != 0; }

 private:
  std::uint64_t given_;
};

/// The caller's options as this release declares them. Those that the caller lacks are zero.
/// No such struct may have padding, which a later release could not tell from a member.
template <class Options>
[[nodiscard]] Options options_at(const Options* given) {
  Options options{};
  if (given == nullptr) return options;
  constexpr std::size_t largest = 1024;  // Anything above was left uninitialized.
  const std::size_t size = given->struct_size;
  if (size == 0 || size > largest || size % alignof(Options) != 0) {
    raise({ErrorCode::invalid_argument,
           "the options have a struct_size of " + std::to_string(size),
           {},
           "set it to the sizeof the struct"});
  }
  const std::size_t known = std::min(size, sizeof options);
  std::memcpy(&options, given, known);
  if (bytes_at(given, size).find_first_not_of('\0', known) != std::string_view::npos) {
    raise({ErrorCode::unsupported,
           "an option is set that dynmsg " DYNMSG_VERSION_STRING " does not have",
           {},
           "use the library that the program was compiled for"});
  }
  return options;
}

/// Zero keeps the default.
template <class Option, class Given>
void set_unless_zero(Option& option, Given given) noexcept {
  if (given != 0) option = given;
}

[[nodiscard]] inline Limits limits_of(std::size_t max_depth, std::size_t max_size,
                                      std::size_t max_memory = 0) noexcept {
  Limits limits{.max_memory = max_memory};
  set_unless_zero(limits.max_depth, max_depth);
  set_unless_zero(limits.max_size, max_size);
  return limits;
}

/// C numbers an enum's values from 1, in the same order.
template <class Enum>
[[nodiscard]] Enum enum_of(int number, Enum last, const char* what) {
  if (number < 1 || number - 1 > static_cast<int>(last)) {
    raise({ErrorCode::invalid_argument, std::to_string(number) + " is no " + what});
  }
  return static_cast<Enum>(number - 1);
}

[[nodiscard]] inline CompareOptions compare_options_of(std::uint64_t bits) {
  const Flags flags(bits, DYNMSG_IGNORE_UNKNOWN | DYNMSG_UNPACK_ANY);
  return {.ignore_unknown_fields = flags.has(DYNMSG_IGNORE_UNKNOWN),
          .unpack_any = flags.has(DYNMSG_UNPACK_ANY)};
}

[[nodiscard]] inline DecodeOptions decode_options_at(const dynmsg_decode_options* pointer) {
  const auto given = options_at(pointer);
  const Flags flags(given.flags, DYNMSG_ALLOW_PARTIAL | DYNMSG_IGNORE_UNKNOWN);
  return {.allow_partial = flags.has(DYNMSG_ALLOW_PARTIAL),
          .ignore_unknown_keys = flags.has(DYNMSG_IGNORE_UNKNOWN),
          .limits = limits_of(given.max_depth, given.max_size, given.max_memory)};
}

/// In C, the flag that skips unknown keys also drops the wire format's unknown fields.
inline void drop_unknown_if_asked(DynamicMessage& message, Format format,
                                  const DecodeOptions& options) {
  if (options.ignore_unknown_keys && format == Format::binpb) message.discard_unknown_fields();
}

}  // namespace dynmsg::detail
