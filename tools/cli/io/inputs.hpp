#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <dynmsg/record_reader.hpp>

#include "context.hpp"
#include "io/input_record.hpp"

namespace dynmsg::cli {

/// The records of a command's input files in turn, read as the flags and the files' names say.
///
///     Inputs inputs(context, context.arguments().operands);
///     DynamicMessage message(context.type());
///     while (inputs.read(message)) ...
class Inputs {
 public:
  /// No file, or `-`, is standard input. Only JSON is opened before the first `next`.
  Inputs(Context& context, std::span<const std::string> files);
  Inputs(const Inputs&) = delete;
  Inputs& operator=(const Inputs&) = delete;

  /// Has faults of files and framing passed to `handler` instead of thrown. Reading then goes on
  /// with the next record that can be found, in the same file or the next.
  void on_fault(std::function<void(const Error&)> handler) { on_fault_ = std::move(handler); }

  /// Has `handler` called before a fault is passed on, and before a read that would wait.
  void on_pause(std::function<void()> handler) { on_pause_ = std::move(handler); }

  /// Moves to the next record. False at the end, or at `--limit`.
  [[nodiscard]] bool next();
  /// Decodes the current record. The error has its place in the file.
  [[nodiscard]] Result<void> try_decode(DynamicMessage& message) const {
    return record_.try_decode(message);
  }
  /// The same, but it throws, and warns if the type seems to be the wrong one.
  void decode(DynamicMessage& message) { warn(record_.decode(message)); }
  /// One warning about the type is enough for a run.
  void warn(const std::optional<Error>& doubt);
  /// `next` and `decode`.
  [[nodiscard]] bool read(DynamicMessage& message);

  [[nodiscard]] const InputRecord& record() const { return record_; }
  /// The current file as it was given.
  [[nodiscard]] const std::string& file() const { return files_[index_]; }
  /// The file, and for a stream a colon and the record's number. Not yet `terminal_safe`.
  [[nodiscard]] std::string record_name() const { return record_.name(); }
  /// An error about the current record, with its place in the file.
  [[nodiscard]] Error locate(const Error& error) const { return record_.place(error); }

  /// Of the current file, which before `next` is the first to be read.
  [[nodiscard]] Format format() const;
  [[nodiscard]] Framing framing() const;
  /// Whether there can be more than one record.
  [[nodiscard]] bool several() const { return files_.size() > 1 || framing() != Framing::single; }

 private:
  void select(std::size_t index);
  /// Opens the current file now, if only its first bytes can tell its framing.
  void look_for_array();
  [[nodiscard]] Result<RecordReader> open();
  [[nodiscard]] bool next_in_file();
  void pause() const;
  void handle(const Error& fault) const;
  void take_resume_token(const std::string& token);
  void offer_resume_token();
  void show_progress();

  Context& context_;
  std::vector<std::string> files_;
  std::vector<std::string> error_names_;
  FileFormat flags_;
  DecodeOptions decode_options_;
  std::size_t max_record_size_;
  std::optional<std::uint64_t> limit_;
  std::function<void(const Error&)> on_fault_;
  std::function<void()> on_pause_;

  std::size_t index_ = 0;
  FileFormat current_;
  std::string resume_token_;  // For the current file, until it is opened.
  std::string pasted_;        // The bytes of the current file, if it is written in hex or base64.
  std::optional<RecordReader> reader_;
  InputRecord record_;
  bool ended_ = false;
  bool type_checked_ = false;  // In this file.
  bool type_doubted_ = false;

  std::uint64_t records_read_ = 0;
  std::uint64_t earlier_bytes_ = 0;
  std::optional<std::uint64_t> total_bytes_;
  bool sizes_known_ = false;
};

}  // namespace dynmsg::cli
