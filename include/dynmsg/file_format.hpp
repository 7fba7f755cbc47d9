#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <dynmsg/export.hpp>
#include <dynmsg/json.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>

// Messages in a format that is chosen at run time. All of this is safe to call from any thread.

namespace dynmsg {

/// How one message is written.
enum class Format : std::uint8_t { binpb, json, txtpb };

/// How the records of a stream are told apart.
enum class Framing : std::uint8_t {
  single,     ///< All of the input is one record.
  delimited,  ///< A varint length before each, as Java's `writeDelimitedTo` writes.
  tfrecord,   ///< A length and two checksums around each.
  grpc,       ///< A flag and a big-endian length before each. gRPC-Web is read too.
  lines,      ///< One on each line that is not blank, as in JSON Lines.
  array,      ///< The elements of a JSON array.
  be32,       ///< A big-endian length of four bytes before each.
  base64,     ///< One on each line that is not blank, written in base64.
  hex,        ///< One on each line that is not blank, written in hexadecimal.
  mcap,       ///< The protobuf messages of an MCAP log. It can only be read.
};

/// How a whole stream is compressed.
enum class Compression : std::uint8_t { none, gzip, zstd, zlib };

/// The enumerator's name, which is also how the command line spells it.
[[nodiscard]] DYNMSG_API std::string_view to_string(Format format) noexcept;
[[nodiscard]] DYNMSG_API std::string_view to_string(Framing framing) noexcept;
[[nodiscard]] DYNMSG_API std::string_view to_string(Compression compression) noexcept;

/// What is known about a file's content. What is not known is empty.
struct FileFormat {
  std::optional<Format> format{};
  std::optional<Framing> framing{};
  std::optional<Compression> compression{};
};

/// What the extensions of a name such as `train.tfrecord.gz` say, in upper or lower case.
/// It does not open the file.
[[nodiscard]] DYNMSG_API FileFormat file_format_of(const std::filesystem::path& path);

/// What a file's name promises that this library cannot write. What it does not promise is empty.
struct ForeignFormat {
  std::string_view format{};       ///< Such as "Parquet". Both live as long as the program.
  std::string_view compression{};  ///< Such as "xz".
};

/// What the extensions of a name such as `rides.csv.xz` say, as `file_format_of` reads them.
[[nodiscard]] DYNMSG_API ForeignFormat foreign_format_of(const std::filesystem::path& path);

/// How a file is stored.
struct DetectedFormat {
  Format format = Format::binpb;
  Framing framing = Framing::single;
  Compression compression = Compression::none;
  bool grpc_web = false;  ///< It is base64 text or has a trailer, neither of which a writer makes.
};

/// How a `RecordReader` with these options would take the file, by its name and its content.
/// `type` is as for `RecordReader::detect_framing`. Only `grpc` framing is read to its end.
[[nodiscard]] DYNMSG_API Result<DetectedFormat> detect_file_format(
    const std::filesystem::path& path, const FileFormat& given,
    const std::optional<MessageType>& type);

/// A framing other than `single` under which the bytes are well-formed records in this format.
/// It is a guess for hints and warnings: the bytes may be one valid message as well.
[[nodiscard]] DYNMSG_API std::optional<Framing> guess_framing(std::string_view bytes,
                                                              Format format);

/// A hint that names the well-known container, such as Parquet or zip, that the bytes start as.
/// Empty if there is none. A valid message can start that way too, so ask only after a failure.
[[nodiscard]] DYNMSG_API std::string container_hint(std::string_view bytes);

/// How to read a message in any format.
struct DecodeOptions {
  /// Accept a message that lacks required fields.
  bool allow_partial = false;
  /// In JSON, skip keys and enum names that the schema lacks.
  bool ignore_unknown_keys = false;
  Limits limits{};
};

/// How to write a message in any format.
struct EncodeOptions {
  /// Write a message that lacks required fields, which otherwise fails in every format.
  bool allow_partial = false;
  /// For `binpb`: write canonical bytes under these options.
  std::optional<CompareOptions> canonical{};
  /// For `txtpb` and `json`: one line, whatever `json.indent` says.
  bool single_line = false;
  /// For `json`. Its limits give way to those below.
  JsonPrintOptions json{};
  Limits limits{};
};

/// Replaces the content of `message` by what `bytes` hold, and keeps no pointer into them.
/// It fails as `parse`, `from_json` or `from_text` does, and then leaves the message empty.
[[nodiscard]] DYNMSG_API Result<void> decode(DynamicMessage& message, std::string_view bytes,
                                             Format format, const DecodeOptions& options = {});

/// The message as `serialize`, `to_json` or `to_text` writes it; it fails as they do.
[[nodiscard]] DYNMSG_API Result<std::string> encode(MessageArg message, Format format,
                                                    const EncodeOptions& options = {});
/// Appends the same to `out`, which the message must not point into. After a failure, what was
/// appended means nothing.
[[nodiscard]] DYNMSG_API Result<void> append_encoded(std::string& out, MessageArg message,
                                                     Format format,
                                                     const EncodeOptions& options = {});

/// Reads a file in the format and compression that its name says, or else as `binpb`.
/// It must hold exactly one record. An error names the file.
[[nodiscard]] DYNMSG_API Result<DynamicMessage> read_message(const MessageType& type,
                                                             const std::filesystem::path& path,
                                                             const DecodeOptions& options = {});

/// Writes such a file. It replaces an old one atomically, and a failure leaves that as it was.
[[nodiscard]] DYNMSG_API Result<void> write_message(MessageArg message,
                                                    const std::filesystem::path& path,
                                                    const EncodeOptions& options = {});

}  // namespace dynmsg
