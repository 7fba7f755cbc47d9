#include "runtime/stream/confluent_header.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "descriptors/input/input_file.hpp"
#include "runtime/base/access.hpp"
#include "runtime/io/byte_order.hpp"
#include "runtime/wire/reader.hpp"

namespace dynmsg {
namespace detail {
namespace {

constexpr std::size_t schema_id_size = 4;
constexpr std::size_t schema_guid_size = 16;

Error envelope_cut_short() {
  return {ErrorCode::truncated, "the record ends inside Confluent's envelope"};
}

/// A zigzag varint that is not negative.
Result<std::uint32_t> next_message_index(WireReader& reader) {
  constexpr std::size_t longest = 5;
  const Result<std::uint64_t> zigzag = reader.varint(longest);
  if (!zigzag && zigzag.error().code() == ErrorCode::truncated) return envelope_cut_short();
  if (zigzag && *zigzag % 2 == 0 && *zigzag <= UINT32_MAX) {
    return static_cast<std::uint32_t>(*zigzag / 2);
  }
  return Error(ErrorCode::malformed, "the envelope's message indexes are faulty", {},
               "the record may be Avro or JSON, whose envelope has none");
}

}  // namespace

Result<void> read_confluent_header(std::string_view record, ConfluentHeader& header) {
  if (record.empty()) return envelope_cut_short();
  const unsigned version = static_cast<std::uint8_t>(record.front());
  if (version > 1) {
    return Error(ErrorCode::malformed,
                 fmt::format("Confluent's envelope starts with 0 or 1, not with {}", version), {},
                 "the record may have no envelope, or the input another framing");
  }
  const std::size_t start = 1 + (version == 0 ? schema_id_size : schema_guid_size);
  if (record.size() < start) return envelope_cut_short();
  const std::string_view name = record.substr(1, start - 1);
  header.id = version == 0 ? static_cast<std::uint32_t>(big_endian(name)) : 0;
  header.guid.clear();
  for (std::size_t at = 0; version == 1 && at < name.size(); ++at) {
    constexpr std::string_view digits = "0123456789abcdef";
    if (at >= 4 && at <= 10 && at % 2 == 0) header.guid += '-';
    header.guid += digits[static_cast<std::uint8_t>(name[at]) >> 4];
    header.guid += digits[name[at] & 0xf];
  }

  WireReader reader(record.substr(start), start);
  const Result<std::uint32_t> count = next_message_index(reader);
  if (!count) return count.error();
  if (*count > depth_ceiling) {
    return Error(ErrorCode::malformed, fmt::format("the envelope has {} message indexes", *count));
  }
  header.indexes.assign(*count == 0 ? 1 : 0, 0);
  while (header.indexes.size() < *count) {
    const Result<std::uint32_t> index = next_message_index(reader);
    if (!index) return index.error();
    header.indexes.push_back(*index);
  }
  header.size = reader.offset();
  return {};
}

std::vector<const MessageDef*> top_level_messages(const FileDef& file) {
  std::vector<const MessageDef*> messages;
  for (const MessageDef& message : file.schema->messages) {
    if (message.file == &file && enclosing_scope(message.full_name) == file.package) {
      messages.push_back(&message);
    }
  }
  return messages;
}

}  // namespace detail

Result<ConfluentHeader> parse_confluent_header(std::string_view record) {
  ConfluentHeader header;
  if (const Result<void> read = detail::read_confluent_header(record, header); !read) {
    return read.error();
  }
  return header;
}

std::string make_confluent_header(std::uint32_t id, const MessageType& type) {
  std::vector<std::uint64_t> indexes;
  const detail::MessageDef& wanted = detail::Access::def(type);
  const std::string dotted = std::string(wanted.full_name) + '.';
  const auto leads_there = [&](const detail::MessageDef* outer) {
    return dotted.starts_with(outer->full_name) && dotted[outer->full_name.size()] == '.';
  };
  for (auto siblings = detail::top_level_messages(*wanted.file);;) {
    const auto outer = std::ranges::find_if(siblings, leads_there);
    indexes.push_back(std::distance(siblings.begin(), outer));
    if (*outer == &wanted) break;
    siblings = (*outer)->nested_messages;
  }
  if (indexes.size() == 1 && indexes.front() == 0) indexes.clear();
  std::string header(1, '\0');
  detail::append_big_endian(header, id, detail::schema_id_size);
  detail::append_varint(header, 2 * indexes.size());
  for (const std::uint64_t index : indexes) detail::append_varint(header, 2 * index);
  return header;
}

}  // namespace dynmsg
