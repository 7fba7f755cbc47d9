#include "io/inputs.hpp"

#include <unistd.h>

#include <exception>
#include <filesystem>
#include <new>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/builder.hpp>

#include "args/options.hpp"
#include "io/in_place.hpp"
#include "io/pasted_input.hpp"

namespace dynmsg::cli {
namespace {

std::optional<std::uint64_t> total_size(std::span<const std::string> files) {
  std::uint64_t total = 0;
  for (const std::string& file : files) {
    std::error_code unknown;
    total += std::filesystem::file_size(file, unknown);
    if (unknown || file == "-") return std::nullopt;
  }
  return total;
}

}  // namespace

Inputs::Inputs(Context& context, std::span<const std::string> files, Typing typing,
               std::optional<MessageType> type, Unmatched unmatched)
    : context_(context),
      files_(files.empty() ? std::vector<std::string>{"-"}
                           : std::vector(files.begin(), files.end())),
      carried_(context, files_),
      type_(std::move(type)),
      limit_(context.arguments().count("limit")),
      errors_(context.arguments()) {
  const Arguments& arguments = context.arguments();
  const bool has_where = arguments.has("where");
  const bool has_schema = context.has_record_schema();
  brings_types_ = carried_.all() || (arguments.has("envelope") && has_schema);
  const bool needs_type = typing.is_required || has_where || context.redaction();
  const bool looks_up =
      context.has_type() ? has_schema || !carried_.all() : needs_type && !brings_types_;
  if (!type_ && looks_up) type_ = context.type();
  if (has_where && typing.mixed == MixedTypes::allow) typing.mixed = MixedTypes::one_name;
  context.add_inputs(files_);
  std::vector<ScanInput> inputs;
  inputs.reserve(files_.size());
  for (const std::string& file : files_) inputs.push_back(scan_input(file));
  const std::uint64_t bytes_ahead = limit_ && !has_where ? 0 : binary_bytes_in(inputs);
  if (type_) type_ = type_->specialized(bytes_ahead);
  ScanOptions options = scan_options(typing.mixed, unmatched);
  options.specialize_for_bytes = bytes_ahead;
  scan_ = Scan::open(std::move(inputs), std::move(options)).value();
  find_type(typing);
  // A faulty option is an error even if there is no record.
  if (type_ && context.redaction()) static_cast<void>(context.redaction().redactor_for(*type_));
  if (has_where && type_) make_filter_ = filter_maker();
  if (make_filter_ && unmatched == Unmatched::keep) own_filter_ = make_filter_();
  select(scan_->input());
  if (format_ == Format::json && !reader_options(file()).framing) {
    framing_ = scan_->first_framing().value_or(framing_);
  }
}

void Inputs::find_type(Typing typing) {
  if (type_ || !brings_types_) return;
  if (carried_.all()) first_untested_ = SIZE_MAX;  // The writer's own type is never the wrong one.
  if (typing.mixed != MixedTypes::as_first && !context_.arguments().has("where")) return;
  type_ = scan_->first_type().value();
  if (!type_ && typing.mixed == MixedTypes::as_first) carried_.refuse_untyped();
}

DynamicMessage Inputs::new_message() const {
  if (type_ || !brings_types_) return DynamicMessage(type());
  const Result<Schema> stand_in =
      SchemaBuilder().add_source("none.proto", R"(syntax = "proto3"; message None {})").build();
  return DynamicMessage(stand_in->message("None").value());
}

Inputs::~Inputs() {
  if (carried_.any() && !finished_ && std::uncaught_exceptions() != 0) {
    try {
      for (const std::string& note : carried_.notes()) write_to_stderr(note + '\n');
    } catch (const std::bad_alloc&) {
      write_to_stderr("note: records may have been passed over\n");
    }
  }
  if (record_ == nullptr || std::uncaught_exceptions() == 0) return;
  // Memory may have run out, so the name is moved.
  Place& place = context_.interrupted_at();
  place.file = file() == "-" ? "standard input" : std::move(files_[index_]);
  place.record = framing_ == Framing::single ? std::nullopt : std::optional(record_->number);
}

RecordReaderOptions Inputs::reader_options(const std::string& file) const {
  const Arguments& arguments = context_.arguments();
  const FileFormat flags = input_format(arguments);
  const FileFormat named = file_format_of(file);
  const Framing framing = flags.framing.value_or(named.framing.value_or(Framing::single));
  const bool is_json = framing == Framing::lines || framing == Framing::array;
  RecordReaderOptions options{
      flags.format.value_or(named.format.value_or(is_json ? Format::json : Format::binpb)), framing,
      flags.compression ? flags.compression : named.compression,
      arguments.byte_size("max-record-size").value_or(Limits{}.max_size)};
  if (framing == Framing::mcap) {
    const auto topics = arguments.values("topic");
    options.topics.assign(topics.begin(), topics.end());
  }
  // Without a framing, the reader looks for a JSON array.
  if (!flags.framing && framing == Framing::single && (type_ || context_.splits_untyped_arrays())) {
    options.framing.reset();
  }
  return options;
}

ScanInput Inputs::scan_input(const std::string& file) {
  ScanInput input{file, reader_options(file)};
  std::error_code unknown;
  const bool is_stdin = file == "-";
  if (is_stdin || std::filesystem::is_other(file, unknown)) {
    // A pipe that never runs dry must be answered too.
    input.options.before_read = [this] { context_.flush(); };
  }
  const bool is_text = is_pasted(context_.arguments());
  if (is_stdin) {
    input.options.name = "standard input";
    if (!is_text) input.descriptor = STDIN_FILENO;
  } else if (!is_text) {
    return input;
  } else if (!std::filesystem::exists(file, unknown)) {
    input.path.clear();  // The operand is the data, which errors do not repeat.
  }
  input.open = [this, &file, is_text](const RecordReaderOptions& options) -> Result<RecordReader> {
    if (file == "-" && ::isatty(STDIN_FILENO) != 0) {
      context_.progress().stop();
      write_to_stderr("reading from the terminal: end with Ctrl-D, or name a file\n");
    }
    if (!is_text) return RecordReader::from_descriptor(STDIN_FILENO, options);
    Result<std::string> bytes = read_pasted(context_, file);
    if (!bytes) return bytes.error();
    pasted_ = std::move(*bytes);
    return RecordReader::from_bytes(pasted_, options);
  };
  return input;
}

std::function<RecordFilter()> Inputs::filter_maker() {
  const auto on_parse_error = [this](const ScanRecord& record, const Error& error) {
    // A command that goes on after damage has its own way to report it.
    if (!on_fault_) throw_decode_error(record, *type_, error);
    return true;
  };
  const auto on_evaluation_error = [this](const ScanRecord& record, const Error& error) {
    errors_.take(record, error);
    return false;
  };
  auto make = where_filter(context_, *type_, are_logs(), {on_parse_error, on_evaluation_error});
  return [this, make = std::move(make)] {
    return [this, filter = make()](const ScanRecord& record) {
      if (record.number == 1) test_in_filter(record);
      return filter(record);
    };
  };
}

void Inputs::test_in_filter(const ScanRecord& record) {
  if (!wants_test(record)) return;
  DynamicMessage message(*record.type);
  const std::optional<Error> doubt = parse_and_doubt(record, message);
  if (!doubt) return;
  const std::lock_guard lock(doubt_mutex_);
  if (!filter_doubt_ || record.input < filter_doubt_->first) {
    filter_doubt_.emplace(record.input, *doubt);
  }
  has_doubt_ = true;
}

template <class Step>
auto Inputs::with_filter_tests(const Step& step) {
  const auto take_doubt = [this] {
    if (!has_doubt_.load(std::memory_order_relaxed)) return;
    const std::lock_guard lock(doubt_mutex_);
    has_doubt_ = false;
    take_test(filter_doubt_->first, filter_doubt_->second);
  };
  try {
    const auto outcome = step();
    take_doubt();
    return outcome;
  } catch (const Exception&) {
    take_doubt();
    throw;
  }
}

ScanOptions Inputs::scan_options(MixedTypes mixed, Unmatched unmatched) {
  const Arguments& arguments = context_.arguments();
  std::function<RecordFilter()> make_filter;
  if (arguments.has("where") && unmatched == Unmatched::drop) {
    // It is compiled once the type is known, which it never is if there are no records.
    make_filter = [this] { return make_filter_ ? make_filter_() : nullptr; };
  }
  // The filter chooses what to drop, but nobody chose the records on which it fails.
  if (make_filter && errors_.skips() && writes_an_input(arguments, files_)) {
    refuse_loss(arguments, "--skip-errors");
  }
  ScanOptions options{
      .type = type_,
      .decode = decode_options(arguments),
      .resume_token = arguments.value("resume-token").value_or(""),
      .skip = arguments.count("skip").value_or(0),
      .tail = arguments.count("tail"),
      .limit = limit_,
      .mixed = mixed,
      .make_filter = std::move(make_filter),
      .on_fault = [this](const Error& fault, std::size_t input) { handle(fault, input); },
      .before_wait =
          [this] {
            if (before_wait_) before_wait_();
            context_.flush();
          }};
  carried_.configure(options);
  return options;
}

void Inputs::select(std::size_t index) {
  index_ = index;
  const RecordReaderOptions options = reader_options(file());
  format_ = options.format.value_or(Format::binpb);
  framing_ = options.framing.value_or(Framing::single);
}

void Inputs::handle(const Error& fault, std::size_t input) {
  if (!on_fault_) throw Exception(fault);
  if (input != index_) select(input);
  on_fault_(fault);
}

void Inputs::finish() {
  if (std::exchange(finished_, true)) return;
  errors_.report(context_);
  for (std::string& note : carried_.notes()) context_.say_at_end(std::move(note));
  if (scan_->records() != limit_) return carried_.warn_of_absent_topics();
  const std::string token = scan_->token();
  if (!token.empty()) context_.say_at_end("resume-token: " + token);
}

bool Inputs::next() {
  record_ = nullptr;
  record_ = with_filter_tests([&] { return scan_->next().value(); });
  if (record_ == nullptr) {
    finish();
    return false;
  }
  index_ = record_->input;
  format_ = record_->format;
  framing_ = record_->framing;
  if (context_.progress().due()) show_progress();
  return true;
}

void Inputs::run(ScanWork work) {
  // Working ahead of a filter would count errors, or records passed over, past the limit.
  if (limit_ && (errors_.skips() || (make_filter_ && carried_.any()))) {
    work.threads = work.batch_records = 1;
  }
  try {
    while (with_filter_tests([&] { return scan_->advance(work).value(); })) {
      if (context_.progress().due()) show_progress();
    }
  } catch (...) {
    scan_.reset();  // Its threads may be working on what the caller is about to destroy.
    throw;
  }
  finish();
}

void Inputs::show_progress() {
  if (!std::exchange(sizes_known_, true)) total_bytes_ = total_size(files_);
  context_.progress().draw(scan_->records(), scan_->bytes_read(), total_bytes_);
}

std::string Inputs::record_name() const {
  return framing_ == Framing::single ? file() : fmt::format("{}:{}", file(), record_->number);
}

void Inputs::take_test(std::size_t input, const std::optional<Error>& doubt) {
  if (input < first_untested_) return;
  first_untested_ = doubt ? SIZE_MAX : input + 1;
  if (doubt) context_.warn(*doubt);
}

void Inputs::decode(DynamicMessage& message) {
  decode_or_throw(*record_, message);
  if (wants_test(*record_)) take_test(index_, doubt_about(*record_, message));
}

void Inputs::test_type() {
  if (record_->type == nullptr || !wants_test(*record_)) return;
  DynamicMessage message(*record_->type);
  take_test(index_, parse_and_doubt(*record_, message));
}

bool Inputs::read(DynamicMessage& message) {
  if (!next()) return false;
  decode(message);
  return true;
}

}  // namespace dynmsg::cli
