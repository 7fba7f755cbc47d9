// What content says about how it is stored.

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>
#include <dynmsg/file_format.hpp>
#include <dynmsg/record_reader.hpp>
#include <dynmsg/wire.hpp>

#include "runtime/stream/content.hpp"
#include "runtime/stream/defaults.hpp"
#include "runtime/stream/frames.hpp"

namespace dynmsg {
namespace {

using std::string_view_literals::operator""sv;

struct Container {
  std::string_view magic;
  std::string_view name;
  std::string_view way_out{};
  std::size_t offset = 0;  ///< Of the magic number.
};

constexpr std::string_view unpack_first = "unpack it first";

constexpr auto known_containers = std::to_array<Container>({
    {"k8s\0"sv, "a Kubernetes envelope",
     "drop its first 4 bytes (tail -c +5), and read the rest as runtime.Unknown, whose field raw "
     "is the object"},
    {"\x0a\x09OSMHeader", "an OpenStreetMap PBF file", "read it with a tool such as osmium", 4},
    {"PAR1", "a Parquet file"},
    {"ORC", "an ORC file"},
    {"Obj\x01", "an Avro file"},
    {"ARROW1", "an Arrow file"},
    {"SEQ\x06", "a Hadoop SequenceFile"},
    {"\x89MCAP0\r\n", "an MCAP file", "give --framing mcap, or name it .mcap"},
    {"#ROSBAG V", "a ROS bag"},
    {"\x83\xaf\x70\xd1\x0d\x88\x4a\x3f", "a Riegeli file"},
    {"\x89HDF\r\n\x1a\n", "an HDF5 file"},
    {"\x93NUMPY", "a NumPy array"},
    {"SQLite format 3\0"sv, "an SQLite database"},
    {"TFL3", "a TensorFlow Lite model, which is a FlatBuffer", "", 4},
    {"GGUF", "a GGUF model"},
    {"\x89PNG\r\n\x1a\n", "a PNG image"},
    {"\xff\xd8\xff", "a JPEG image"},
    {"%PDF-", "a PDF document"},
    {"\177ELF", "an ELF program or library"},
    {"\xd4\xc3\xb2\xa1", "a pcap capture"},
    {"\x0a\x0d\x0d\x0a", "a pcapng capture"},
    {"version https://git-lfs", "a Git LFS pointer", "fetch its content with git lfs pull"},
    {"PK\x03\x04", "a zip archive", unpack_first},
    {"PK\x05\x06", "a zip archive", unpack_first},
    {"ustar", "a tar archive", unpack_first, 257},
    {"7z\xbc\xaf\x27\x1c", "a 7-Zip archive", unpack_first},
    {"Rar!\x1a\x07", "a RAR archive", unpack_first},
    {"\3757zXZ\0"sv, "xz data", "pipe it through xz -dc"},
    {"1AY&SY", "bzip2 data", "pipe it through bzip2 -dc", 4},
    {"\x04\x22\x4d\x18", "LZ4 data", "pipe it through lz4 -dc"},
    {"LZIP", "lzip data", "pipe it through lzip -dc"},
    {"\x1f\x9d", "data from compress", "pipe it through gzip -dc"},
    {"\xff\x06\0\0sNaPpY"sv, "Snappy data", "decompress it first"},
    {"\x82SNAPPY\0"sv, "Snappy data", "decompress it first"},
});

// A hint must not take long, nor much memory where the bytes are compressed.
constexpr std::size_t most_bytes_tried = std::size_t{16} << 20;

bool is_well_formed(std::string_view record, Format format) {
  if (format == Format::binpb) return is_wire_format(record);
  return record.find_first_not_of(" \t") == record.find('{') &&
         detail::single_json_value(record).has_value();
}

bool fits_framing(std::string_view bytes, Format format, Framing framing) {
  const RecordReaderOptions options{
      .format = format, .framing = framing, .max_record_size = bytes.size() + most_bytes_tried};
  auto reader = RecordReader::from_bytes(bytes, options).value();
  std::size_t records = 0;
  std::size_t content = 0;
  while (content + records < most_bytes_tried) {
    const auto result = reader.next();
    // A checksum settles it, whatever comes later. The status of a failed call is an error too.
    if (!result) {
      return framing == Framing::tfrecord ? records > 0
                                          : framing == Framing::grpc && records > 0 &&
                                                result.error().code() == ErrorCode::truncated;
    }
    const std::optional<Record>& record = *result;
    if (!record) break;
    if (framing == Framing::tfrecord) return true;
    if (!is_well_formed(record->bytes, format)) return false;
    ++records;
    content += record->bytes.size();
  }
  return content > 0 && (records > 1 || framing != Framing::lines);
}

}  // namespace

std::optional<Framing> guess_framing(std::string_view bytes, Format format) {
  const auto first_fit = [&](std::initializer_list<Framing> framings) -> std::optional<Framing> {
    for (const Framing framing : framings) {
      if (fits_framing(bytes, format, framing)) return framing;
    }
    return std::nullopt;
  };
  if (format == Format::txtpb) return std::nullopt;
  if (format == Format::json) return first_fit({Framing::array, Framing::lines});
  // Those that are least likely to fit by chance come first.
  return first_fit({Framing::tfrecord, Framing::grpc, Framing::be32, Framing::hex, Framing::base64,
                    Framing::delimited});
}

std::string container_hint(std::string_view bytes) {
  for (const Container& container : known_containers) {
    if (!bytes.substr(std::min(container.offset, bytes.size())).starts_with(container.magic))
      continue;
    // Text may well start with a few capitals, as the field ORCHARD does.
    constexpr std::size_t telling_size = 16;
    if (container.magic.size() < telling_size && looks_like_text(bytes, 1024)) continue;
    return fmt::format("this looks like {}{}{}", container.name,
                       container.way_out.empty() ? ", which dynmsg does not read" : ": ",
                       container.way_out);
  }
  return {};
}

Result<DetectedFormat> detect_file_format(const std::filesystem::path& path,
                                          const FileFormat& given,
                                          const std::optional<MessageType>& type) {
  const auto options = detail::completed_by_name(
      RecordReaderOptions{given.format, given.framing, given.compression}, path);
  const Framing framing = options.framing.value_or(Framing::single);
  auto source = detail::file_source(path);
  if (!source) return source.error().with_file(options.name);
  detail::StreamContent content(std::move(*source));
  if (auto opened = content.open(framing, options.compression); !opened) {
    return opened.error().with_file(options.name);
  }
  DetectedFormat found{options.format.value_or(detail::default_format(framing)), framing,
                       content.compression(), content.is_grpc_web_text()};
  if (!given.framing && framing == Framing::single && found.format == Format::json) {
    const auto is_array = detail::holds_array_of_records(content.input(), type);
    if (!is_array) return is_array.error().with_file(options.name);
    if (*is_array) found.framing = Framing::array;
  }
  if (framing == Framing::grpc) {
    // With a limit of 0 each message is too large, and so is stepped over unread.
    detail::FrameReader frames(content.input(), framing);
    for (Result<bool> more = true; more && *more && !found.grpc_web;) {
      if (more = frames.next(0); !more) more = frames.skip_faulty();
      found.grpc_web = frames.saw_grpc_trailer();
    }
  }
  return found;
}

}  // namespace dynmsg
