#include "io/in_place.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/record_reader.hpp>

#include "args/options.hpp"

namespace dynmsg::cli {
namespace {

using FileIdentity = std::pair<dev_t, ino_t>;

// Only a regular file has one: a terminal or a socket may well be both input and output.
std::optional<FileIdentity> identity_of(const std::string& name, int standard_descriptor) {
  struct stat status {};
  const int failed =
      name == "-" ? ::fstat(standard_descriptor, &status) : ::stat(name.c_str(), &status);
  if (failed != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

std::string output_name(const Arguments& arguments) {
  return arguments.value("output").value_or("-");
}

std::vector<std::size_t> positions_of_output(const Arguments& arguments,
                                             std::span<const std::string> inputs) {
  std::vector<std::size_t> positions;
  const auto output = identity_of(output_name(arguments), STDOUT_FILENO);
  for (std::size_t i = 0; output && i < inputs.size(); ++i) {
    if (identity_of(inputs[i], STDIN_FILENO) == output) positions.push_back(i);
  }
  return positions;
}

// Such an output is written as the input is read, whereas a file is replaced at the end.
bool is_open_descriptor(const std::filesystem::path& name) {
  return name == "-" || name == "/dev/stdout" || name == "/dev/stderr" ||
         name.parent_path() == "/dev/fd" || name.parent_path() == "/proc/self/fd";
}

// Whether the inputs are sure to hold no more than `limit` records. A pipe cannot be counted.
bool holds_at_most(std::uint64_t limit, std::span<const std::string> inputs,
                   const Arguments& arguments, const std::optional<MessageType>& type) {
  const FileFormat given = input_format(arguments);
  for (const std::string& input : inputs) {
    if (!identity_of(input, STDIN_FILENO)) return false;
    auto reader = RecordReader::open(input == "-" ? "/dev/stdin" : input,
                                     {given.format, given.framing, given.compression});
    if (!reader) return false;
    reader->detect_framing(type);
    while (reader->next().value()) {
      if (limit-- == 0) return false;
    }
  }
  return true;
}

// The position of the input in which a resumption token starts.
std::size_t resumed_position(std::string_view token) {
  std::size_t number = 1;
  if (const std::size_t mark = token.find('@'); mark != std::string_view::npos) {
    std::from_chars(token.data() + mark + 1, token.data() + token.size(), number);
  }
  return number - 1;
}

// What would leave records of the input at `position` unread. Each flag that chooses a range of
// records needs its line here.
std::optional<std::string_view> cause_of_partial_read(const Arguments& arguments,
                                                      std::span<const std::string> inputs,
                                                      std::size_t position,
                                                      const std::optional<MessageType>& type) {
  const std::string token = arguments.value("resume-token").value_or("");
  if (!token.empty() && resumed_position(token) >= position) return "--resume-token";
  if (inputs[position] == "-" && ::lseek(STDIN_FILENO, 0, SEEK_CUR) > 0) {
    return "a standard input that is partly read";
  }
  if (arguments.count("skip").value_or(0) > 0) return "--skip";
  if (arguments.has("tail")) return "--tail";
  const auto limit = arguments.count("limit");
  if (limit && !holds_at_most(*limit, inputs.first(position + 1), arguments, type))
    return "--limit";
  return std::nullopt;
}

}  // namespace

void refuse_loss(const Arguments& arguments, std::string_view cause) {
  throw Exception(
      {ErrorCode::invalid_argument,
       fmt::format("the output is also an input, and {} would lose its other records", cause),
       {.file = output_name(arguments)},
       "write to another file"});
}

bool writes_an_input(const Arguments& arguments, std::span<const std::string> inputs) {
  return !positions_of_output(arguments, inputs).empty();
}

std::optional<DetectedFormat> check_in_place(const Arguments& arguments,
                                             std::span<const std::string> inputs,
                                             const std::optional<MessageType>& type) {
  const std::vector<std::size_t> positions = positions_of_output(arguments, inputs);
  if (positions.empty()) return std::nullopt;
  const std::string& input = inputs[positions.front()];
  const std::string output = output_name(arguments);
  if (is_open_descriptor(output)) {
    throw Exception({ErrorCode::invalid_argument,
                     "the output is redirected to this input",
                     {.file = input == "-" ? "standard input" : input},
                     "to edit a file in place, name it with -o; the shell's > empties it first"});
  }
  for (const std::size_t position : positions) {
    if (const auto cause = cause_of_partial_read(arguments, inputs, position, type)) {
      refuse_loss(arguments, *cause);
    }
  }
  return detect_file_format(input == "-" ? "/dev/stdin" : input, input_format(arguments), type)
      .value();
}

}  // namespace dynmsg::cli
