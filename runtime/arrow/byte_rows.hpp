#pragma once

#include <cstddef>
#include <cstdint>

#include <dynmsg/arrow.hpp>

#include "runtime/arrow/array_reader.hpp"
#include "runtime/arrow/input_stream.hpp"
#include "runtime/arrow/rows.hpp"

namespace dynmsg::detail::arrow {

/// The rows of the records in a column of bytes.
class ByteRows {
 public:
  /// Takes the stream over. Throws `Exception` unless it is of bytes, or of one column of them.
  ByteRows(ArrowArrayStream& bytes, const MessageType& type, const ArrowOptions& options,
           const ParseOptions& parse);

  /// Adds one row. False at the end. Throws on a fault.
  bool add_to(BatchBuilder& batch);

 private:
  InputStream input_;
  ArrayReader rows_;
  const ArrayReader* column_ = &rows_;
  std::optional<Projection> projection_;
  ParseOptions parse_;
  DynamicMessage message_;
  Record record_;
  std::size_t next_ = 0;  // In the batch.
};

}  // namespace dynmsg::detail::arrow
