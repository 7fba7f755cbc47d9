#include <dynmsg/record_reader.hpp>

#include <utility>

#include <fmt/format.h>

#include "runtime/io/compression.hpp"
#include "runtime/stream/defaults.hpp"
#include "runtime/stream/frames.hpp"
#include "runtime/stream/token.hpp"

namespace dynmsg {

using detail::Bookmark;
using detail::ByteSource;
using detail::FramePlace;
using detail::InputBuffer;

Error Record::locate(const Error& error) const {
  if (framing == Framing::single || number == 0) return error;
  Place place = error.place();
  place.record = number;
  if (framing == Framing::lines) {
    place.line = line + place.line.value_or(1) - 1;
    place.offset.reset();
  } else if (place.offset && content_offset) {
    *place.offset += *content_offset;
  } else {
    place.offset = offset;
  }
  return error.with_place(std::move(place));
}

class RecordReader::State {
 public:
  State(std::unique_ptr<ByteSource> source, const RecordReaderOptions& options)
      : framing(options.framing.value_or(Framing::single)),
        format(options.format.value_or(detail::default_format(framing))),
        name_(options.name),
        compression_(options.compression),
        limit_(options.max_record_size),
        raw_(std::move(source), options.before_read) {}

  static Result<RecordReader> make(std::unique_ptr<ByteSource> source,
                                   const RecordReaderOptions& options) {
    auto state = std::make_unique<State>(std::move(source), options);
    if (!options.resume_token.empty()) {
      if (auto resumed = state->resume(options.resume_token); !resumed) {
        return resumed.error().with_file(options.name);
      }
    }
    return RecordReader(std::move(state));
  }

  Result<std::optional<Record>> next() {
    if (fault_) return *fault_;
    const Result<bool> found = next_frame();
    if (!found) return fail(found.error());
    if (!*found) return std::nullopt;
    remember(++records_seen_);
    return last_record(frames_->record());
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
    return last_.number == 0 ? std::string() : detail::make_token(last_, content().head());
  }

  [[nodiscard]] Error locate(const Error& error) const {
    return last_record().locate(error).with_file(name_);
  }

  [[nodiscard]] std::uint64_t bytes_read() const noexcept { return raw_.taken(); }

  const Framing framing;
  const Format format;

 private:
  [[nodiscard]] Record last_record(std::string_view bytes = {}) const {
    const FramePlace& frame = last_.place;
    return {bytes, last_.number, frame.offset, frame.line, frame.content_offset, framing};
  }

  [[nodiscard]] const InputBuffer& content() const { return plain_ ? *plain_ : raw_; }

  Result<Compression> find_compression() {
    if (compression_) return *compression_;
    if (framing == Framing::tfrecord) {
      // A record's length can look like a magic number; its checksum settles that.
      if (auto filled = raw_.fill(detail::tfrecord_header_size); !filled) return filled.error();
      if (detail::has_tfrecord_header(raw_.window())) return Compression::none;
    }
    return detail::detect_compression(raw_);
  }

  // Not done on opening, which would then wait for a pipe's first byte.
  Result<void> start() {
    const auto compression = find_compression();
    if (!compression) return compression.error();
    if (*compression != Compression::none) {
      plain_ = std::make_unique<InputBuffer>(detail::decompressing(raw_, *compression));
    }
    frames_ = std::make_unique<detail::FrameReader>(plain_ ? *plain_ : raw_, framing);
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
      if (framing == Framing::lines) place.line = frames_->place().line;
    }
    return fault_.emplace(error.with_place(std::move(place)));
  }

  // Reads the token's own record again, which both checks it and finds where the next one starts.
  Result<void> resume(std::string_view token) {
    const auto bookmark = detail::parse_token(token);
    if (!bookmark) return bookmark.error();
    const auto misfit = [](const std::string& reason) {
      return Error(ErrorCode::invalid_argument, "the resumption token does not fit: " + reason, {},
                   "a token works only on the data that it came from");
    };
    if (bookmark->framing != framing) {
      return misfit(fmt::format("it is for {} framing, not {}", to_string(bookmark->framing),
                                to_string(framing)));
    }
    if (auto started = start(); !started) return started;
    Result<bool> found = frames_->jump_to(bookmark->place);
    if (!found) return found.error();
    if (*found) found = frames_->next(bookmark->place.size);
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
  InputBuffer raw_;
  std::unique_ptr<InputBuffer> plain_;  // Over `raw_`, if that is compressed.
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
  return State::make(std::move(*source), completed);
}

Result<RecordReader> RecordReader::from_bytes(std::string_view bytes,
                                              const RecordReaderOptions& options) {
  return State::make(detail::memory_source(bytes), options);
}

Result<RecordReader> RecordReader::from_stream(std::istream& stream,
                                               const RecordReaderOptions& options) {
  return State::make(detail::stream_source(stream), options);
}

Result<RecordReader> RecordReader::from_descriptor(int descriptor,
                                                   const RecordReaderOptions& options) {
  return State::make(detail::descriptor_source(descriptor), options);
}

RecordReader::RecordReader(std::unique_ptr<State> state) noexcept : state_(std::move(state)) {}
RecordReader::RecordReader(RecordReader&& other) noexcept = default;
RecordReader& RecordReader::operator=(RecordReader&& other) noexcept = default;
RecordReader::~RecordReader() = default;

RecordReader::State& RecordReader::state() const {
  if (!state_) detail::raise({ErrorCode::invalid_argument, "the reader was moved from"});
  return *state_;
}

Result<std::optional<Record>> RecordReader::next() { return state().next(); }

Result<bool> RecordReader::read(DynamicMessage& message, const DecodeOptions& options) {
  const auto result = next();
  if (!result) return result.error();
  const std::optional<Record>& record = *result;
  if (!record) return false;
  const auto decoded = decode(message, record->bytes, format(), options);
  if (!decoded) return locate(decoded.error());
  return true;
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
