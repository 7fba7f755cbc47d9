#include <dynmsg/record_reader.hpp>

#include <utility>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>

#include "runtime/stream/content.hpp"
#include "runtime/stream/defaults.hpp"
#include "runtime/stream/frames.hpp"
#include "runtime/stream/mcap/reader.hpp"
#include "runtime/stream/reader_access.hpp"
#include "runtime/stream/token.hpp"

namespace dynmsg {

using detail::Bookmark;
using detail::ByteSource;
using detail::FramePlace;

Error Record::locate(const Error& error) const {
  if (framing == Framing::single || number == 0) return error;
  Place place = error.place();
  place.record = number;
  if (framing == Framing::lines) {
    place.line = line + place.line.value_or(1) - 1;
    place.offset.reset();
  } else if (framing == Framing::array) {
    // An element's first line may start anywhere in a line of the file.
    const bool on_first_line = place.line.value_or(1) == 1;
    place.line = line + place.line.value_or(1) - 1;
    place.offset = on_first_line ? std::optional(offset + place.offset.value_or(0)) : std::nullopt;
    if (on_first_line) place.column.reset();
  } else if (line != 0) {  // An encoded record: an offset counts its own bytes.
    place.line = line;
    place.column.reset();
  } else if (place.offset && content_offset) {
    *place.offset += *content_offset;
  } else {
    place.offset = offset;
  }
  return error.with_place(std::move(place));
}

class RecordReader::State {
 public:
  State(std::unique_ptr<ByteSource> source, const RecordReaderOptions& options, bool framing_given)
      : framing(options.framing.value_or(Framing::single)),
        format(options.format.value_or(detail::default_format(framing))),
        name_(options.name),
        compression_(options.compression),
        limit_(options.max_record_size),
        frame_options_{.topics = options.topics, .accept_null = options.accept_null},
        may_be_array_(!framing_given && framing == Framing::single && format == Format::json),
        content_(std::move(source), options.before_read) {}

  static Result<RecordReader> make(std::unique_ptr<ByteSource> source,
                                   const RecordReaderOptions& options, bool framing_given) {
    if (!options.topics.empty() && options.framing != Framing::mcap) {
      return Error(ErrorCode::invalid_argument, "only an MCAP log has topics",
                   {.file = options.name});
    }
    if (options.framing == Framing::mcap &&
        options.format.value_or(Format::binpb) != Format::binpb) {
      return Error(ErrorCode::invalid_argument, "of an MCAP log, only binpb can be read",
                   {.file = options.name});
    }
    auto state = std::make_unique<State>(std::move(source), options, framing_given);
    if (!options.resume_token.empty()) {
      if (auto resumed = state->resume(options.resume_token); !resumed) {
        return resumed.error().with_file(options.name);
      }
    }
    return RecordReader(std::move(state));
  }

  void detect_framing(const std::optional<MessageType>& type) {
    if (!may_be_array_) return;
    const auto started = start();
    const auto is_array = started ? detail::holds_array_of_records(content_.input(), type)
                                  : Result<bool>(started.error());
    if (!is_array) fail(is_array.error());
    if (!is_array || !*is_array) return;
    framing = Framing::array;
    frames_ = std::make_unique<detail::FrameReader>(content_.input(), framing);
  }
  [[nodiscard]] bool may_be_array() const noexcept { return may_be_array_; }

  Result<std::optional<Record>> next() {
    const Result<bool> found = advance();
    if (!found) return found.error();
    if (!*found) return std::nullopt;
    remember(records_seen_);
    Record record = last_record(frames_->record());
    if (const detail::mcap::Channel* channel = last_channel()) {
      record.topic = channel->topic;
      record.log_time = detail::mcap::log_time_of(record.bytes);
      record.bytes.remove_prefix(detail::mcap::message_header_size);
    }
    return record;
  }

  [[nodiscard]] detail::mcap::Reader* log() const noexcept {
    return frames_ ? frames_->log() : nullptr;
  }
  /// Right after a record, its channel if it is from a log.
  [[nodiscard]] const detail::mcap::Channel* last_channel() const noexcept {
    if (framing != Framing::mcap) return nullptr;
    return log()->catalog().channel(detail::mcap::channel_of(frames_->record()));
  }

  bool skip_faulty() {
    if (!fault_) return true;
    if (!frames_) return false;
    const auto skipped = frames_->skip_faulty();
    if (!skipped || !*skipped) return false;
    ++records_seen_;
    fault_.reset();
    return true;
  }

  [[nodiscard]] std::string token() const {
    return last_.number == 0 ? std::string() : detail::make_token(last_, content_.input().head());
  }

  [[nodiscard]] Error locate(const Error& error) const {
    return last_record().locate(error).with_file(name_);
  }

  [[nodiscard]] std::uint64_t bytes_read() const noexcept { return content_.bytes_read(); }

  std::unique_ptr<const std::string> owned_bytes;
  std::optional<Record> iterated;
  Framing framing;
  const Format format;

 private:
  friend detail::ReaderAccess;

  Result<bool> advance() {
    if (fault_) return *fault_;
    const Result<bool> found = next_frame();
    if (!found) return fail(found.error());
    if (*found) ++records_seen_;
    return *found;
  }

  [[nodiscard]] Record last_record(std::string_view bytes = {}) const {
    const FramePlace& frame = last_.place;
    Record record{bytes, last_.number, frame.offset, frame.line, frame.content_offset, framing};
    if (framing == Framing::mcap && record.content_offset) {
      *record.content_offset += detail::mcap::message_header_size;
    }
    return record;
  }

  // Not done on opening, which would then wait for a pipe's first byte.
  Result<void> start() {
    may_be_array_ = false;
    if (auto opened = content_.open(framing, compression_); !opened) return opened;
    frames_ = std::make_unique<detail::FrameReader>(content_.input(), framing, frame_options_);
    return {};
  }

  Result<bool> next_frame() {
    if (!frames_) {
      if (auto started = start(); !started) return started.error();
    }
    return frames_->next(limit_);
  }

  void remember(std::uint64_t number) {
    last_ = {framing, number, frames_->place(), detail::hash_record(frames_->record())};
  }

  Error fail(const Error& error) {
    Place place{.file = name_};
    if (frames_ && framing != Framing::single) {
      place.record = records_seen_ + 1;
      place.offset = frames_->place().offset;
      if (frames_->place().line != 0) place.line = frames_->place().line;
      if (framing == Framing::base64 || framing == Framing::hex)
        place.column = error.place().column;
    }
    const Error placed = error.with_place(std::move(place));
    const bool is_log =
        log() != nullptr && content_.input().head().starts_with(detail::mcap::magic);
    const bool may_be_foreign = records_seen_ == 0 && !is_log;
    return fault_.emplace(may_be_foreign ? content_.with_container_hint(placed) : placed);
  }

  // Reads the token's own record again, which both checks it and finds where the next one starts.
  Result<void> resume(std::string_view token) {
    const auto bookmark = detail::parse_token(token);
    if (!bookmark) return bookmark.error();
    const auto misfit = [](const std::string& reason) {
      return Error(ErrorCode::invalid_argument, "the resumption token does not fit: " + reason, {},
                   "a token works only on the data that it came from");
    };
    if (may_be_array_ && bookmark->framing == Framing::array) framing = Framing::array;
    if (bookmark->framing != framing) {
      return misfit(fmt::format("it is for {} framing, not {}", to_string(bookmark->framing),
                                to_string(framing)));
    }
    if (auto started = start(); !started) return started;
    Result<bool> found = frames_->jump_to(bookmark->place);
    if (!found) return found.error();
    if (*found) found = frames_->next(log() != nullptr ? limit_ : bookmark->place.size);
    if (!found && found.error().code() == ErrorCode::io) return found.error();
    if (found && !*found) {
      return misfit(fmt::format("the input ends before record {}", bookmark->number));
    }
    if (found) remember(bookmark->number);
    if (this->token() != token) {
      return misfit(fmt::format("the input differs at or before record {}", bookmark->number));
    }
    records_seen_ = bookmark->number;
    return {};
  }

  std::string name_;
  std::optional<Compression> compression_;
  std::size_t limit_;
  RecordReaderOptions frame_options_;
  bool may_be_array_;
  detail::StreamContent content_;
  std::unique_ptr<detail::FrameReader> frames_;
  std::uint64_t records_seen_ = 0;  // Skipped ones too.
  Bookmark last_;
  std::optional<Error> fault_;
};

Result<RecordReader> RecordReader::open(const std::filesystem::path& path,
                                        const RecordReaderOptions& options) {
  const RecordReaderOptions completed = detail::completed_by_name(options, path);
  auto source = detail::file_source(path);
  if (!source) return source.error().with_file(completed.name);
  return State::make(std::move(*source), completed, options.framing.has_value());
}

Result<RecordReader> RecordReader::from_bytes(std::string_view bytes,
                                              const RecordReaderOptions& options) {
  return State::make(detail::memory_source(bytes), options, options.framing.has_value());
}

Result<RecordReader> RecordReader::from_string(std::string bytes,
                                               const RecordReaderOptions& options) {
  auto owned = std::make_unique<const std::string>(std::move(bytes));
  Result<RecordReader> reader = from_bytes(*owned, options);
  if (reader) reader->state_->owned_bytes = std::move(owned);
  return reader;
}

Result<RecordReader> RecordReader::from_stream(std::istream& stream,
                                               const RecordReaderOptions& options) {
  return State::make(detail::stream_source(stream), options, options.framing.has_value());
}

Result<RecordReader> RecordReader::from_descriptor(int descriptor,
                                                   const RecordReaderOptions& options) {
  return State::make(detail::descriptor_source(descriptor), options, options.framing.has_value());
}

RecordReader::RecordReader(std::unique_ptr<State> state) noexcept : state_(std::move(state)) {}
RecordReader::RecordReader(RecordReader&& other) noexcept = default;
RecordReader& RecordReader::operator=(RecordReader&& other) noexcept = default;
RecordReader::~RecordReader() = default;

RecordReader::State& RecordReader::state() const {
  if (!state_) detail::raise({ErrorCode::invalid_argument, "the reader was moved from"});
  return *state_;
}

Framing RecordReader::detect_framing(const std::optional<MessageType>& type) {
  state().detect_framing(type);
  return framing();
}

Result<std::optional<Record>> RecordReader::next() { return state().next(); }

const Record* RecordReader::next_item() {
  std::optional<Record>& record = state().iterated = next().value();
  return record ? &*record : nullptr;
}

Result<bool> RecordReader::read(DynamicMessage& message, const DecodeOptions& options) {
  if (state().may_be_array()) detect_framing(message.type());
  const auto result = next();
  if (!result) return result.error();
  const std::optional<Record>& record = *result;
  if (!record) return false;
  if (const detail::mcap::Channel* channel = state().last_channel()) {
    const MessageType type = message.type();
    if (channel->schema->name != type.full_name() &&
        find_by_suffix(channel->schema->name, {type.full_name()}).empty()) {
      return locate(
          {ErrorCode::type_mismatch, fmt::format("the record is of type {}, not {}",
                                                 channel->schema->name, type.full_name())});
    }
  }
  const auto decoded = decode(message, record->bytes, format(), options);
  if (decoded) return true;
  const std::string hint = container_hint(record->bytes);
  return locate(hint.empty() ? decoded.error() : decoded.error().with_hint(hint));
}

Result<RecordBatch> RecordReader::next_batch(std::size_t max_records) {
  if (max_records == 0) {
    detail::raise({ErrorCode::invalid_argument, "a batch needs room for at least one record"});
  }
  RecordBatch batch;
  while (batch.size() < max_records) {
    const auto result = next();
    if (!result && batch.empty()) return result.error();
    if (!result) break;
    const std::optional<Record>& record = *result;
    if (!record) break;
    batch.add(std::string(record->bytes), token());
  }
  return batch;
}

bool RecordReader::skip_faulty() { return state().skip_faulty(); }
std::string RecordReader::token() const { return state().token(); }
Error RecordReader::locate(const Error& error) const { return state().locate(error); }
Format RecordReader::format() const { return state().format; }
Framing RecordReader::framing() const { return state().framing; }
std::uint64_t RecordReader::bytes_read() const { return state().bytes_read(); }

std::uint64_t RecordReader::other_encodings() const {
  return state().log() != nullptr ? state().log()->other_encodings() : 0;
}

Result<bool> detail::ReaderAccess::next(RecordReader& reader, FramedRecord& record) {
  RecordReader::State& state = reader.state();
  Result<bool> found = state.advance();
  if (found && *found) record = {state.frames_->record(), state.frames_->place()};
  return found;
}

std::size_t detail::ReaderAccess::take_buffered(RecordReader& reader,
                                                std::span<const RecordLabel* const> labels,
                                                const FrameRoom& room,
                                                std::vector<FramedRecord>& records) {
  RecordReader::State& state = reader.state();
  const std::size_t before = records.size();
  const std::size_t used = state.framing == Framing::mcap
                               ? state.log()->take_buffered(state.limit_, labels, room, records)
                               : take_buffered_frames(state.content_.input(), state.framing,
                                                      state.limit_, room, records);
  state.records_seen_ += records.size() - before;
  return used;
}

const detail::mcap::Reader* detail::ReaderAccess::log(const RecordReader& reader) {
  return reader.state().log();
}

std::uint64_t detail::ReaderAccess::number(const RecordReader& reader) {
  return reader.state().records_seen_;
}

std::string_view detail::ReaderAccess::head(const RecordReader& reader) {
  return reader.state().content_.input().head();
}

RecordBatch::RecordBatch(std::vector<std::string> records, std::vector<std::string> tokens)
    : records_(std::move(records)), tokens_(std::move(tokens)) {
  if (records_.size() != tokens_.size()) {
    detail::raise({ErrorCode::invalid_argument,
                   fmt::format("a batch needs one token for each record, not {} for {}",
                               tokens_.size(), records_.size())});
  }
}

void RecordBatch::add(std::string record, std::string token) {
  records_.push_back(std::move(record));
  try {
    tokens_.push_back(std::move(token));
  } catch (...) {
    records_.pop_back();
    throw;
  }
}

std::size_t RecordBatch::hash() const noexcept {
  constexpr std::uint64_t odd_multiplier = 0x9e37'79b9'7f4a'7c15;
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < size(); ++i) {
    hash = (hash + detail::hash_record(records_[i])) * odd_multiplier;
    hash = (hash + detail::hash_record(tokens_[i])) * odd_multiplier;
  }
  return hash;
}

}  // namespace dynmsg
