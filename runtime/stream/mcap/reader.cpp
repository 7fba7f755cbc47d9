#include "runtime/stream/mcap/reader.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

namespace dynmsg::detail::mcap {

Result<bool> Reader::next(std::size_t limit) {
  while (!has_ended_) {
    faulty_size_.reset();
    Result<bool> found = step(limit);
    if (found && !*found) continue;
    if (found || Position(message_.place.offset, message_.place.size) >= first_wanted_) {
      return found;
    }
    // The run that made the token has met this fault already.
    if (const Result<bool> skipped = skip_faulty(); !skipped || !*skipped) return found;
  }
  return false;
}

Result<bool> Reader::skip_faulty() {
  const std::optional<std::uint64_t> size = std::exchange(faulty_size_, std::nullopt);
  return size && pass(*size);
}

Result<void> Reader::count_messages(std::size_t limit) {
  if (Result<void> started = read_magic(); !started) return started;
  if (const auto& counts = summary().message_counts) {
    for (const auto& [id, count] : *counts) catalog_.channel(id)->message_count = count;
    return {};
  }
  while (true) {
    const Result<bool> found = next(limit);
    if (!found) return found.error();
    if (!*found) return {};
  }
}

std::size_t Reader::take_buffered(std::size_t limit, std::span<const RecordLabel* const> labels,
                                  const FrameRoom& room, std::vector<FramedRecord>& records) {
  constexpr std::size_t prefetch_distance = 512;
  const bool in_chunk = !chunk_.empty();
  const std::string_view window =
      (in_chunk ? chunk_.substr(chunk_position_) : input_.window()).substr(0, room.bytes);
  const std::optional<std::uint64_t> base = in_chunk ? records_offset_ : input_.offset();
  const std::size_t position = in_chunk ? chunk_position_ : 0;
  const char* const bytes = room.copy != nullptr ? room.copy : window.data();
  std::size_t used = 0;
  for (std::size_t most = room.records; most != 0; --most) {
    if (window.size() - used < record_header_size + message_header_size) break;
    __builtin_prefetch(window.data() + std::min(used + prefetch_distance, window.size()));
    const std::size_t start = used + record_header_size;
    const auto size = load<std::uint64_t>(window.data() + used + 1);
    const auto channel = load<std::uint16_t>(window.data() + start);
    if (load<Opcode>(window.data() + used) != Opcode::message || size > window.size() - start ||
        size < message_header_size || size - message_header_size > limit ||
        channel >= labels.size() || labels[channel] == nullptr) {
      break;
    }
    FramedRecord& record = records.emplace_back();
    record.bytes = {bytes + start, size};
    record.place.offset = in_chunk ? chunk_offset_ : *base + used;
    record.place.size = in_chunk ? position + used : 0;
    if (base) record.place.content_offset = *base + position + start;
    record.label = labels[channel];
    used = start + size;
  }
  if (room.copy != nullptr && used != 0) std::memcpy(room.copy, window.data(), used);
  if (in_chunk) {
    chunk_position_ += used;
  } else {
    consume(used);
  }
  return used;
}

Result<bool> Reader::step(std::size_t limit) {
  limit = std::min<std::uint64_t>(limit, endless / 2);
  if (chunk_position_ < chunk_.size()) return step_in_chunk(limit);
  chunk_ = {};
  if (cut_) {
    message_.place = {.offset = chunk_offset_};
    return *cut_;
  }
  if (!has_started_) {
    if (const Result<void> started = read_magic(); !started) return started.error();
  }
  if (const Result<void> passed = pass(std::exchange(unread_fields_, 0)); !passed) {
    return passed.error();
  }
  return step_outside(limit);
}

Result<bool> Reader::step_in_chunk(std::size_t limit) {
  Fields fields(chunk_.substr(chunk_position_));
  const auto [opcode, content] = fields.record();
  message_.bytes = content;
  message_.place = {.offset = chunk_offset_, .size = chunk_position_};
  if (!fields.ok() || opcode == Opcode::invalid) {
    chunk_ = {};
    if (cut_) return false;
    return skippable(damage(fields.ok() ? "a record in a chunk has the opcode 0"
                                        : "a record runs past the end of its chunk"));
  }
  if (records_offset_) {
    message_.place.content_offset = *records_offset_ + chunk_position_ + record_header_size;
  }
  chunk_position_ += record_header_size + content.size();
  if (opcode == Opcode::message) {
    Result<bool> wanted = wants(content, content.size(), limit);
    if (!wanted) return skippable(wanted.error());
    return wanted;
  }
  const Result<void> defined = define(opcode, content);
  return defined ? Result<bool>(false) : defined.error();
}

Result<bool> Reader::step_outside(std::size_t limit) {
  message_.place = {.offset = input_.offset()};
  if (const Result<bool> filled = input_.fill(record_header_size); !filled || !*filled) {
    if (!filled) return filled.error();
    return log_cut_short(input_.window().empty() ? "without a footer" : "inside a record");
  }
  Fields header(input_.window());
  const auto opcode = header.number<Opcode>();
  const std::uint64_t size = std::min(header.number<std::uint64_t>(), endless);
  if (opcode == Opcode::message) return read_message(size, limit);
  const Result<void> read = read_other(opcode, size, limit);
  return read ? Result<bool>(false) : read.error();
}

Result<bool> Reader::read_message(std::uint64_t size, std::size_t limit) {
  const Result<std::string_view> header =
      load_content(std::min<std::uint64_t>(size, message_header_size));
  if (!header) return header.error();
  const Result<bool> wanted = wants(*header, size, limit);
  if (!wanted) return skippable(wanted.error(), record_header_size + size);
  if (!*wanted) {
    const Result<void> passed = pass(record_header_size + size);
    return passed ? Result<bool>(false) : passed.error();
  }
  const Result<std::string_view> content = load_content(size);
  if (!content) return content.error();
  message_.bytes = *content;
  message_.place.content_offset = input_.offset() + record_header_size;
  consume(record_header_size + size);
  return true;
}

Result<bool> Reader::wants(std::string_view header, std::uint64_t size, std::size_t limit) {
  if (Position(message_.place.offset, message_.place.size) < first_wanted_) return false;
  if (size < message_header_size) return damage("a message is too short for its header");
  Channel* channel = catalog_.channel(channel_of(header));
  if (channel == nullptr) {
    return damage(
        fmt::format("a message is on channel {}, which is not defined", channel_of(header)));
  }
  ++channel->message_count;
  if (!channel->is_chosen) return false;
  if (!channel->is_protobuf) {
    ++other_encodings_;
    return false;
  }
  size -= message_header_size;
  return size <= limit ? Result<bool>(true) : record_too_large(size, limit);
}

Result<void> Reader::read_magic() {
  has_started_ = true;
  const Result<bool> filled = input_.fill(magic.size());
  if (!filled) return filled.error();
  if (!magic.starts_with(input_.window().substr(0, magic.size()))) {
    return Error(ErrorCode::malformed, "the input does not start as an MCAP log does");
  }
  if (!*filled) return log_cut_short("before its header");
  consume(magic.size());
  return {};
}

Result<void> Reader::read_other(Opcode opcode, std::uint64_t size, std::size_t limit) {
  switch (opcode) {
    case Opcode::invalid:
      return Error(ErrorCode::malformed, "a record has the opcode 0", {},
                   "the log is damaged, or a crash has left zeros at its end");
    case Opcode::chunk: return read_chunk(size, limit);
    case Opcode::data_end: return read_data_end(size);
    case Opcode::footer: return read_footer(size);
    case Opcode::schema:
    case Opcode::channel: break;
    default: return pass(record_header_size + size);
  }
  if (size > most_catalog_bytes) return catalog_too_large();
  const Result<std::string_view> content = load_content(size);
  if (!content) return content.error();
  consume(record_header_size + size);
  return define(opcode, *content);
}

Result<void> Reader::define(Opcode opcode, std::string_view content) {
  if (opcode != Opcode::schema && opcode != Opcode::channel) return {};
  const Result<void> added =
      opcode == Opcode::schema ? catalog_.add_schema(content) : catalog_.add_channel(content);
  return added ? Result<void>() : skippable(added.error());
}

Result<void> Reader::read_data_end(std::uint64_t size) {
  const Result<std::string_view> content = load_content(std::min<std::uint64_t>(size, 4));
  if (!content) return content.error();
  const auto stated = Fields(*content).number<std::uint32_t>();
  const bool differs = stated != 0 && crc_ && stated != *crc_;
  if (Result<void> passed = pass(record_header_size + size); !passed) return passed;
  is_in_summary_ = true;
  crc_ = 0;
  if (!differs) return {};
  return skippable(damage("the log's data does not match its checksum"));
}

Result<void> Reader::read_footer(std::uint64_t size) {
  constexpr std::size_t checked_size = footer_size - sizeof(std::uint32_t);
  if (size != footer_size) return damage("the footer has the wrong size");
  const Result<std::string_view> ending = load_content(footer_size + magic.size());
  if (!ending) return ending.error();
  if (!ending->ends_with(magic)) return damage("the footer is not followed by MCAP's magic bytes");
  consume(record_header_size + checked_size);
  const auto stated = load<std::uint32_t>(ending->data() + checked_size);
  if (stated != 0 && is_in_summary_ && crc_ && stated != *crc_) {
    return damage("the log's summary does not match its checksum");
  }
  consume(ending->size() - checked_size);
  const Result<bool> more = input_.fill(1);
  if (!more) return more.error();
  if (*more) {
    return Error(ErrorCode::malformed, "other bytes follow the log's footer", {},
                 "logs cannot be joined into one file: name each of them");
  }
  has_ended_ = true;
  return {};
}

const Summary& Reader::summary() {
  if (!summary_) summary_ = read_summary(input_, catalog_);
  return *summary_;
}

Result<std::string_view> Reader::load_content(std::uint64_t size) {
  // A damaged length must not draw the rest of a large file into memory.
  if (constexpr std::size_t large = 1 << 20; size > large) {
    const std::optional<std::uint64_t> left = input_.remaining();
    if (left && *left < record_header_size + size) return log_cut_short("inside a record");
  }
  const Result<bool> filled = input_.fill(record_header_size + size);
  if (!filled) return filled.error();
  if (!*filled) return log_cut_short("inside a record");
  return input_.window().substr(record_header_size, size);
}

void Reader::consume(std::size_t size) noexcept {
  if (crc_) crc_ = extend_crc(*crc_, input_.window().substr(0, size));
  input_.consume(size);
}

Result<void> Reader::pass(std::uint64_t size) {
  while (size > input_.window().size()) {
    size -= input_.window().size();
    consume(input_.window().size());
    const Result<bool> more = crc_ ? input_.fill(1) : input_.skip(std::exchange(size, 0));
    if (!more) return more.error();
    if (!*more) return log_cut_short("inside a record");
  }
  consume(size);
  return {};
}

Error Reader::skippable(const Error& fault, std::uint64_t size) {
  faulty_size_ = size;
  return fault;
}

}  // namespace dynmsg::detail::mcap
