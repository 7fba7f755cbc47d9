#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/schema.hpp>

#include "args/arguments.hpp"
#include "io/console.hpp"
#include "io/destination.hpp"
#include "io/output.hpp"
#include "io/redaction.hpp"

namespace dynmsg::cli {

class Inputs;

/// One run of a command: its arguments, schema and output. Whatever fails throws.
class Context {
 public:
  explicit Context(Arguments arguments, std::string_view command = {})
      : arguments_(std::move(arguments)), command_(command), redaction_(arguments_) {}

  [[nodiscard]] const Arguments& arguments() const { return arguments_; }

  /// Lets the headers of text files stand in for `-s` and `-t`. It comes before the command runs.
  void read_text_headers(const Command& command);

  /// What `-s` names, or else the search path holds. Loaded at the first call.
  [[nodiscard]] const Schema& schema();
  /// Loads the paths with the import paths of `-I`; none stands for the search path.
  [[nodiscard]] Schema load_schema(std::span<const std::string> paths) const;
  [[nodiscard]] bool has_type() const { return arguments_.has("type"); }
  /// What `-t` or a header names.
  [[nodiscard]] MessageType type();

  /// Tells which files are about to be read; `-` is standard input. Whatever reads records calls
  /// this first, so that a run that would damage one of them is refused.
  void add_inputs(std::span<const std::string> files);
  /// Whether `-s` is given for the records' type, and not for candidates to guess among.
  [[nodiscard]] bool has_record_schema() const {
    return arguments_.has("schema") && command_ != "guess";
  }
  /// Whether a JSON array is taken apart without a type: to write a stream, or to guess one.
  [[nodiscard]] bool splits_untyped_arrays() const;

  /// Standard output or the file of `-o`, opened for text unless `record_output` came first.
  /// It is the only way to write that file, which `finish` always replaces.
  [[nodiscard]] Output& output();
  /// Opens the output for records. What neither the flags nor the name of `-o` decide follows the
  /// first input; `several` asks for a framing that holds many records even if that has only one.
  [[nodiscard]] Output& record_output(const Inputs& inputs, bool several = false);
  /// The same for records that come from no input; by default, one in binary.
  [[nodiscard]] Output& message_output(const RecordOrigin& origin = {});

  /// A command with `redact_flags` has it see each message before that is printed or written.
  [[nodiscard]] Redaction& redaction() { return redaction_; }

  /// These print on standard error, after all output so far. The command goes on.
  void warn(const Error& warning);
  void report(const Error& error);
  /// A line for standard error, printed once the output is safely written.
  void say_at_end(std::string line) { closing_lines_.push_back(std::move(line)); }

  /// The record that was in hand when an exception ended the reading, if any.
  [[nodiscard]] Place& interrupted_at() { return interrupted_at_; }

  /// Hands standard output on to whoever waits for it.
  void flush();
  [[nodiscard]] Progress& progress() { return progress_; }
  /// Completes the output. If a command throws, this is not called, and `-o` changes nothing.
  void finish();
  /// Has `-o` change nothing, although the command returns.
  void abandon_output();

 private:
  Output& open_output(const FileFormat& format);

  Arguments arguments_;
  std::string_view command_;
  Redaction redaction_;
  std::optional<DetectedFormat> in_place_;  // The file of `-o`, if it is an input.
  std::optional<Schema> schema_;
  std::optional<Result<MessageType>> header_type_;
  std::unique_ptr<Output> output_;
  bool is_abandoned_ = false;
  Progress progress_;
  Place interrupted_at_;
  std::vector<std::string> closing_lines_;
};

}  // namespace dynmsg::cli
