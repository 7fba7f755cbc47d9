#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <dynmsg/scan.hpp>

#include "runtime/io/file_descriptor.hpp"
#include "runtime/scan/record_types.hpp"
#include "runtime/stream/mcap/records.hpp"
#include "runtime/stream/reader_access.hpp"
#include "runtime/stream/token.hpp"

namespace dynmsg::detail::scan {

/// An input that has given a record. Batches keep it after its reader is gone. One with very many
/// types is described anew from time to time, so that the earlier ones can be freed.
struct OpenInput {
  ScanRecord common;  ///< What all its records share.
  std::string name;
  std::string head;  ///< For tokens, once the reader is gone. Workers do not look at it.
  std::optional<LabelStore> labels;  ///< If its records bring their own types.
};

/// Makes `record`, which holds what its input's records share, one of them: the message inside
/// the envelope, if it has one.
inline void point_at(ScanRecord& record, const FramedRecord& framed, std::uint64_t number) {
  record.bytes = framed.bytes;
  record.number = number;
  record.offset = framed.place.offset;
  record.line = framed.place.line;
  record.content_offset = framed.place.content_offset;
  if (framed.label == nullptr) return;
  const RecordLabel& label = *framed.label;
  record.type = label.type;
  record.bytes.remove_prefix(label.header_size);
  if (record.content_offset) *record.content_offset += label.header_size;
  if (!label.topic) return;
  record.topic = *label.topic;
  record.log_time = mcap::log_time_of(framed.bytes);
}

/// An error that a caller's function returned, with the record's place if it has none.
[[nodiscard]] Error placed(const Error& error, const ScanRecord& record);

/// The error for `std::bad_alloc`, without a place.
[[nodiscard]] Error out_of_memory();

/// The records of a scan's inputs in turn, and how far their consumer has come.
class InputSequence {
 public:
  /// Keeps a reference to the options. Throws `Exception` on a token for no input.
  InputSequence(std::vector<ScanInput> inputs, const ScanOptions& options);
  InputSequence(const InputSequence&) = delete;
  InputSequence& operator=(const InputSequence&) = delete;

  /// Called while a read would wait, for as long as it returns true: it had something to do.
  std::function<bool()> use_idle_time;

  /// As `Scan::first_framing`.
  [[nodiscard]] std::optional<Framing> first_framing();
  /// As `Scan::first_type`.
  [[nodiscard]] Result<std::optional<MessageType>> first_type();
  /// False at the end. After an error, the next call goes on behind the fault.
  [[nodiscard]] Result<bool> next(FramedRecord& record);
  /// Whether the last error is one that `ScanOptions::on_fault` gets.
  [[nodiscard]] bool can_go_on() const noexcept { return options_.on_fault && !fatal_; }

  /// Of the last record or fault.
  [[nodiscard]] std::size_t index() const noexcept { return index_; }

  /// These three are for the input of the last record: see `ReaderAccess`.
  [[nodiscard]] const std::shared_ptr<OpenInput>& current() const noexcept { return current_; }
  [[nodiscard]] std::uint64_t number() const { return ReaderAccess::number(*reader_); }
  std::size_t take_buffered(const FrameRoom& room, std::vector<FramedRecord>& records) {
    if (options_.read_envelope) return 0;
    return ReaderAccess::take_buffered(*reader_, types_.plain_channels(), room, records);
  }

  /// Moves the token to behind this record.
  void mark(const std::shared_ptr<OpenInput>& input, const FramedRecord& record,
            std::uint64_t number);
  [[nodiscard]] std::string token() const;
  [[nodiscard]] std::size_t marked_input() const noexcept {
    return marked_ ? marked_->common.input : first_;
  }
  [[nodiscard]] std::uint64_t bytes_read() const {
    return earlier_bytes_ + (reader_ ? reader_->bytes_read() : 0);
  }

 private:
  [[nodiscard]] Result<bool> next_in_input(FramedRecord& record);
  [[nodiscard]] Result<bool> next_labelled(FramedRecord& record);
  /// Null for a record that is passed over.
  [[nodiscard]] Result<const RecordLabel*> label_of(const FramedRecord& record);
  [[nodiscard]] ScanRecord described(const FramedRecord& record) const;
  [[nodiscard]] Result<void> start_input();
  [[nodiscard]] Result<RecordReader> open();
  void describe_current();
  void close();
  /// Returns when the descriptor has data, or else when there is nothing left to do but wait.
  void prepare_to_read(int descriptor) const;
  [[nodiscard]] std::string name() const;

  std::vector<ScanInput> inputs_;
  const ScanOptions& options_;
  RecordTypes types_;
  std::size_t first_ = 0;
  std::size_t index_ = 0;
  OwnedDescriptor pipe_;
  std::unique_ptr<RecordReader> reader_;
  std::shared_ptr<OpenInput> current_;
  std::optional<Error> early_fault_;                                   // From `first_framing`.
  std::optional<std::pair<Result<bool>, FramedRecord>> early_record_;  // From `first_type`.
  bool has_read_ = false;
  bool has_labels_ = false;              // Of the current input.
  std::uint64_t counted_encodings_ = 0;  // Of the current input.
  bool at_fault_ = false;
  bool fatal_ = false;  // The token or a record's type does not fit, or memory ran out.
  std::uint64_t earlier_bytes_ = 0;
  std::shared_ptr<OpenInput> marked_;
  Bookmark bookmark_;
};

}  // namespace dynmsg::detail::scan
