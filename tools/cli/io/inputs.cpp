#include "io/inputs.hpp"

#include <poll.h>
#include <unistd.h>

#include <charconv>
#include <utility>

#include <fmt/format.h>

#include "args/options.hpp"
#include "io/pasted_input.hpp"

namespace dynmsg::cli {
namespace {

// A token for any file but the first ends in this and the file's position, counted from 1.
constexpr char position_mark = '@';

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

Inputs::Inputs(Context& context, std::span<const std::string> files)
    : context_(context),
      files_(files.begin(), files.end()),
      flags_(input_format(context.arguments())),
      decode_options_(decode_options(context.arguments())),
      max_record_size_(
          context.arguments().byte_size("max-record-size").value_or(Limits{}.max_size)),
      limit_(context.arguments().count("limit")) {
  if (files_.empty()) files_.emplace_back("-");
  context.add_inputs(files_);
  error_names_ = files_;
  record_.options = &decode_options_;
  select(0);
  take_resume_token(context.arguments().value("resume-token").value_or(""));
  look_for_array();
}

void Inputs::take_resume_token(const std::string& token) {
  const std::size_t mark = token.find(position_mark);
  resume_token_ = token.substr(0, mark);
  if (mark == std::string::npos) return;
  std::size_t position = 0;
  const char* last = token.data() + token.size();
  if (std::from_chars(token.data() + mark + 1, last, position).ptr != last || position == 0) {
    usage_error(fmt::format("\"{}\" is not a resumption token", token));
  }
  if (position > files_.size()) {
    usage_error(fmt::format("the resumption token is for input {}, but the command has only {}",
                            position, files_.size()),
                "give the same files as before, in the same order");
  }
  select(position - 1);
}

void Inputs::offer_resume_token() {
  std::string token = reader_ ? reader_->token() : resume_token_;
  if (index_ > 0) token += fmt::format("{}{}", position_mark, index_ + 1);
  if (!token.empty()) context_.say_at_end("resume-token: " + token);
}

void Inputs::select(std::size_t index) {
  index_ = index;
  current_ = file_format_of(file());
  if (flags_.format) current_.format = flags_.format;
  if (flags_.framing) current_.framing = flags_.framing;
  if (flags_.compression) current_.compression = flags_.compression;
  type_checked_ = false;
  record_.file = &file();
  record_.error_name = &error_names_[index];
  record_.format = format();
}

Framing Inputs::framing() const { return current_.framing.value_or(Framing::single); }

Format Inputs::format() const {
  const bool is_json = framing() == Framing::lines || framing() == Framing::array;
  return current_.format.value_or(is_json ? Format::json : Format::binpb);
}

void Inputs::look_for_array() {
  if (flags_.framing || framing() != Framing::single || format() != Format::json) return;
  if (!context_.has_type() && !context_.splits_untyped_arrays()) return;
  const auto type = context_.has_type() ? std::optional(context_.type()) : std::nullopt;
  const std::string token = resume_token_;
  auto opened = open();
  if (!opened) {
    resume_token_ = token;  // `next` meets the fault again, and knows what to do with it.
    return;
  }
  current_.framing = reader_.emplace(std::move(*opened)).detect_framing(type);
}

Result<RecordReader> Inputs::open() {
  RecordReaderOptions options{format(), framing() == Framing::single ? flags_.framing : framing(),
                              current_.compression, max_record_size_,
                              std::exchange(resume_token_, {})};
  std::error_code unknown;
  const bool is_stdin = file() == "-";
  if (is_stdin ||
      (framing() != Framing::single && !std::filesystem::is_regular_file(file(), unknown))) {
    options.before_read = [this, is_stdin] {
      pollfd input{STDIN_FILENO, POLLIN, 0};
      if (!is_stdin || ::poll(&input, 1, 0) != 1) pause();
      context_.flush();
    };
  }
  if (is_stdin && ::isatty(STDIN_FILENO) != 0) {
    context_.progress().stop();
    write_to_stderr("reading from the terminal: end with Ctrl-D, or name a file\n");
  }
  if (is_stdin) error_names_[index_] = options.name = "standard input";
  if (is_pasted(context_.arguments())) {
    Result<std::string> bytes = read_pasted(context_, file());
    if (!bytes) return bytes.error();
    pasted_ = std::move(*bytes);
    if (std::filesystem::exists(file(), unknown)) options.name = file();
    error_names_[index_] = options.name;
    return RecordReader::from_bytes(pasted_, options);
  }
  if (!is_stdin) return RecordReader::open(file(), options);
  return RecordReader::from_descriptor(STDIN_FILENO, options);
}

void Inputs::pause() const {
  if (on_pause_) on_pause_();
}

void Inputs::handle(const Error& fault) const {
  pause();
  if (!on_fault_) throw Exception(fault);
  on_fault_(fault);
}

bool Inputs::next_in_file() {
  if (!reader_) {
    const bool resuming = !resume_token_.empty();
    auto opened = open();
    if (!opened && resuming) throw Exception(opened.error());
    if (!opened) {
      handle(opened.error());
      return false;
    }
    reader_.emplace(std::move(*opened));
  }
  while (true) {
    const auto result = reader_->next();
    if (result) {
      static_cast<Record&>(record_) = result->value_or(Record{});
      record_.tests_type = !type_doubted_ && format() == Format::binpb && !record_.bytes.empty() &&
                           !std::exchange(type_checked_, true);
      return result->has_value();
    }
    handle(result.error());
    if (!reader_->skip_faulty()) return false;
  }
}

bool Inputs::next() {
  if (ended_) return false;
  if (records_read_ == limit_) {
    pause();
    offer_resume_token();
    ended_ = true;
    return false;
  }
  while (!next_in_file()) {
    ended_ = index_ + 1 == files_.size();
    if (ended_) return false;
    if (reader_) earlier_bytes_ += reader_->bytes_read();
    reader_.reset();
    select(index_ + 1);
    look_for_array();
  }
  ++records_read_;
  if (context_.progress().due()) show_progress();
  return true;
}

void Inputs::show_progress() {
  if (!std::exchange(sizes_known_, true)) total_bytes_ = total_size(files_);
  context_.progress().draw(records_read_, earlier_bytes_ + (reader_ ? reader_->bytes_read() : 0),
                           total_bytes_);
}

void Inputs::warn(const std::optional<Error>& doubt) {
  if (doubt && !std::exchange(type_doubted_, true)) context_.warn(*doubt);
}

bool Inputs::read(DynamicMessage& message) {
  if (!next()) return false;
  decode(message);
  return true;
}

}  // namespace dynmsg::cli
