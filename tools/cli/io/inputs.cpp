#include "io/inputs.hpp"

#include <unistd.h>

#include <exception>
#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include "args/options.hpp"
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

Inputs::Inputs(Context& context, std::span<const std::string> files,
               std::optional<MessageType> type)
    : context_(context),
      files_(files.begin(), files.end()),
      type_(std::move(type)),
      limit_(context.arguments().count("limit")) {
  if (files_.empty()) files_.emplace_back("-");
  context.add_inputs(files_);
  if (!type_ && context.has_type()) type_ = context.type();
  std::vector<ScanInput> inputs;
  inputs.reserve(files_.size());
  for (const std::string& file : files_) inputs.push_back(scan_input(file));
  scan_ = Scan::open(std::move(inputs), scan_options()).value();
  select(scan_->input());
  if (format_ == Format::json && !reader_options(file()).framing) {
    framing_ = scan_->first_framing().value_or(framing_);
  }
}

Inputs::~Inputs() {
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

ScanOptions Inputs::scan_options() {
  const Arguments& arguments = context_.arguments();
  return {.type = type_,
          .decode = decode_options(arguments),
          .resume_token = arguments.value("resume-token").value_or(""),
          .limit = limit_,
          .on_fault = [this](const Error& fault, std::size_t input) { handle(fault, input); },
          .before_wait = [this] { context_.flush(); }};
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
  if (std::exchange(finished_, true) || scan_->records() != limit_) return;
  const std::string token = scan_->token();
  if (!token.empty()) context_.say_at_end("resume-token: " + token);
}

bool Inputs::next() {
  record_ = nullptr;
  record_ = scan_->next().value();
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

void Inputs::run(const ScanWork& work) {
  while (scan_->advance(work).value()) {
    if (context_.progress().due()) show_progress();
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
