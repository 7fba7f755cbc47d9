#include "runtime/scan/input_sequence.hpp"

#include <fcntl.h>
#include <poll.h>

#include <charconv>
#include <filesystem>
#include <new>
#include <utility>

#include <fmt/format.h>

#include "runtime/base/wording.hpp"
#include "runtime/stream/defaults.hpp"
#include "runtime/stream/mcap/reader.hpp"

namespace dynmsg::detail::scan {
namespace {

// A token for any input but the first ends in this and the input's position, counted from 1.
constexpr char position_mark = '@';

std::size_t input_of_token(std::string_view token, std::size_t input_count) {
  const std::size_t mark = token.find(position_mark);
  if (mark == std::string_view::npos) return 0;
  std::size_t position = 0;
  const char* last = token.data() + token.size();
  if (std::from_chars(token.data() + mark + 1, last, position).ptr != last || position == 0) {
    raise({ErrorCode::invalid_argument,
           fmt::format("{} is not a resumption token", quote_excerpt(token))});
  }
  if (position > input_count) {
    raise({ErrorCode::invalid_argument,
           fmt::format("the resumption token is for input {}, but this run has only {}", position,
                       input_count),
           {},
           "give the same files as before, in the same order"});
  }
  return position - 1;
}

bool has_data(int descriptor) {
  pollfd input{descriptor, POLLIN, 0};
  return descriptor >= 0 && ::poll(&input, 1, 0) == 1;
}

}  // namespace

Error placed(const Error& error, const ScanRecord& record) {
  return error.place().file.empty() && !error.place().record ? record.place(error) : error;
}

Error out_of_memory() { return {ErrorCode::limit_exceeded, "out of memory"}; }

InputSequence::InputSequence(std::vector<ScanInput> inputs, const ScanOptions& options)
    : inputs_(std::move(inputs)),
      options_(options),
      types_(options),
      first_(input_of_token(options.resume_token, inputs_.size())),
      index_(first_) {}

Result<std::optional<MessageType>> InputSequence::first_type() {
  if (options_.type) return options_.type;
  if (!has_read_) {
    FramedRecord record;
    Result<bool> found = next(record);
    early_record_.emplace(std::move(found), record);
  }
  if (early_record_ && !early_record_->first) return early_record_->first.error();
  return types_.first();
}

Result<bool> InputSequence::next(FramedRecord& record) {
  if (early_record_) [[unlikely]] {
    record = early_record_->second;
    return std::exchange(early_record_, std::nullopt)->first;
  }
  has_read_ = true;
  try {
    if (std::exchange(at_fault_, false) && !(reader_ && reader_->skip_faulty())) close();
    for (; index_ < inputs_.size(); close()) {
      Result<bool> found = next_in_input(record);
      at_fault_ = !found;
      if (at_fault_ || *found) return found;
    }
    return false;
  } catch (const std::bad_alloc&) {
    Place place{.file = name()};
    if (reader_ && reader_->framing() != Framing::single) place.record = number() + 1;
    fatal_ = true;
    return out_of_memory().with_place(std::move(place));
  }
}

Result<void> InputSequence::start_input() {
  if (early_fault_) return *std::exchange(early_fault_, std::nullopt);
  Result<RecordReader> opened = open();
  fatal_ = !opened && index_ == first_ && !options_.resume_token.empty();
  if (!opened) return opened.error();
  reader_ = std::make_unique<RecordReader>(std::move(*opened));
  reader_->detect_framing(options_.type);
  has_labels_ = options_.read_envelope || reader_->framing() == Framing::mcap;
  counted_encodings_ = 0;
  return {};
}

std::optional<Framing> InputSequence::first_framing() {
  if (!reader_ && !at_fault_ && index_ < inputs_.size()) {
    if (const Result<void> started = start_input(); !started) early_fault_ = started.error();
  }
  return reader_ ? std::optional(reader_->framing()) : std::nullopt;
}

Result<bool> InputSequence::next_in_input(FramedRecord& record) {
  if (!reader_) {
    if (const Result<void> started = start_input(); !started) return started.error();
  }
  if (has_labels_) return next_labelled(record);
  Result<bool> found = ReaderAccess::next(*reader_, record);
  if (!current_ && found && *found) describe_current();
  return found;
}

Result<bool> InputSequence::next_labelled(FramedRecord& record) {
  do {
    Result<bool> found = ReaderAccess::next(*reader_, record);
    const std::uint64_t encodings = reader_->other_encodings();
    types_.tally().other_encodings += encodings - std::exchange(counted_encodings_, encodings);
    if (!found || !*found) return found;
    if (!current_ || current_->labels->is_full()) describe_current();
    const Result<const RecordLabel*> label = label_of(record);
    if (!label) {
      const ErrorCode code = label.error().code();
      fatal_ = code != ErrorCode::malformed && code != ErrorCode::truncated;
      return placed(label.error(), described(record));
    }
    record.label = *label;
  } while (record.label == nullptr);
  return true;
}

Result<const RecordLabel*> InputSequence::label_of(const FramedRecord& record) {
  if (const mcap::Reader* log = ReaderAccess::log(*reader_)) {
    if (options_.read_envelope) {
      return Error(ErrorCode::invalid_argument, "the messages of an MCAP log have no envelope");
    }
    const std::uint16_t id = mcap::channel_of(record.bytes);
    return types_.of_message(id, *log->catalog().channel(id));
  }
  const Result<Envelope> envelope = options_.read_envelope(described(record));
  if (!envelope) return envelope.error();
  if (envelope->header_size > record.bytes.size()) {
    return Error(ErrorCode::truncated, "the record ends inside its envelope");
  }
  return types_.of_envelope(*envelope);
}

ScanRecord InputSequence::described(const FramedRecord& record) const {
  ScanRecord whole = current_->common;
  point_at(whole, record, number());
  return whole;
}

Result<RecordReader> InputSequence::open() {
  const ScanInput& input = inputs_[index_];
  RecordReaderOptions options = input.options;
  const std::string& token = options_.resume_token;
  options.resume_token = index_ == first_ ? token.substr(0, token.find(position_mark)) : "";
  options.name = name();
  options.accept_null = options.accept_null || options_.read_envelope;

  int descriptor = input.descriptor;
  std::error_code absent;
  if (descriptor < 0 && !input.open && std::filesystem::is_other(input.path, absent)) {
    prepare_to_read(-1);  // Opening a named pipe waits for its writer.
    pipe_ = OwnedDescriptor(::open(input.path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!pipe_) return cannot("open").with_file(options.name);
    descriptor = pipe_.get();
    options = completed_by_name(options, input.path);
    // A name that says `single` must not rule out a JSON array.
    if (options.framing == Framing::single) options.framing = input.options.framing;
  }
  if (descriptor >= 0) {
    options.before_read = [this, descriptor, &own = input.options.before_read] {
      prepare_to_read(descriptor);
      if (own) own();
    };
  }
  if (input.open) return input.open(options);
  return descriptor >= 0 ? RecordReader::from_descriptor(descriptor, options)
                         : RecordReader::open(input.path, options);
}

void InputSequence::describe_current() {
  auto input = std::make_shared<OpenInput>();
  input->name = name();
  ScanRecord& common = input->common;
  common.framing = reader_->framing();
  common.input = index_;
  common.input_name = input->name;
  common.format = reader_->format();
  common.type = options_.type ? &*options_.type : nullptr;
  common.options = &options_.decode;
  if (has_labels_) types_.use_store(input->labels.emplace());
  if (current_) current_->head = ReaderAccess::head(*reader_);
  current_ = std::move(input);
}

void InputSequence::close() {
  if (const mcap::Reader* log = reader_ ? ReaderAccess::log(*reader_) : nullptr) {
    for (const auto& channel : log->catalog().channels()) {
      if (!channel || !channel->is_chosen || log->catalog().chooses_all()) continue;
      types_.tally().topics_found.insert(channel->topic);
    }
  }
  if (current_ && current_->common.framing != Framing::single) {
    current_->head = ReaderAccess::head(*reader_);
  }
  earlier_bytes_ = bytes_read();
  current_.reset();
  reader_.reset();
  pipe_ = OwnedDescriptor();
  ++index_;
}

void InputSequence::prepare_to_read(int descriptor) const {
  while (!has_data(descriptor)) {
    if (use_idle_time && use_idle_time()) continue;
    if (options_.before_wait) options_.before_wait();
    return;
  }
}

std::string InputSequence::name() const {
  const ScanInput& input = inputs_[index_];
  return input.options.name.empty() ? input.path.string() : input.options.name;
}

void InputSequence::mark(const std::shared_ptr<OpenInput>& input, const FramedRecord& record,
                         std::uint64_t number) {
  if (marked_ != input) marked_ = input;
  bookmark_ = {input->common.framing, number, record.place, hash_record(record.bytes)};
}

std::string InputSequence::token() const {
  if (!marked_) return options_.resume_token;
  const std::string token =
      make_token(bookmark_, marked_ == current_ ? ReaderAccess::head(*reader_) : marked_->head);
  const std::size_t input = marked_input();
  return input == 0 ? token : fmt::format("{}{}{}", token, position_mark, input + 1);
}

}  // namespace dynmsg::detail::scan
