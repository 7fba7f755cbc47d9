#include "runtime/arrow/byte_rows.hpp"

#include <fmt/format.h>

namespace dynmsg::detail::arrow {

ByteRows::ByteRows(ArrowArrayStream& bytes, const MessageType& type, const ArrowOptions& options,
                   const ParseOptions& parse)
    : input_(bytes),
      rows_(input_.schema()),
      projection_(projection_for(type, options)),
      parse_(parse),
      message_(type) {
  if (rows_.type().content == Content::structure) {
    if (rows_.children().size() != 1) {
      raise({ErrorCode::invalid_argument,
             fmt::format("expected one column, but the table has {}", rows_.children().size()),
             {},
             "select the column of bytes"});
    }
    column_ = &rows_.children().front();
  }
  const ArrayType& given = column_->type();
  if (given.content != Content::binary && given.content != Content::null) {
    raise({ErrorCode::type_mismatch,
           fmt::format("expected a column of bytes, but it has {}", given.plural())});
  }
}

bool ByteRows::add_to(BatchBuilder& batch) {
  for (; next_ == rows_.length(); next_ = 0) {
    const ArrowArray* array = input_.next();
    if (array == nullptr) return false;
    rows_.bind(*array);
  }
  ++record_.number;
  try {
    std::size_t at = rows_.locate(next_++);
    if (column_ != &rows_ && at != ArrayReader::null) at = column_->locate(at);
    if (at == ArrayReader::null) {
      batch.add_null_row(record_);
      return true;
    }
    const std::string_view bytes = column_->text(at);
    (projection_ ? projection_->parse(bytes, message_, parse_) : message_.parse(bytes, parse_))
        .value();
    batch.add_row(message_, {}, record_);
    return true;
  } catch (const Exception& exception) {
    raise(at_row(exception.error(), record_.number - 1, column_->name()));
  }
}

}  // namespace dynmsg::detail::arrow
