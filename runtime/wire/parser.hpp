#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>

#include "runtime/base/short_bytes.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/message/map_storage.hpp"
#include "runtime/message/storage.hpp"
#include "runtime/wire/input.hpp"

namespace dynmsg::detail {

/// The one place in `entries` where the tag's entry can be.
[[nodiscard, gnu::always_inline]] inline const ParseEntry* entry_at(const MessageTable& table,
                                                                    std::uint64_t tag) noexcept {
  // In bytes, which saves two shifts.
  const auto* entries = reinterpret_cast<const std::byte*>(table.entries);
  return reinterpret_cast<const ParseEntry*>(entries +
                                             (tag & table.entry_mask) * (sizeof(ParseEntry) / 8));
}

/// Null if the type has no field for the tag.
[[nodiscard]] inline const ParseEntry* find_entry(const MessageTable& table,
                                                  std::uint64_t tag) noexcept {
  const ParseEntry* direct = entry_at(table, tag);
  if (direct->tag == tag) return direct->op != ParseOp::unknown ? direct : nullptr;
  const ParseEntry* end = table.other_entries + table.other_entry_count;
  const ParseEntry* found = std::partition_point(
      table.other_entries, end, [&](const ParseEntry& entry) { return entry.tag < tag; });
  return found != end && found->tag == tag ? found : nullptr;
}

/// The bytes that a list starts with, unless it is packed.
inline constexpr std::uint32_t first_list_size = 32;
/// A packed run of at most so many bytes costs less than a call.
inline constexpr std::uint32_t short_run_size = 16;

/// What to go back to when a submessage ends.
struct Frame {
  const MessageTable* table;
  Message* message;
  const char* limit;
  std::uint32_t end_tag;  ///< Of the submessage if it is a group, or else 0.
  std::uint32_t size;     ///< Bytes to pop: two frames' worth for a map's value.

  /// The `end_tag` where `run` began. No group ends with it.
  static constexpr std::uint32_t outermost = 1;
};

/// Reads wire format into messages. To stay fast it only says whether that worked; `diagnose`
/// says why not.
///
/// The stack has a frame for each level of nesting that the limit allows. Functions that return
/// a position return null on failure.
struct Parser {
  Arena& arena;
  Input input;
  const Frame* last_frame;
  bool may_lack_required = false;
  bool may_have_unknown = false;

  /// Merges the fields in [at, limit) into the message, whose frame is `top`.
  [[nodiscard]] bool run(const MessageTable& table, Message* message, const char* at,
                         const char* limit, Frame* top);

  /// Reads all of the input, by the type's machine code if it has any. `stack` is the first frame.
  [[nodiscard]] bool run_all(const MessageTable& table, Message* message, Frame* stack);

  /// Points `cell` at text of the input, checked if need be.
  [[nodiscard, gnu::always_inline]] bool take_text(Cell& cell, const char* at, std::size_t size,
                                                   bool check) const noexcept {
    if (size <= 32) [[likely]] {
      cell = text_cell({at, size});
      return !check || is_ascii(at, size) || is_utf8({at, size});
    }
    const char* text = input.text(at, size);
    cell = text_cell({text, size});
    return !check || is_ascii(text, size) || is_utf8({text, size});
  }

  // The less common fields, in rare_fields.cpp.

  /// A field with no entry: unknown, or an item of a MessageSet.
  [[nodiscard]] const char* other_field(const MessageTable& table, Message* message,
                                        const char* start, const char* limit, Frame* top);
  /// A map entry that is not simply a key and then a value. `start` is at its length.
  [[nodiscard]] bool odd_map_entry(const MessageTable& table, Message* message,
                                   const ParseEntry& entry, const char* start, const char* end,
                                   Frame* top);
  /// Keeps a number that a closed enum lacks as an unknown field.
  void keep_missed_enum(const MessageTable& table, Message* message, const ParseEntry& entry,
                        std::uint64_t raw);
  /// Unsets the other members of a oneof that spans several presence words.
  static void leave_wide_oneof(const MessageTable& table, Message* message,
                               const ParseEntry& entry) noexcept;

  // Lists of numbers, in number_lists.cpp.

  /// Reads the varints in [at, end).
  [[nodiscard]] bool varints(const MessageTable& table, Message* message, const ParseEntry& entry,
                             const char* at, const char* end);
  /// Adds `size` bytes of numbers that are stored as the wire has them.
  void fixed_numbers(Message* message, const ParseEntry& entry, std::size_t width, const char* at,
                     std::size_t size);
  /// Room for `count` more elements at the end of a list. Sets its presence bit, not its size.
  [[nodiscard]] std::byte* reserve(Message* message, const ParseEntry& entry, std::size_t width,
                                   std::size_t count);
  void grow(Cell& list, std::size_t width, std::size_t count);
};

/// One run of a type's `parse_code`.
struct ParseCall {
  Parser* parser;
  Arena* arena;
  std::uintptr_t stack_floor = 0;  ///< The stack pointer at the deepest level that is allowed.
  std::exception_ptr exception{};
};

[[gnu::always_inline]] inline bool Parser::run_all(const MessageTable& table, Message* message,
                                                   Frame* stack) {
  if (table.parse_code == nullptr) return run(table, message, input.begin(), input.end(), stack);
  ParseCall call{this, &arena};
  const bool done = table.parse_code(&call, message, input.begin(), input.end(),
                                     static_cast<std::size_t>(last_frame - stack));
  if (!done && call.exception) std::rethrow_exception(call.exception);
  return done;
}

}  // namespace dynmsg::detail
