#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <functional>
#include <sstream>

#include <dynmsg/record_reader.hpp>
#include <dynmsg/record_writer.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace {
std::function<void(int)> on_sync;
}  // namespace

// Takes the place of the C library's, since only a power failure would show what was not synced.
extern "C" __attribute__((visibility("default"))) int fsync(int descriptor) {
  if (on_sync) on_sync(descriptor);
  return static_cast<int>(::syscall(SYS_fsync, descriptor));
}

namespace dynmsg::test {
namespace {

namespace fs = std::filesystem;

MessageType sample_type() {
  return schema_of(
             "syntax = 'proto2'; message M { required string s = 1; map<int32, int32> m = 2; }")
      .message("M")
      .value();
}

std::ptrdiff_t entries_in(const TempFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator());
}

TEST_CASE("each framing is written as its definition says") {
  for (const auto& [framing, hex] : std::vector<std::pair<Framing, std::string>>{
           {Framing::delimited, "03 616263 00"},
           {Framing::grpc, "00 00000003 616263 00 00000000"},
           {Framing::be32, "00000003 616263 00000000"},
           {Framing::base64, to_hex("YWJj\n# empty\n")},
           {Framing::hex, to_hex("616263\n# empty\n")},
           {Framing::tfrecord,
            "0300000000000000 b099490e 616263 6e57f121 0000000000000000 29039807 d8ea82a2"}}) {
    std::ostringstream stream;
    auto writer = RecordWriter::to_stream(stream, {.framing = framing});
    writer.write("abc").value();
    writer.write("").value();
    writer.finish().value();
    CHECK(to_hex(stream.str()) == to_hex(from_hex(hex)));
    CHECK_THROWS_AS(writer.write("more"), Exception);
  }
}

TEST_CASE("a record that the framing cannot carry is refused, and nothing of it is written") {
  std::string bytes;
  auto lines = RecordWriter::to_bytes(bytes, {.format = Format::binpb, .framing = Framing::lines});
  for (const char* record : {"", " \t", "a\nb", "a\r"}) CHECK_FALSE(lines.write(record));
  CHECK(contains(lines.write(DynamicMessage(sample_type())).error().message(), "binpb"));
  lines.write("a").value();
  lines.finish().value();

  auto single = RecordWriter::to_bytes(bytes);
  single.write("b").value();
  CHECK(single.write("c").error().place().record == 2);
  single.finish().value();
  CHECK(bytes == "a\nb");
}

TEST_CASE("a failed destination fails every later call") {
  std::ostringstream stream;
  auto writer = RecordWriter::to_stream(stream, {.framing = Framing::delimited, .name = "out"});
  stream.setstate(std::ios::badbit);
  CHECK(writer.write(std::string(100'000, 'x')).error().place().file == "out");
  stream.clear();
  CHECK_FALSE(writer.write("a"));
  CHECK_FALSE(writer.flush());
  CHECK_FALSE(writer.finish());
}

TEST_CASE("a file changes only when its writer finishes") {
  const TempFolder folder;
  const fs::path path = folder / "a.delimited";
  write_file(path, "old");
  for (const bool finish : {false, true}) {
    {
      auto writer = RecordWriter::create(path).value();
      writer.write("new").value();
      writer.flush().value();
      CHECK(read_file(path) == "old");
      if (finish) writer.finish().value();
    }
    CHECK(read_file(path) == (finish ? "\x03new" : "old"));
    CHECK(entries_in(folder) == 1);
  }
}

TEST_CASE("a file is synced before it gets its name, and its folder after") {
  const TempFolder folder;
  write_file(folder / "a", "old");
  std::vector<std::string> syncs;
  on_sync = [&](int descriptor) {
    struct stat status {};
    ::fstat(descriptor, &status);
    syncs.push_back((S_ISDIR(status.st_mode) ? "folder " : "file ") + read_file(folder / "a"));
  };
  const auto replaced = replace_file(folder / "a", "new");
  on_sync = nullptr;
  REQUIRE(replaced);
  CHECK(syncs == std::vector<std::string>{"file old", "folder new"});
}

TEST_CASE("a name that promises what cannot be written is refused, unless options overrule it") {
  const TempFolder folder;
  for (const char* name : {"a.parquet", "A.CSV", "a.csv.gz", "a.jsonl.xz", "a.tfevents.1.csv"}) {
    CHECK(RecordWriter::create(folder / name).error().code() == ErrorCode::unsupported);
  }
  CHECK(entries_in(folder) == 0);
  CHECK(RecordWriter::create(folder / "a.parquet", {.framing = Framing::delimited}));
  CHECK(RecordWriter::create(folder / "a.xz", {.compression = Compression::none}));
  CHECK(RecordWriter::create(folder / "a.model"));
}

TEST_CASE("no records never become a file that reads as one") {
  const TempFolder folder;
  write_file(folder / "a.binpb", "old");
  CHECK_FALSE(RecordWriter::create(folder / "a.binpb").value().finish());
  CHECK(read_file(folder / "a.binpb") == "old");
  RecordWriter::create(folder / "a.json", {.framing = Framing::array}).value().finish().value();
  CHECK(read_file(folder / "a.json") == "[]\n");
}

TEST_CASE("how a file is stored is told by its name, its content and its type") {
  const TempFolder folder;
  auto writer = RecordWriter::create(folder / "a.json",
                                     {.framing = Framing::array, .compression = Compression::zstd})
                    .value();
  writer.write("{}").value();
  writer.finish().value();
  const DetectedFormat found = detect_file_format(folder / "a.json", {}, sample_type()).value();
  CHECK(found.format == Format::json);
  CHECK(found.framing == Framing::array);
  CHECK(found.compression == Compression::zstd);
  CHECK(detect_file_format(folder / "a.json", {.framing = Framing::single}, {})->framing ==
        Framing::single);

  CHECK(guess_framing(from_hex("02 0801 02 0802"), Format::binpb) == Framing::delimited);
  CHECK(guess_framing(from_hex("00000002 0801"), Format::binpb) == Framing::be32);
  CHECK(guess_framing(from_hex("00 00000002 0801"), Format::binpb) == Framing::grpc);
  CHECK(guess_framing("{}\n{}\n", Format::json) == Framing::lines);
  CHECK_FALSE(guess_framing(from_hex("0801"), Format::binpb));
}

TEST_CASE("replacing a file follows links, and reports what cannot be written") {
  const TempFolder folder;
  fs::create_symlink("target", folder / "link.gz");
  replace_file(folder / "link.gz", "plain").value();
  CHECK(read_file(folder / "target") == "plain");
  CHECK(replace_file("/dev/null", "gone"));

  fs::create_symlink("loop", folder / "loop");
  for (const fs::path& path : {folder / "loop", folder / "absent/a", folder.path(), fs::path()}) {
    CHECK(replace_file(path, "").error().code() == ErrorCode::io);
  }
  CHECK(entries_in(folder) == 3);
}

TEST_CASE("a file's name tells its format, framing and compression") {
  const auto told = [](const char* name) {
    const FileFormat found = file_format_of(name);
    const auto word = [](const auto& part) { return std::string(part ? to_string(*part) : "-"); };
    return word(found.format) + ' ' + word(found.framing) + ' ' + word(found.compression);
  };
  CHECK(told("a.binpb") == "binpb single -");
  CHECK(told("A.PBTXT") == "txtpb single -");
  CHECK(told("a.b.JSONL.Zst") == "json lines zstd");
  CHECK(told("train.tfrecord-00003-of-00016") == "binpb tfrecord -");
  CHECK(told("train.tfrecords-00003-of-00016.gz") == "binpb tfrecord gzip");
  CHECK(told("a.gz") == "- - gzip");
  CHECK(told("a.tfrecord.zz") == "binpb tfrecord zlib");
  CHECK(told("events.out.tfevents.1700000000.worker-3.41.0.v2") == "binpb tfrecord -");
  CHECK(told("events.out.tfevents.1700000000.worker-3.jsonl") == "json lines -");
  CHECK(told("events.out.tfevents.1700000000.worker-3.txt") == "- - -");
  for (const char* name : {"", "json", "a.json/b", "a.json.bak", "a.json-1", "12"})
    CHECK(told(name) == "- - -");
}

TEST_CASE("a message comes back from a file of any name") {
  const TempFolder folder;
  const MessageType type = sample_type();
  const DynamicMessage message = type.parse(from_hex("0a02610a 120408011002")).value();
  for (const char* name : {"a", "a.json", "a.txtpb.gz", "a.jsonl", "a.tfrecord.zst"}) {
    write_message(message, folder / name).value();
    CHECK(read_message(type, folder / name).value() == message);
    CHECK(write_message(DynamicMessage(type), folder / name).error().code() ==
          ErrorCode::missing_required);
    CHECK(read_message(type, folder / name).value() == message);
    write_message(DynamicMessage(type), folder / name, {.allow_partial = true}).value();
    CHECK(read_message(type, folder / name).error().place().file == (folder / name).string());
    CHECK(read_message(type, folder / name, {.allow_partial = true})->fields().empty());
  }
  write_file(folder / "a.delimited", "");
  CHECK(contains(read_message(type, folder / "a.delimited").error().message(), "no record"));
  write_file(folder / "a.delimited", from_hex("020a00 020a00"));
  CHECK(contains(read_message(type, folder / "a.delimited").error().message(), "more than one"));
}

TEST_CASE("encoding and decoding keep to their options in every format") {
  DynamicMessage message = sample_type().parse(from_hex("120408021000 120408011000 0a00")).value();
  CHECK(encode(message, Format::binpb, {.canonical = CompareOptions{}}).value() ==
        from_hex("0a00 120408011000 120408021000"));
  for (const Format format : {Format::binpb, Format::json, Format::txtpb}) {
    CHECK(encode(message, format, {.canonical = CompareOptions{}, .limits = {.max_size = 3}})
              .error()
              .code() == ErrorCode::limit_exceeded);
    DynamicMessage copy = message;
    CHECK_FALSE(decode(copy, "\xff", format));
    CHECK(copy.fields().empty());
  }
}

}  // namespace
}  // namespace dynmsg::test
