// Rows as messages, files and columns of bytes.

#include <algorithm>
#include <optional>
#include <string>

#include <dynmsg/arrow.hpp>

#include "runtime/arrow/export.hpp"
#include "runtime/arrow/input_stream.hpp"
#include "runtime/arrow/message_builder.hpp"

namespace dynmsg {
namespace detail::arrow {
namespace {

/// The name of the table's column that a field path starts with, or nothing.
std::string_view column_of(const ArrayReader& rows, std::string_view path) {
  for (const ArrayReader& column : rows.children()) {
    const std::string_view name = column.name();
    if (!path.starts_with(name)) continue;
    if (path == name || path[name.size()] == '.' || path[name.size()] == '[') return name;
  }
  return {};
}

/// Calls `take` with each row's message, or with nothing for a null row.
template <class Take>
Result<void> for_each_row(ArrowArrayStream& stream, const MessageType& type,
                          const ParseOptions& options, const Take& take) {
  try {
    InputStream input(stream);
    ArrayReader rows(input.schema());
    MessageBuilder builder(rows, type, options);
    std::uint64_t row = 0;
    while (const ArrowArray* batch = input.next()) {
      rows.bind(*batch);
      try {
        for (std::size_t index = 0; index < rows.length(); ++index, ++row) {
          const std::size_t at = rows.locate(index);
          take(at == ArrayReader::null ? std::nullopt : std::optional(builder.build(at)));
        }
      } catch (const Exception& exception) {
        const Error& error = exception.error();
        if (error.code() == ErrorCode::io) throw;  // No row is to blame.
        return at_row(error, row, column_of(rows, error.place().path));
      }
    }
    return {};
  } catch (const Exception& exception) {
    return exception.error();
  }
}

/// Encoding looks for required fields anyway.
ParseOptions partial_within(const Limits& limits) {
  return {.allow_partial = true, .limits = limits};
}

/// Gives the column offsets of 64 bits. A row is under 2 GiB, so the steps between the offsets of
/// 32 bits are right even where those wrapped around.
void widen_offsets(Column& column, std::size_t rows) {
  const Buffer::Memory narrow = column.values.take((rows + 1) * column.width);
  const auto* const ends = reinterpret_cast<const char*>(narrow.get());
  std::uint64_t end = 0;
  for (std::size_t row = 1; row <= rows; ++row) {
    end += ArrayReader::load<std::uint32_t>(ends, row) - static_cast<std::uint32_t>(end);
    column.values.store(row, end);
  }
  column.format = "Z";
  column.width = sizeof end;
}

}  // namespace
}  // namespace detail::arrow

Result<void> from_arrow(ArrowArrayStream& rows, const MessageType& type,
                        const std::function<Result<void>(MessageView)>& sink,
                        const ParseOptions& options) {
  const auto take = [&](const std::optional<MessageView>& message) {
    if (!message) detail::raise({ErrorCode::type_mismatch, "a record cannot be null"});
    sink(*message).value();
  };
  return detail::arrow::for_each_row(rows, type, options, take);
}

Result<void> write_arrow(const std::filesystem::path& path, ArrowArrayStream& rows,
                         const MessageType& type, const RecordWriterOptions& writer,
                         const EncodeOptions& encode) {
  Result<RecordWriter> file = RecordWriter::create(path, writer);
  if (!file) {
    if (rows.release != nullptr) rows.release(&rows);
    return file.error();
  }
  bool is_empty = true;
  const auto write = [&](MessageView message) {
    is_empty = false;
    return file->write(message, encode);
  };
  Result<void> done = from_arrow(rows, type, write, detail::arrow::partial_within(encode.limits));
  if (!done) return done;
  // `finish` cannot tell that a file whose name has no meaning was meant for records.
  if (is_empty && file->framing() == Framing::single) {
    return Error(ErrorCode::unsupported, "there is no row, but the file must hold one record",
                 {.file = path.string()}, "choose a framing for any number, such as delimited");
  }
  return file->finish();
}

Result<ArrowBytes> encode_arrow(ArrowArrayStream& rows, const MessageType& type,
                                const SerializeOptions& options) {
  using namespace detail::arrow;
  Column column{.layout = Layout::text, .optional = true, .format = "z", .width = 4};
  std::size_t count = 0;
  std::string bytes;
  const auto add = [&](const std::optional<MessageView>& message) {
    bytes.clear();
    if (message) {
      message->serialize_to(bytes, options).value();
      column.validity.set_bit(count);
      ++column.valid_rows;
    }
    column.add_text(bytes);
    ++count;
  };
  if (auto done = for_each_row(rows, type, partial_within(options.limits), add); !done) {
    return done.error();
  }
  if (column.end > INT32_MAX) widen_offsets(column, count);
  Owned<ArrowSchema> schema;
  export_schema(column, schema);
  schema.flags = ARROW_FLAG_NULLABLE;
  ArrowBytes encoded{schema, {}};
  export_array(column, count, encoded.array);
  schema.release = nullptr;
  return encoded;
}

}  // namespace dynmsg
