#include "io/output.hpp"

#include <unistd.h>

#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dynmsg/diagnostics.hpp>

#include "args/options.hpp"
#include "io/input_record.hpp"

namespace dynmsg::cli {
namespace {

constexpr std::size_t most_omissions = 5;

RecordWriter open_writer(const Arguments& arguments, const FileFormat& format) {
  RecordWriterOptions options{format.format.value_or(Format::binpb), format.framing,
                              format.compression};
  const std::string path = arguments.value("output").value_or("-");
  if (path != "-") return RecordWriter::create(path, options).value();
  options.name = "standard output";
  return RecordWriter::to_descriptor(STDOUT_FILENO, options);
}

// Unlike what the library prints, copied text may hold characters that a terminal would obey.
std::string terminal_safe_lines(std::string_view text) {
  std::string safe;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    safe += terminal_safe(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return safe + terminal_safe(text);
}

}  // namespace

Output::Output(const Arguments& arguments, const FileFormat& format)
    : is_stdout_(arguments.value("output").value_or("-") == "-"),
      is_terminal_(is_stdout_ && ::isatty(STDOUT_FILENO) != 0),
      shows_colour_(is_terminal_ && shows_colour(STDOUT_FILENO)),
      holds_records_(format.framing.has_value()),
      holds_one_message_(format.framing == Framing::single),
      name_(is_stdout_ ? "standard output" : arguments.value("output").value_or("")),
      writer_(open_writer(arguments, format)),
      options_(encode_options(arguments)) {
  print("");  // Whether the output may stay empty is for `finish` to say, not the writer.
  options_.json.omitted = &omitted_;
  if (format.compression.value_or(Compression::none) != Compression::none) refuse_terminal();
}

Output::Output(const Output& parent, const RecordWriterOptions& options)
    : is_stdout_(false),
      is_terminal_(parent.is_terminal_),
      shows_colour_(parent.shows_colour_),
      writer_(RecordWriter::to_bytes(branch_bytes_, options)),
      options_(parent.options_) {
  options_.json.omitted = &omitted_;
}

bool Output::can_branch() const {
  if (holds_one_message_) return false;
  if (!holds_records_) return true;
  if (framing() == Framing::lines) return format() != Format::binpb;
  return framing() != Framing::array;  // Its commas depend on what came before.
}

std::unique_ptr<Output> Output::branch() const {
  return std::unique_ptr<Output>(new Output(*this, {format(), framing()}));
}

void Output::append_branch(Output& branch) {
  branch.writer_.flush().value();
  print(branch.branch_bytes_);
  branch.branch_bytes_.clear();
  omitted_count_ += std::exchange(branch.omitted_count_, 0);
  for (const Omission& omission : branch.first_omissions_) {
    if (first_omissions_.size() < most_omissions) first_omissions_.push_back(omission);
  }
  branch.first_omissions_.clear();
}

Output::~Output() {
  if (finished_ || !is_stdout_) return;
  // The trouble that brought us here is the one to report.
  if (writer_.flush()) report_omissions();
}

void Output::refuse_terminal() const {
  if (!is_terminal_) return;
  usage_error("binary output would garble the terminal",
              "write it to a file with -o FILE, or read it with --to txtpb or --to json");
}

void Output::print(std::string_view text) {
  has_text_ = has_text_ || !text.empty();
  writer_.write_unframed(text).value();
}

std::string Output::paint(Style style, std::string_view text) const {
  return shows_colour_ ? painted(style, text) : std::string(text);
}

std::string Output::encode(MessageArg message, Format format, const ScanRecord& origin,
                           bool single_line) {
  if (!holds_records_) count_record();
  EncodeOptions options = options_;
  options.single_line = single_line;
  auto encoded = dynmsg::encode(message, format, options);
  if (!encoded) throw Exception(locate(origin, encoded.error()));
  note_omissions(origin);
  return std::move(*encoded);
}

void Output::count_record() {
  if (!std::exchange(has_record_, true) || !holds_one_message_) return;
  usage_error("the output can hold only one record, but there are more",
              holds_records_ ? "give --to-framing lines, array or delimited, or name it .jsonl, "
                               ".delimited or .tfrecord"
                             : "name it .jsonl or .txt, or use dynmsg convert");
}

void Output::check_for_missing_record() const {
  if (!holds_one_message_ || has_record_ || has_text_) return;
  const Error missing(ErrorCode::invalid_argument,
                      "there is no record, but the output must hold one", {.file = name_},
                      "a stream can be empty: give --to-framing, or a name such as x.jsonl");
  if (!is_stdout_) throw Exception(missing);
  if (format() == Format::binpb) print_warning(missing);
}

void Output::write(MessageArg message, const ScanRecord& origin) {
  count_record();
  if (const auto written = writer_.write(message, options_); !written) {
    const Error& error = written.error();
    throw Exception(error.place().file.empty() ? locate(origin, error) : error);
  }
  note_omissions(origin);
}

void Output::write_encoded(std::string_view record) {
  count_record();
  const bool is_shown_as_it_is =
      is_terminal_ && framing() != Framing::base64 && framing() != Framing::hex;
  writer_.write(is_shown_as_it_is ? std::string_view(terminal_safe_lines(record)) : record).value();
}

void Output::note_omissions(const ScanRecord& origin) {
  for (const OmittedFields& fields : omitted_) {
    omitted_count_ += fields.count;
    if (first_omissions_.size() == most_omissions) continue;
    const Place place = locate(origin, {ErrorCode::unsupported, {}}).place();
    first_omissions_.push_back(
        {fields.count,
         fmt::format("{} of {}{}", fields.path.empty() ? "the top message" : fields.path,
                     place.file, place.record ? fmt::format(", record {}", *place.record) : "")});
  }
  omitted_.clear();
}

void Output::report_omissions() const {
  if (omitted_count_ == 0) return;
  std::vector<std::string> parts;
  std::uint64_t unlisted = omitted_count_;
  for (const auto& [count, place] : first_omissions_) {
    parts.push_back(fmt::format("{} in {}", count, place));
    unlisted -= count;
  }
  if (unlisted != 0) parts.push_back(fmt::format("and {} more", unlisted));
  const std::string text =
      fmt::format("left out {}, which JSON cannot carry: {}",
                  counted(omitted_count_, "unknown field"), fmt::join(parts, "; "));
  print_warning({ErrorCode::unsupported, text, {}, "binpb and txtpb keep unknown fields"});
}

void Output::flush() {
  if (is_stdout_) writer_.flush().value();
}

void Output::finish() {
  check_for_missing_record();
  finished_ = true;
  writer_.finish().value();
  report_omissions();
}

}  // namespace dynmsg::cli
