#pragma once

#include <cstddef>

#include "runtime/wire/write_call.hpp"

// What an encoder's machine code calls. Each function returns null on failure, and leaves the
// exception in the `WriteCall`. Those that return a position leave room before it.

namespace dynmsg::detail::encoder_calls {

/// These two have the tables write a field, or a whole message.
char* field(WriteCall& call, char* at, const FieldTable& field, const Cell& cell,
            std::ptrdiff_t levels) noexcept;
char* message(WriteCall& call, char* at, const MessageTable& table, const Message* data,
              std::ptrdiff_t levels) noexcept;

/// Also passes on a position that is null.
char* room(WriteCall& call, char* at) noexcept;
/// Bytes and their length.
char* counted(WriteCall& call, char* at, const char* bytes, std::size_t size) noexcept;

/// Pushes a map's entries in the order of their keys, and a null entry below them.
void* push_sorted(WriteCall& call, const FieldTable& field, const Cell& map) noexcept;
const Entry* pop_sorted(WriteCall& call) noexcept;

}  // namespace dynmsg::detail::encoder_calls
