#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <dynmsg/arrow.hpp>
#include <dynmsg/scan.hpp>

#include "runtime/arrow/rows.hpp"

namespace dynmsg::detail::arrow {

/// The rows of a scan's records. Jobs build them in small chunks, which are then joined, so that
/// the batches are the same on any number of threads.
class ScanRows {
 public:
  /// `files` has the file column's text for each input. If it is empty, their names are used.
  ScanRows(Scan scan, const MessageType& type, const TableOptions& options, std::size_t threads,
           std::vector<std::string> files);
  ScanRows(const ScanRows&) = delete;
  ScanRows& operator=(const ScanRows&) = delete;
  ~ScanRows();

  /// Adds some rows, but none past a full batch. False at the end. Throws on a fault.
  bool add_to(BatchBuilder& batch);

 private:
  struct Chunk;
  class Job;

  /// Turns records into rows, for one thread.
  class RowMaker {
   public:
    explicit RowMaker(const ScanRows& rows) : rows_(rows), message_(rows.type_) {}
    void add(const ScanRecord& record, BatchBuilder& batch);
    [[nodiscard]] const std::string& file() const noexcept { return file_; }

   private:
    const ScanRows& rows_;
    DynamicMessage message_;
    std::optional<std::size_t> input_;
    std::string file_;
  };

  void take_from(Chunk& chunk, BatchBuilder& batch);
  [[nodiscard]] std::unique_ptr<Chunk> empty_chunk();

  MessageType type_;
  TableOptions options_;
  std::optional<Projection> projection_;
  std::vector<std::string> files_;
  ScanWork work_;
  RowMaker maker_;
  std::deque<std::unique_ptr<Chunk>> committed_;
  std::vector<std::unique_ptr<Chunk>> spare_;
  Scan scan_;  // Last, so that its threads end first.
};

}  // namespace dynmsg::detail::arrow
