#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/file_format.hpp>
#include <dynmsg/lifetime.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>

namespace dynmsg {

class MessageRange;

namespace detail {
struct ReaderAccess;

/// Iterates once over a source whose `next_item` gives the next item, or null.
template <class Source, class Item>
class StreamIterator {
 public:
  using iterator_concept = std::input_iterator_tag;
  using value_type = std::remove_const_t<Item>;
  using difference_type = std::ptrdiff_t;

  explicit StreamIterator(Source& source) : source_(&source), item_(source.next_item()) {}

  Item& operator*() const noexcept { return *item_; }
  Item* operator->() const noexcept { return item_; }
  StreamIterator& operator++() {
    item_ = source_->next_item();
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(std::default_sentinel_t /*end*/) const noexcept { return item_ == nullptr; }

 private:
  Source* source_;
  Item* item_;
};
}  // namespace detail

/// One record of a stream.
struct DYNMSG_API Record {
  std::string_view bytes;    ///< Without framing. Valid until the reader's next read.
  std::uint64_t number = 0;  ///< Counted from 1 at the start of the stream, also after resuming.
  std::uint64_t offset = 0;  ///< Of its frame, in the decompressed stream.
  std::uint64_t line = 0;    ///< Counted from 1 in framings of text, and otherwise 0.
  /// Of its first byte, in that stream. None if the record was compressed or encoded by itself.
  std::optional<std::uint64_t> content_offset{};
  Framing framing = Framing::single;
  /// Only a message of an MCAP log has these two. The topic is valid as long as `bytes`, and the
  /// time counts nanoseconds, mostly since 1970.
  std::string_view topic{};
  std::optional<std::uint64_t> log_time{};

  /// As `RecordReader::locate`, but at any later time, and without the file's name.
  [[nodiscard]] Error locate(const Error& error) const;
};

/// Records and their resumption tokens, always as many of one as of the other. It is a value that
/// owns both; what it returns ends with its next change.
class DYNMSG_API RecordBatch {
 public:
  RecordBatch() = default;
  /// Throws unless there are as many tokens as records.
  RecordBatch(std::vector<std::string> records, std::vector<std::string> tokens);

  void add(std::string record, std::string token);

  [[nodiscard]] std::size_t size() const noexcept { return records_.size(); }
  [[nodiscard]] bool empty() const noexcept { return records_.empty(); }
  [[nodiscard]] std::span<const std::string> records() const noexcept { return records_; }
  /// `tokens()[i]` resumes after `records()[i]`.
  [[nodiscard]] std::span<const std::string> tokens() const noexcept { return tokens_; }

  /// Compares records and tokens byte for byte, in order.
  [[nodiscard]] bool operator==(const RecordBatch& other) const = default;
  /// For hash tables: equal for equal batches.
  [[nodiscard]] std::size_t hash() const noexcept;

 private:
  std::vector<std::string> records_;
  std::vector<std::string> tokens_;
};

/// How to read a stream. `RecordReader::open` takes what is left empty from the file's name.
struct RecordReaderOptions {
  /// Otherwise `json` for `lines` and `array`, and `binpb` for the rest.
  std::optional<Format> format{};
  /// Otherwise `single`, or `array` if `RecordReader::detect_framing` finds one.
  std::optional<Framing> framing{};
  /// Otherwise told by the first bytes.
  std::optional<Compression> compression{};
  /// A larger record is an error, found before it is held in memory.
  std::size_t max_record_size = Limits{}.max_size;
  /// Go on after the record that this token came with. Empty: start at the first.
  std::string resume_token{};
  /// What errors call the input. Otherwise the file's path, or nothing.
  std::string name{};
  /// Called before each read from the source, which may wait: the place for a filter to flush.
  std::function<void()> before_read{};
  /// Of an MCAP log, read only these topics, or with none all. Records are counted among those.
  /// Under another framing, a topic is an error.
  std::vector<std::string> topics{};
  /// Under `be32`, take a length of -1 as an empty record: that is how kcat writes a tombstone.
  bool accept_null = false;
};

/// Reads records one at a time, in memory bounded by the largest. A record that arrives through a
/// pipe is delivered as soon as it is complete. For one thread at a time; using a reader that was
/// moved from throws.
///
///     auto reader = RecordReader::open("train.tfrecord.gz").value();
///     for (auto& record : reader) use(record.bytes, reader.token());
class DYNMSG_API RecordReader {
 public:
  using iterator = detail::StreamIterator<RecordReader, const Record>;

  /// Each fails if the input cannot be opened, or if the resumption token does not fit it.
  [[nodiscard]] static Result<RecordReader> open(const std::filesystem::path& path,
                                                 const RecordReaderOptions& options = {});
  /// The source of these three must outlive the reader, which may read ahead and never closes it.
  /// Offsets count from where the source stands now.
  [[nodiscard]] static Result<RecordReader> from_bytes(std::string_view bytes,
                                                       const RecordReaderOptions& options = {});
  [[nodiscard]] static Result<RecordReader> from_stream(std::istream& stream,
                                                        const RecordReaderOptions& options = {});
  [[nodiscard]] static Result<RecordReader> from_descriptor(
      int descriptor, const RecordReaderOptions& options = {});
  /// The reader takes a temporary string over.
  template <detail::TemporaryString String>
  [[nodiscard]] static Result<RecordReader> from_bytes(String&& bytes,
                                                       const RecordReaderOptions& options = {}) {
    return from_string(std::forward<String>(bytes), options);
  }

  RecordReader(RecordReader&& other) noexcept;
  RecordReader& operator=(RecordReader&& other) noexcept;
  ~RecordReader();

  /// Takes JSON that starts with `[` as an array of records, unless the options gave a framing or
  /// `type` is `Value` or `ListValue`. Without a type, the array must start with an object or be
  /// empty. It may wait for the first bytes, leaves a fault to `next`, and does nothing once a
  /// record was read. `read` calls it. Returns the framing in use.
  Framing detect_framing(const std::optional<MessageType>& type);

  /// The records that are left, as a range that can be read once. Each step is a `next`, and throws
  /// its error. A record lasts until the next step.
  [[nodiscard]] iterator begin() DYNMSG_LIFETIME_BOUND { return iterator(*this); }
  [[nodiscard]] static std::default_sentinel_t end() noexcept { return {}; }
  /// The same, decoded as by `read`. The range of a temporary reader takes that reader over.
  [[nodiscard]] MessageRange messages(const MessageType& type, const DecodeOptions& options = {}) &
      DYNMSG_LIFETIME_BOUND;
  [[nodiscard]] MessageRange messages(const MessageType& type,
                                      const DecodeOptions& options = {}) &&;

  /// The next record, or nothing at the end. A cut or damaged stream gives every record before
  /// the fault, and then on each call the same error, with the record's number and offset.
  [[nodiscard]] Result<std::optional<Record>> next();
  /// Decodes the next record into `message`; false at the end. After a record that does not
  /// decode, the next call goes on with the one after it. So it does after a message of a log
  /// whose type has another name: a `Scan` reads mixed types.
  [[nodiscard]] Result<bool> read(DynamicMessage& message, const DecodeOptions& options = {});
  /// Up to `max_records` records; none at the end. A fault ends the batch early, and is the
  /// result of the next call. Throws if `max_records` is 0.
  [[nodiscard]] Result<RecordBatch> next_batch(std::size_t max_records);
  /// After an error of `next`, steps over the faulty record if its end is known, as it is for one
  /// that is too large or fails its data checksum. Returns whether reading can go on.
  [[nodiscard]] bool skip_faulty();

  /// Resumes after the last record delivered; empty at the start of the stream. It is short,
  /// printable ASCII, and may be stored: later releases accept it, and it stays valid when the
  /// file is moved, appended to, compressed or decompressed.
  [[nodiscard]] std::string token() const;
  /// An error about the last record delivered, with the file, the record's number, and its offset
  /// or line counted from the start of the stream.
  [[nodiscard]] Error locate(const Error& error) const;

  [[nodiscard]] Format format() const;
  [[nodiscard]] Framing framing() const;
  /// Bytes taken from the source so far, before decompression: a measure of progress.
  [[nodiscard]] std::uint64_t bytes_read() const;
  /// How many messages of an MCAP log were passed over so far, as not protobuf with a schema.
  [[nodiscard]] std::uint64_t other_encodings() const;

 private:
  class State;
  explicit RecordReader(std::unique_ptr<State> state) noexcept;
  [[nodiscard]] static Result<RecordReader> from_string(std::string bytes,
                                                        const RecordReaderOptions& options);
  [[nodiscard]] State& state() const;
  [[nodiscard]] const Record* next_item();
  std::unique_ptr<State> state_;

  friend iterator;
  friend detail::ReaderAccess;
};

/// The records that a reader has left, each decoded into the same message, which a loop may edit or
/// move from. A step throws the error of `RecordReader::read`; a new loop goes on as `read` would.
///
///     for (auto& book : reader.messages(type)) use(book.get<std::string_view>("title"));
class DYNMSG_API MessageRange {
 public:
  using iterator = detail::StreamIterator<MessageRange, DynamicMessage>;

  [[nodiscard]] iterator begin() DYNMSG_LIFETIME_BOUND { return iterator(*this); }
  [[nodiscard]] static std::default_sentinel_t end() noexcept { return {}; }

 private:
  MessageRange(RecordReader* reader, const MessageType& type, const DecodeOptions& options);
  [[nodiscard]] DynamicMessage* next_item();

  RecordReader* reader_;  // Null if the range owns it.
  std::optional<RecordReader> owned_;
  MessageType type_;
  DynamicMessage message_;
  DecodeOptions options_;

  friend iterator;
  friend RecordReader;
};

/// Takes one length-delimited message from the stream and no byte more, as Java's
/// `parseDelimitedFrom` does; nothing if the stream is at its end. An error's offset counts from
/// the length's first byte.
[[nodiscard]] DYNMSG_API Result<std::optional<DynamicMessage>> parse_delimited(
    const MessageType& type, std::istream& stream, const ParseOptions& options = {});
/// The same, taken from the front of `bytes`, which a failure leaves as it was.
[[nodiscard]] DYNMSG_API Result<std::optional<DynamicMessage>> parse_delimited(
    const MessageType& type, std::string_view& bytes, const ParseOptions& options = {});

}  // namespace dynmsg

template <>
struct std::hash<dynmsg::RecordBatch> {
  std::size_t operator()(const dynmsg::RecordBatch& batch) const noexcept { return batch.hash(); }
};
