#include <dynmsg/record_writer.hpp>

#include <utility>

#include <fmt/format.h>

#include "runtime/io/compression.hpp"
#include "runtime/stream/defaults.hpp"
#include "runtime/stream/frame_writer.hpp"
#include "runtime/stream/frames.hpp"

namespace dynmsg {
namespace {

Result<void> check_name(const std::filesystem::path& path, const RecordWriterOptions& options) {
  const ForeignFormat foreign = foreign_format_of(path);
  const auto unwritable = [](std::string_view meaning, std::string_view option) {
    return Error(ErrorCode::unsupported,
                 fmt::format("the name means {}, which cannot be written", meaning), {},
                 fmt::format("choose another name, or give the {} to write", option));
  };
  if (!foreign.format.empty() && !options.format && !options.framing) {
    return unwritable(foreign.format, "format");
  }
  if (!foreign.compression.empty() && !options.compression) {
    return unwritable(foreign.compression, "compression");
  }
  return {};
}

// The text with `width` spaces before each line but the first.
std::string with_later_lines_indented(std::string_view text, std::size_t width) {
  std::string indented;
  for (const char c : text) {
    indented += c;
    if (c == '\n') indented.append(width, ' ');
  }
  return indented;
}

}  // namespace

class RecordWriter::State {
 public:
  State(std::unique_ptr<detail::ByteSink> sink, const RecordWriterOptions& options)
      : framing(options.framing.value_or(Framing::single)),
        format(options.format.value_or(detail::default_format(framing))),
        name_(options.name),
        frames_(framing, format),
        sink_(detail::compressing(std::move(sink),
                                  options.compression.value_or(Compression::none))) {}

  Result<void> write(std::string_view record, std::size_t indent = 0) {
    if (!status_) return status_;
    const auto parts = frames_.frame(record);
    if (!parts) return at_next_record(parts.error());
    ++records_;
    buffer_.append(parts->header).append(indent, ' ');
    if (auto done = append(parts->body); !done) return done;
    return append(parts->trailer);
  }

  Result<void> write(MessageArg message, EncodeOptions options) {
    if (framing == Framing::lines && format == Format::binpb) {
      return at_next_record({ErrorCode::unsupported,
                             "binpb records cannot be written as lines",
                             {},
                             "choose json or txtpb, or another framing"});
    }
    if (framing == Framing::lines) options.single_line = true;
    std::string& record = encoded_;
    record.clear();
    if (auto encoded = append_encoded(record, message, format, options); !encoded) return encoded;
    // A blank line would not be read as a record, but a comment is.
    if (framing == Framing::lines && record.empty()) record = detail::empty_record_line;
    if (framing == Framing::array && options.json.indent > 0 && !options.single_line) {
      return write(with_later_lines_indented(record, options.json.indent), options.json.indent);
    }
    const bool is_text_file = framing == Framing::single && format != Format::binpb;
    if (is_text_file && !record.empty() && !record.ends_with('\n')) record += '\n';
    return write(record);
  }

  Result<void> append(std::string_view bytes) {
    if (!status_) return status_;
    needs_content = false;
    if (buffer_.size() + bytes.size() > buffer_size) {
      if (auto done = drain(); !done) return done;
      if (bytes.size() > buffer_size) return keep(sink_->write(bytes));
    }
    buffer_ += bytes;
    return {};
  }

  Result<void> flush() { return drain() ? keep(sink_->flush()) : status_; }
  Result<void> finish() {
    if (needs_content) {
      return Error(ErrorCode::unsupported, "there is no record, but the file must hold one",
                   {.file = name_}, "choose a framing for any number, such as delimited or lines");
    }
    return append(frames_.ending()) && drain() ? keep(sink_->finish()) : status_;
  }

  const Framing framing;
  const Format format;
  bool needs_content = false;  // Left empty, the file would read as one record.

 private:
  static constexpr std::size_t buffer_size = std::size_t{64} << 10;

  Result<void> drain() {
    if (!status_) return status_;
    auto done = keep(sink_->write(buffer_));
    buffer_.clear();
    return done;
  }

  Result<void> keep(const Result<void>& outcome) {
    if (!outcome) status_ = outcome.error().with_file(name_);
    return status_;
  }

  [[nodiscard]] Error at_next_record(const Error& error) const {
    return error.with_place({.file = name_, .record = records_ + 1});
  }

  std::string name_;
  detail::FrameWriter frames_;
  std::unique_ptr<detail::ByteSink> sink_;
  std::string buffer_;
  std::string encoded_;  // Kept for its memory.
  std::uint64_t records_ = 0;
  Result<void> status_;
};

Result<RecordWriter> RecordWriter::create(const std::filesystem::path& path,
                                          const RecordWriterOptions& options) {
  const RecordWriterOptions completed = detail::completed_by_name(options, path);
  if (auto named = check_name(path, options); !named)
    return named.error().with_file(completed.name);
  if (completed.framing == Framing::mcap) {
    return detail::mcap_is_read_only().with_file(completed.name);
  }
  auto sink = detail::file_sink(path);
  if (!sink) return sink.error().with_file(completed.name);
  auto state = std::make_unique<State>(std::move(*sink), completed);
  state->needs_content = completed.framing == Framing::single;
  return RecordWriter(std::move(state));
}

RecordWriter RecordWriter::to_bytes(std::string& bytes, const RecordWriterOptions& options) {
  return RecordWriter(std::make_unique<State>(detail::memory_sink(bytes), options));
}

RecordWriter RecordWriter::to_stream(std::ostream& stream, const RecordWriterOptions& options) {
  return RecordWriter(std::make_unique<State>(detail::stream_sink(stream), options));
}

RecordWriter RecordWriter::to_descriptor(int descriptor, const RecordWriterOptions& options) {
  return RecordWriter(std::make_unique<State>(detail::descriptor_sink(descriptor), options));
}

RecordWriter::RecordWriter(std::unique_ptr<State> state) noexcept : state_(std::move(state)) {}
RecordWriter::RecordWriter(RecordWriter&& other) noexcept = default;
RecordWriter& RecordWriter::operator=(RecordWriter&& other) noexcept = default;
RecordWriter::~RecordWriter() = default;

RecordWriter::State& RecordWriter::state() const {
  if (!state_) {
    detail::raise({ErrorCode::invalid_argument, "the writer is finished, or was moved from"});
  }
  return *state_;
}

Result<void> RecordWriter::write(std::string_view record) { return state().write(record); }

Result<void> RecordWriter::write(MessageArg message, const EncodeOptions& options) {
  return state().write(message, options);
}

Result<void> RecordWriter::write_unframed(std::string_view bytes) { return state().append(bytes); }
Result<void> RecordWriter::flush() { return state().flush(); }

Result<void> RecordWriter::finish() {
  auto finished = state().finish();
  if (finished) state_.reset();
  return finished;
}

Format RecordWriter::format() const { return state().format; }
Framing RecordWriter::framing() const { return state().framing; }

Result<void> replace_file(const std::filesystem::path& path, std::string_view content) {
  auto writer =
      RecordWriter::create(path, {.framing = Framing::single, .compression = Compression::none});
  if (!writer) return writer.error();
  const auto written = writer->write_unframed(content);
  return written ? writer->finish() : written;
}

}  // namespace dynmsg
