#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/record_writer.hpp>
#include <dynmsg/scan.hpp>

#include "args/arguments.hpp"
#include "io/console.hpp"

namespace dynmsg::cli {

/// A command's data, on its way to standard output or the file of `-o`. Whatever fails throws.
class Output {
 public:
  /// Get one from `Context`. Without a framing, it is for text that is not records.
  Output(const Arguments& arguments, const FileFormat& format);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  /// After trouble, standard output still gets what was written before it.
  ~Output();

  /// Writes the text as it is: put file names and data through `terminal_safe` first.
  void print(std::string_view text);
  /// The text in a style if the output shows colour, and otherwise unchanged.
  [[nodiscard]] std::string paint(Style style, std::string_view text) const;

  /// Writes a record. The message came from `origin`, which errors name.
  void write(MessageArg message, const ScanRecord& origin);
  /// Writes a record that is encoded already.
  void write_encoded(std::string_view record);
  /// The message as the flags ask, for `print`. As `write` does, it counts what JSON leaves out.
  [[nodiscard]] std::string encode(MessageArg message, Format format, const ScanRecord& origin,
                                   bool single_line = false);

  [[nodiscard]] Format format() const { return writer_.format(); }
  [[nodiscard]] Framing framing() const { return writer_.framing(); }
  [[nodiscard]] bool is_terminal() const { return is_terminal_; }
  /// To be called before writing what is not text.
  void refuse_terminal() const;

  /// Spares the search for missing required fields, where parsing has just made it.
  void assume_complete() { options_.allow_partial = true; }

  /// Has text that is made with `encode` refused unless it is exactly one message.
  void hold_one_message() { holds_one_message_ = true; }

  /// Whether records can be written apart and then joined, with the same result and errors.
  [[nodiscard]] bool can_branch() const;
  /// An output like this one that writes to memory, for another thread.
  [[nodiscard]] std::unique_ptr<Output> branch() const;
  /// Writes all that a branch was given, and empties it.
  void append_branch(Output& branch);

  /// Does nothing for a file, which nobody sees before it is finished.
  void flush();
  void finish();

 private:
  /// Where JSON left out unknown fields, and how many.
  struct Omission {
    std::uint64_t count;
    std::string place;
  };

  Output(const Output& parent, const RecordWriterOptions& options);
  /// Refuses a second record where there is no framing.
  void count_record();
  /// An empty file, or empty binary output, would read as one record.
  void check_for_missing_record() const;
  void note_omissions(const ScanRecord& origin);
  void report_omissions() const;

  bool is_stdout_;
  bool is_terminal_;
  bool shows_colour_;
  bool finished_ = false;
  bool holds_records_ = false;
  bool holds_one_message_ = false;
  bool has_record_ = false;
  bool has_text_ = false;
  std::string name_;
  std::string branch_bytes_;
  RecordWriter writer_;
  EncodeOptions options_;
  std::vector<OmittedFields> omitted_;
  std::uint64_t omitted_count_ = 0;
  std::vector<Omission> first_omissions_;
};

}  // namespace dynmsg::cli
