#include "runtime/wire/reader.hpp"

#include <cstring>
#include <vector>

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/message/storage.hpp"

namespace dynmsg {
namespace detail {
namespace {

Error malformed(std::size_t offset, std::string message) {
  return {ErrorCode::malformed, std::move(message), {.offset = offset}};
}

Error placed(const Error& error, std::size_t offset) {
  return error.with_place({.offset = offset});
}

Error stray_group_end(const WireField& end_tag) {
  return malformed(end_tag.offset,
                   fmt::format("end of group {}, which is not open", end_tag.number));
}

Error unended_group(std::int32_t number, std::size_t offset) {
  return {ErrorCode::truncated, fmt::format("group {} never ends", number), {.offset = offset}};
}

}  // namespace

Result<std::uint64_t> WireReader::varint(std::size_t max_bytes, std::string_view noun) {
  std::uint64_t value = 0;
  for (std::size_t count = 0; count < max_bytes; ++count) {
    if (at_ + count == bytes_.size()) {
      return Error(ErrorCode::truncated, fmt::format("{} is cut off", noun), {.offset = offset()});
    }
    const auto byte = static_cast<unsigned char>(bytes_[at_ + count]);
    value |= std::uint64_t{byte & 0x7fU} << (7 * count);
    if (byte < 0x80) {
      at_ += count + 1;
      return value;
    }
  }
  return malformed(offset(), fmt::format("{} is longer than {} bytes", noun, max_bytes));
}

Result<WireField> WireReader::tag() {
  WireField field;
  field.offset = offset();
  const Result<std::uint64_t> tag = varint(5, "tag");
  if (!tag) return tag.error();
  const std::uint64_t number = *tag >> 3;
  const std::uint64_t type = *tag & 7;
  if (number == 0 || *tag > UINT32_MAX) {
    return malformed(field.offset, fmt::format("invalid field number {}", number));
  }
  if (type > 5) {
    return malformed(field.offset, fmt::format("invalid wire type {} for field {}", type, number));
  }
  field.number = static_cast<std::int32_t>(number);
  field.ends_group = type == end_group_type;
  field.wire_type = field.ends_group ? WireType::group : static_cast<WireType>(type);
  field.value_offset = field.end = offset();
  return field;
}

Result<std::string_view> WireReader::take(std::uint64_t size, const WireField& field,
                                          std::string_view noun) {
  const std::size_t left = bytes_.size() - at_;
  if (size > left) {
    return Error(
        ErrorCode::truncated,
        fmt::format("{} of {} bytes, but only {} remain{}", noun, size, left, left == 1 ? "s" : ""),
        {.offset = field.offset});
  }
  at_ += size;
  return bytes_.substr(at_ - size, size);
}

Result<void> WireReader::value(WireField& field, std::string_view noun) {
  if (field.wire_type == WireType::varint) {
    const Result<std::uint64_t> number = varint();
    if (!number) return placed(number.error(), field.offset);
    field.value = *number;
  } else if (field.wire_type == WireType::length_delimited) {
    const Result<std::uint64_t> size = varint(5, "length");
    if (!size) return placed(size.error(), field.offset);
    field.value_offset = offset();
    const Result<std::string_view> bytes = take(*size, field, noun);
    if (!bytes) return bytes.error();
    field.bytes = *bytes;
  } else if (field.wire_type != WireType::group) {
    const Result<std::string_view> bytes =
        take(field.wire_type == WireType::fixed32 ? 4 : 8, field, "number");
    if (!bytes) return bytes.error();
    std::memcpy(&field.value, bytes->data(), bytes->size());
  }
  field.end = offset();
  return {};
}

Result<WireField> WireReader::next_flat(std::string_view noun) {
  Result<WireField> field = tag();
  if (!field) return field;
  if (const Result<void> read = value(*field, noun); !read) return read.error();
  return field;
}

Result<WireField> WireReader::next(std::size_t max_depth) {
  Result<WireField> field = next_flat();
  if (!field || field->wire_type != WireType::group) return field;
  if (field->ends_group) return stray_group_end(*field);
  if (max_depth == 0) return placed(too_deep(max_depth), field->offset);

  const std::size_t start = at_;
  for (std::vector<std::int32_t> open{field->number};;) {
    if (done()) return unended_group(field->number, field->offset);
    Result<WireField> inner = next_flat();
    if (!inner) return inner;
    if (inner->wire_type != WireType::group) continue;
    if (!inner->ends_group) {
      if (open.size() == max_depth) return placed(too_deep(max_depth), inner->offset);
      open.push_back(inner->number);
      continue;
    }
    if (inner->number != open.back()) return stray_group_end(*inner);
    open.pop_back();
    if (open.empty()) {
      field->bytes = bytes_.substr(start, inner->offset - base_ - start);
      field->end = offset();
      return field;
    }
  }
}

std::optional<std::size_t> group_deeper_than(std::size_t levels, std::string_view bytes) {
  for (WireReader reader(bytes); !reader.done();) {
    const Result<WireField> field = reader.next(levels);
    if (field) continue;
    return field.error().code() == ErrorCode::limit_exceeded ? field.error().place().offset
                                                             : std::nullopt;
  }
  return std::nullopt;
}

void append_varint(std::string& out, std::uint64_t value) {
  for (; value > 0x7f; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

void append_field(std::string& out, const UnknownField& field) {
  const std::uint64_t number = static_cast<std::uint64_t>(field.number) << 3;
  append_varint(out, number | static_cast<std::uint64_t>(field.wire_type));
  const auto* bits = reinterpret_cast<const char*>(&field.value);
  switch (field.wire_type) {
    case WireType::varint: return append_varint(out, field.value);
    case WireType::fixed32: out.append(bits, 4); return;
    case WireType::fixed64: out.append(bits, 8); return;
    case WireType::length_delimited:
      append_varint(out, field.bytes.size());
      out += field.bytes;
      return;
    case WireType::group: out += field.bytes; return append_varint(out, number | end_group_type);
  }
}

std::vector<UnknownField> MessageReads::unknown_fields() const {
  return split_fields(unknown_bytes(*source_.type->table, source_.data)).value();
}

}  // namespace detail

Result<std::vector<UnknownField>> split_fields(std::string_view bytes) {
  std::vector<UnknownField> fields;
  for (detail::WireReader reader(bytes); !reader.done();) {
    const Result<detail::WireField> field = reader.next();
    if (!field) return field.error();
    fields.push_back(*field);
  }
  return fields;
}

bool is_wire_format(std::string_view bytes) {
  for (detail::WireReader reader(bytes); !reader.done();) {
    if (!reader.next()) return false;
  }
  return true;
}

}  // namespace dynmsg
