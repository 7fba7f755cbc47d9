#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/wire/parser.hpp"

// What a parser's machine code calls. A function that returns a pointer returns null on failure,
// and leaves any exception in the `ParseCall`.

namespace dynmsg::detail::parser_calls {

/// The stack that the code takes for a level of nesting.
inline constexpr std::size_t level_size = 32;

/// Has the tables parse the field at `at`, and returns its end. `stack` is the stack pointer.
const char* field(ParseCall& call, const MessageTable& table, Message* message, const char* at,
                  const char* limit, std::uintptr_t stack) noexcept;
/// Reads the tag that must end a group.
const char* end_of_group(const char* at, const char* limit, std::uint32_t tag) noexcept;
void note_lack_of_required(ParseCall& call) noexcept;

std::byte* allocate(ParseCall& call, std::size_t size) noexcept;
/// Makes room for one more element, and returns the list.
Cell* grow(ParseCall& call, Cell& list, std::size_t width) noexcept;
/// Returns the end of the run.
const char* packed_numbers(ParseCall& call, const MessageTable& table, Message* message,
                           const ParseEntry& entry, const char* at, std::size_t size) noexcept;
/// The value of the key's entry, which is added if need be. `is_set`: whether the map exists.
Cell* text_key_value(ParseCall& call, Cell& map, bool is_set, const char* key,
                     std::uint32_t size) noexcept;
Cell* number_key_value(ParseCall& call, Cell& map, bool is_set, std::uint64_t key) noexcept;

bool is_valid_text(const char* text, std::size_t size) noexcept;
bool declares(const EnumDef& type, std::int32_t number) noexcept;

}  // namespace dynmsg::detail::parser_calls
