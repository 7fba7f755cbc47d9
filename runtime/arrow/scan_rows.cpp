#include "runtime/arrow/scan_rows.hpp"

#include <algorithm>
#include <exception>
#include <span>
#include <utility>

#include "runtime/base/utf8.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/scan/pipeline.hpp"

namespace dynmsg::detail::arrow {
namespace {

constexpr std::size_t most_chunk_bytes = std::size_t{4} << 20;

}  // namespace

/// What a job made of one batch of records.
struct ScanRows::Chunk {
  /// A copy of a record that the chunk had no room for: small records can make large rows.
  struct Leftover {
    ScanRecord record;
    std::string bytes;
    std::string input_name;
    std::string topic;
    std::optional<MessageType> type;
  };

  Chunk(const MessageType& type, const TableOptions& options) : rows(type, options) {}

  BatchBuilder rows;
  std::vector<std::size_t> ends;  // The bytes of the rows up to and with each.
  Place last;                     // Of the row that made the chunk full.
  std::vector<Leftover> leftovers;
  std::size_t taken = 0;  // Rows, and then leftovers.
};

class ScanRows::Job : public ScanJob {
 public:
  explicit Job(ScanRows& rows) : rows_(rows), maker_(rows), chunk_(rows.empty_chunk()) {}

  Result<void> process(const ScanRecord& record) override {
    Chunk& chunk = *chunk_;
    if (chunk.rows.bytes() >= most_chunk_bytes) {
      chunk.leftovers.push_back(
          {record, std::string(record.bytes), std::string(record.input_name),
           std::string(record.topic),
           record.type != nullptr ? std::optional(*record.type) : std::nullopt});
      return {};
    }
    maker_.add(record, chunk.rows);
    chunk.ends.push_back(chunk.rows.bytes());
    if (chunk.rows.bytes() >= most_chunk_bytes) chunk.last = {maker_.file(), record.number};
    return {};
  }

  Result<void> commit() override {
    rows_.committed_.push_back(std::exchange(chunk_, rows_.empty_chunk()));
    return {};
  }

 private:
  ScanRows& rows_;
  RowMaker maker_;
  std::unique_ptr<Chunk> chunk_;
};

void ScanRows::RowMaker::add(const ScanRecord& record, BatchBuilder& batch) {
  if (input_ != record.input) {
    file_ = rows_.files_.empty() ? record.input_name : rows_.files_[record.input];
    if (!is_utf8(file_)) file_ = printable(file_);
    input_ = record.input;
  }
  const std::optional<Projection>& projection = rows_.projection_;
  (projection ? record.decode(message_, *projection) : record.decode(message_)).value();
  batch.add_row(message_, file_, record);
}

ScanRows::ScanRows(Scan scan, const MessageType& type, const TableOptions& options,
                   std::size_t threads, std::vector<std::string> files)
    : type_(type),
      options_(options),
      projection_(projection_for(type, options)),
      files_(std::move(files)),
      work_{.make_job = [this] { return std::make_unique<Job>(*this); }, .threads = threads},
      maker_(*this),
      scan_(std::move(scan)) {
  work_.threads = scan::thread_count(work_);
}

ScanRows::~ScanRows() = default;

bool ScanRows::add_to(BatchBuilder& batch) {
  if (work_.threads == 1) {
    const ScanRecord* record = scan_.next().value();
    if (record != nullptr) maker_.add(*record, batch);
    return record != nullptr;
  }
  if (committed_.empty()) {
    const std::size_t row_bytes = std::max<std::size_t>(batch.root().row_bytes, 1);
    work_.batch_records =
        std::clamp<std::size_t>(most_chunk_bytes / 2 / row_bytes, 1, ScanWork{}.batch_records);
    // The rows before a fault come first. The scan then gives the fault again.
    try {
      if (!scan_.advance(work_).value() && committed_.empty()) return false;
    } catch (...) {
      if (committed_.empty()) throw;
    }
  }
  if (!committed_.empty()) take_from(*committed_.front(), batch);
  return true;
}

void ScanRows::take_from(Chunk& chunk, BatchBuilder& batch) {
  const bool is_large = chunk.rows.bytes() >= most_chunk_bytes;
  if (chunk.taken < chunk.ends.size()) {
    try {
      chunk.taken += batch.add_rows(chunk.rows, chunk.ends, chunk.taken);
    } catch (const Exception& exception) {
      raise(exception.error().with_place(chunk.last));
    }
  } else if (const std::size_t at = chunk.taken - chunk.ends.size(); at < chunk.leftovers.size()) {
    auto& [record, bytes, input_name, topic, type] = chunk.leftovers[at];
    record.bytes = bytes;
    record.input_name = input_name;
    record.topic = topic;
    record.type = type ? &*type : nullptr;
    maker_.add(record, batch);
    ++chunk.taken;
  }
  if (chunk.taken < chunk.ends.size() + chunk.leftovers.size()) return;
  if (!is_large) spare_.push_back(std::move(committed_.front()));
  committed_.pop_front();
}

std::unique_ptr<ScanRows::Chunk> ScanRows::empty_chunk() {
  if (spare_.empty()) return std::make_unique<Chunk>(type_, options_);
  std::unique_ptr<Chunk> chunk = std::move(spare_.back());
  spare_.pop_back();
  chunk->rows.clear();
  chunk->ends.clear();
  chunk->taken = 0;
  return chunk;
}

}  // namespace dynmsg::detail::arrow
