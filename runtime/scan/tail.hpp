#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <dynmsg/scan.hpp>

#include "runtime/scan/input_sequence.hpp"

namespace dynmsg::detail::scan {

/// A record that was read, with what a token needs of it.
struct FoundRecord {
  ScanRecord record;
  FramedRecord framed;  ///< With its envelope.
};

/// Copies of the last records of a scan.
class Tail {
 public:
  struct Entry {
    FoundRecord found;
    std::shared_ptr<OpenInput> input;
    std::string bytes;
  };

  explicit Tail(std::uint64_t capacity) : capacity_(capacity) {}

  /// Drops the oldest record if there is no room.
  void push(const FoundRecord& found, const std::shared_ptr<OpenInput>& input);
  /// After the last `push`, gives the records from the oldest on, and then null.
  [[nodiscard]] const Entry* pop();

  /// What ended the reading early. It comes after the records.
  std::optional<Error> error;
  std::exception_ptr exception;

 private:
  std::uint64_t capacity_;
  std::vector<Entry> ring_;
  std::size_t oldest_ = 0;
  std::size_t popped_ = 0;
};

}  // namespace dynmsg::detail::scan
