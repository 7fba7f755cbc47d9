#include "runtime/specialize/parser_calls.hpp"

#include "runtime/specialize/catching.hpp"
#include "runtime/wire/reader.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg::detail::parser_calls {
namespace {

/// Where the field that starts at `start`, and whose value is at `at`, ends.
const char* end_of_field(const char* start, const char* at, const char* limit, WireType type,
                         std::size_t levels) {
  std::uint64_t number = 0;
  switch (type) {
    case WireType::varint: return read_varint(at, number) ? at : nullptr;
    case WireType::fixed32: return at + 4;
    case WireType::fixed64: return at + 8;
    case WireType::length_delimited: return read_length(at, limit, number) ? at + number : nullptr;
    default: break;
  }
  const Result<WireField> group = WireReader(std::string_view(start, limit)).next(levels);
  return group ? start + group->end : nullptr;
}

[[gnu::always_inline]] inline Cell* value_of(ParseCall& call, Cell& map, bool is_set,
                                             const Cell& key, bool is_text) noexcept {
  return catching(
      call, [&]() __attribute__((always_inline)) {
        if (!is_set) start_map(*call.arena, map);
        return &find_or_add_entry(*call.arena, map, key, is_text).value;
      });
}

}  // namespace

const char* field(ParseCall& call, const MessageTable& table, Message* message, const char* at,
                  const char* limit, std::uintptr_t stack) noexcept {
  return catching(call, [&]() -> const char* {
    Parser& parser = *call.parser;
    const std::size_t levels = (stack - call.stack_floor) / level_size;
    Frame* const top = const_cast<Frame*>(parser.last_frame) - levels;
    const char* value = at;
    std::uint64_t tag = 0;
    if (!read_varint<5>(value, tag)) return nullptr;
    if (find_entry(table, tag) == nullptr)
      return parser.other_field(table, message, at, limit, top);
    const char* end = end_of_field(at, value, limit, static_cast<WireType>(tag & 7), levels);
    return end != nullptr && end <= limit && parser.run(table, message, at, end, top) ? end
                                                                                      : nullptr;
  });
}

const char* end_of_group(const char* at, const char* limit, std::uint32_t tag) noexcept {
  std::uint64_t found = 0;
  return at < limit && read_varint<5>(at, found) && found == tag ? at : nullptr;
}

void note_lack_of_required(ParseCall& call) noexcept { call.parser->may_lack_required = true; }

std::byte* allocate(ParseCall& call, std::size_t size) noexcept {
  return catching(call, [&] { return call.arena->allocate(size); });
}

Cell* grow(ParseCall& call, Cell& list, std::size_t width) noexcept {
  return catching(call, [&] {
    call.parser->grow(list, width, 1);
    return &list;
  });
}

const char* packed_numbers(ParseCall& call, const MessageTable& table, Message* message,
                           const ParseEntry& entry, const char* at, std::size_t size) noexcept {
  return catching(call, [&]() -> const char* {
    if (entry.op < ParseOp::packed_fixed32) {
      if (size != 0 && !call.parser->varints(table, message, entry, at, at + size)) return nullptr;
    } else {
      const std::size_t width = entry.op == ParseOp::packed_fixed32 ? 4 : 8;
      if ((size & (width - 1)) != 0) return nullptr;
      call.parser->fixed_numbers(message, entry, width, at, size);
    }
    return at + size;
  });
}

Cell* text_key_value(ParseCall& call, Cell& map, bool is_set, const char* key,
                     std::uint32_t size) noexcept {
  return value_of(call, map, is_set, text_cell({key, size}), true);
}

Cell* number_key_value(ParseCall& call, Cell& map, bool is_set, std::uint64_t key) noexcept {
  return value_of(call, map, is_set, number_cell(key), false);
}

bool is_valid_text(const char* text, std::size_t size) noexcept {
  return is_ascii(text, size) || is_utf8({text, size});
}

bool declares(const EnumDef& type, std::int32_t number) noexcept { return type.declares(number); }

}  // namespace dynmsg::detail::parser_calls
