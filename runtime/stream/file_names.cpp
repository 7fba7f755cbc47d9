// What a file's name says about its content.

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include <dynmsg/file_format.hpp>

#include "runtime/base/characters.hpp"

namespace dynmsg {
namespace {

struct RecordExtension {
  std::string_view name;
  Format format;
  Framing framing;
};

constexpr std::array<RecordExtension, 16> record_extensions{{
    {".binpb", Format::binpb, Framing::single},
    {".pb", Format::binpb, Framing::single},
    {".json", Format::json, Framing::single},
    {".jsonl", Format::json, Framing::lines},
    {".ndjson", Format::json, Framing::lines},
    {".txtpb", Format::txtpb, Framing::single},
    {".pbtxt", Format::txtpb, Framing::single},
    {".textproto", Format::txtpb, Framing::single},
    {".textpb", Format::txtpb, Framing::single},
    {".prototxt", Format::txtpb, Framing::single},
    {".delimited", Format::binpb, Framing::delimited},
    {".grpc", Format::binpb, Framing::grpc},
    {".mcap", Format::binpb, Framing::mcap},
    {".tfrecord", Format::binpb, Framing::tfrecord},
    {".tfrecords", Format::binpb, Framing::tfrecord},
    {".tfrec", Format::binpb, Framing::tfrecord},
}};

constexpr std::array<std::pair<std::string_view, Compression>, 6> compressed_extensions{{
    {".gz", Compression::gzip},
    {".gzip", Compression::gzip},
    {".zst", Compression::zstd},
    {".zstd", Compression::zstd},
    {".zz", Compression::zlib},
    {".zlib", Compression::zlib},
}};

// Without a shard's number, as in `train.tfrecord-00003-of-00016`.
std::string_view without_shard(std::string_view name) {
  std::string_view rest = name;
  for (const std::string_view separator : {"-of-", "-"}) {
    const std::size_t digits_start = rest.find_last_not_of("0123456789") + 1;
    if (digits_start == rest.size() || !rest.substr(0, digits_start).ends_with(separator))
      return name;
    rest = rest.substr(0, digits_start - separator.size());
  }
  return rest;
}

using ForeignExtension = std::pair<std::string_view, std::string_view>;

constexpr auto foreign_compressions = std::to_array<ForeignExtension>({
    {".br", "Brotli"},
    {".bz2", "bzip2"},
    {".lz", "lzip"},
    {".lz4", "LZ4"},
    {".lzma", "LZMA"},
    {".snappy", "Snappy"},
    {".sz", "Snappy"},
    {".xz", "xz"},
});

constexpr auto foreign_formats = std::to_array<ForeignExtension>({
    {".7z", "7-Zip"},
    {".arrow", "Arrow"},
    {".arrows", "Arrow"},
    {".avro", "Avro"},
    {".bson", "BSON"},
    {".cbor", "CBOR"},
    {".csv", "CSV"},
    {".duckdb", "DuckDB"},
    {".feather", "Arrow"},
    {".h5", "HDF5"},
    {".hdf5", "HDF5"},
    {".htm", "HTML"},
    {".html", "HTML"},
    {".jpeg", "JPEG"},
    {".jpg", "JPEG"},
    {".mcap", "MCAP"},
    {".msgpack", "MessagePack"},
    {".npy", "NumPy"},
    {".npz", "NumPy"},
    {".orc", "ORC"},
    {".osm.pbf", "OSM PBF"},
    {".parquet", "Parquet"},
    {".pdf", "PDF"},
    {".pickle", "pickle"},
    {".pkl", "pickle"},
    {".png", "PNG"},
    {".proto", ".proto source"},
    {".riegeli", "Riegeli"},
    {".sqlite", "SQLite"},
    {".sqlite3", "SQLite"},
    {".svg", "SVG"},
    {".tar", "tar"},
    {".tgz", "tar"},
    {".toml", "TOML"},
    {".tsv", "TSV"},
    {".xls", "Excel"},
    {".xlsx", "Excel"},
    {".xml", "XML"},
    {".yaml", "YAML"},
    {".yml", "YAML"},
    {".zip", "zip"},
});

std::string lower_case_name(const std::filesystem::path& path) {
  std::string name = path.filename().string();
  std::transform(name.begin(), name.end(), name.begin(), detail::to_lower);
  return name;
}

// Takes the table's extension off the name, with a shard's number on either side of it.
template <class Table>
auto take_extension(std::string_view& name, const Table& table) {
  using Meaning = std::optional<typename Table::value_type::second_type>;
  name = without_shard(name);
  for (const auto& [extension, meaning] : table) {
    if (!name.ends_with(extension)) continue;
    name = without_shard(name.substr(0, name.size() - extension.size()));
    return Meaning(meaning);
  }
  return Meaning();
}

}  // namespace

FileFormat file_format_of(const std::filesystem::path& path) {
  const std::string lower = lower_case_name(path);
  std::string_view name = lower;
  FileFormat result{.compression = take_extension(name, compressed_extensions)};
  for (const RecordExtension& extension : record_extensions) {
    if (name.ends_with(extension.name)) {
      return {extension.format, extension.framing, result.compression};
    }
  }
  // TensorBoard's files go on with a time and a host's name; an export adds its own extension.
  const bool is_event_log = name.find(".tfevents.") != std::string_view::npos &&
                            !name.ends_with(".txt") && foreign_format_of(path).format.empty();
  if (is_event_log || name.ends_with(".tfevents")) {
    return {Format::binpb, Framing::tfrecord, result.compression};
  }
  return result;
}

ForeignFormat foreign_format_of(const std::filesystem::path& path) {
  const std::string lower = lower_case_name(path);
  std::string_view name = lower;
  ForeignFormat result;
  if (!take_extension(name, compressed_extensions)) {
    result.compression = take_extension(name, foreign_compressions).value_or("");
  }
  result.format = take_extension(name, foreign_formats).value_or("");
  return result;
}

}  // namespace dynmsg
