// The targets for records that bring their own type: MCAP logs, and Confluent's envelope.

#include <memory>

#include "tests/fuzz/target.hpp"
#include "tests/support/mcap_bytes.hpp"

namespace dynmsg::fuzz {
namespace {

constexpr std::string_view nested_source = R"(
    syntax = "proto3"; import "google/type/date.proto";
    message A { int32 n = 1; map<int32, A> m = 2; message B { message C {} } }
    message D { google.type.Date date = 1; })";

/// A line for each record and fault.
using Transcript = std::vector<std::string>;

std::string line_of(const Record& record) {
  return fmt::format("{} {} {} {} {} {}", record.number, record.offset,
                     record.content_offset.value_or(0), record.topic, record.log_time.value_or(0),
                     record.bytes);
}

class Transcriber final : public ScanJob {
 public:
  explicit Transcriber(Transcript& lines) : lines_(lines) {}
  Result<void> process(const ScanRecord& record) override {
    DynamicMessage message(*record.type);
    if (const Result<void> decoded = record.decode(message); !decoded) check_error(decoded.error());
    lines_.push_back(line_of(record));
    return {};
  }
  Result<void> commit() override { return {}; }

 private:
  Transcript& lines_;
};

Transcript scanned(std::string_view bytes, const RecordReaderOptions& reader, ScanOptions options,
                   bool in_batches) {
  Transcript lines;
  options.on_fault = [&](const Error& fault, std::size_t) {
    check_error(fault);
    lines.push_back(fault.to_string());
  };
  const auto open = [&](const RecordReaderOptions& it) {
    return RecordReader::from_bytes(bytes, it);
  };
  Scan scan = Scan::open({{.options = reader, .open = open}}, options).value();
  const auto one_by_one = [&]() -> Result<void> {
    for (Transcriber job(lines);;) {
      const Result<const ScanRecord*> record = scan.next();
      if (!record) return record.error();
      if (*record == nullptr) return {};
      job.process(**record).value();
    }
  };
  const auto make_job = [&] { return std::make_unique<Transcriber>(lines); };
  const Result<void> done = in_batches
                                ? scan.run({.make_job = make_job, .threads = 1, .batch_bytes = 500})
                                : one_by_one();
  if (!done) options.on_fault(done.error(), 0);
  return lines;
}

void run_mcap(std::string_view input) {
  const std::size_t choice = take_choice(input);
  RecordReaderOptions options{
      .framing = Framing::mcap, .max_record_size = choice < 128 ? 100'000U : 3U, .name = "input"};
  if (choice % 2 == 1) options.topics = {"/b"};
  expect(scanned(input, options, {}, true) == scanned(input, options, {}, false),
         "batches hold what single records do");

  RecordReader reader = RecordReader::from_bytes(input, options).value();
  const auto first = reader.next();
  if (!first || !*first) return;
  expect((*first)->bytes.size() <= options.max_record_size, "no record is over the limit");
  options.resume_token = reader.token();
  // A summary that contradicts the data may keep a token from fitting, but not make it misleading.
  const Result<RecordReader> resumed = RecordReader::from_bytes(input, options);
  if (!resumed) return check_error(resumed.error());
  expect(resumed->token() == options.resume_token, "a reader stands where its token says");
}

std::vector<std::string> mcap_seeds() {
  using namespace test::mcap_bytes;
  const std::string set =
      SchemaBuilder()
          .add_source("a.proto", "syntax = 'proto3'; message A { int32 n = 1; }")
          .build()
          ->to_bytes(SourceInfo::drop);
  const std::string channels = channel(1, "/a", "A", set) + channel(2, "/b", "A", set);
  const std::string on_a = message(1, 1, "\x08\x01") + message(1, 2, "\x08\x96\x01\x08\x02");
  const std::string on_b = message(2, 3, "") + message(2, 4, "\x08\x03");
  std::string zstd;
  RecordWriter writer = RecordWriter::to_bytes(zstd, {.compression = Compression::zstd});
  writer.write(on_b).value();
  writer.finish().value();
  // A frame of LZ4 with one block, which is stored as it is.
  const std::string lz4 =
      "\x04\x22\x4d\x18\x60\x40\x82" + number(on_b.size() | 1U << 31, 4) + on_b + number(0, 4);
  const std::string first = chunk(channels.size() + on_a.size(), "", channels + on_a);
  const std::string index =
      chunk_index(magic.size(), 1) + chunk_index(magic.size() + first.size(), 2);
  const std::string loose = channels + on_a + on_b;
  std::vector<std::string> seeds;
  for (const std::string& bytes :
       {test::mcap_bytes::log(loose),
        test::mcap_bytes::log(first + chunk(on_b.size(), "zstd", zstd), channels + index),
        test::mcap_bytes::log(first + chunk(on_b.size(), "lz4", lz4))}) {
    for (const char choice : {'\0', '\1', '\x80'}) seeds.push_back(choice + bytes);
  }
  return seeds;
}

/// Schema 1 is fixed. Every other is the fuzzer's, and imports itself by a reference.
class FuzzedStore final : public SchemaStore {
 public:
  explicit FuzzedStore(std::string_view content) : content_(content) {}
  Result<StoredSchema> by_id(std::uint32_t id) override {
    return StoredSchema{std::string(id == 1 ? nested_source : content_)};
  }
  Result<StoredSchema> by_guid(std::string_view guid) override {
    expect(guid.size() == 36 && guid.find_first_not_of("0123456789abcdef-") == guid.npos,
           "a GUID is safe to put into a URL");
    return by_version("", 1);
  }
  Result<StoredSchema> by_version(std::string_view /*subject*/, std::int32_t /*version*/) override {
    return StoredSchema{std::string(content_), {{"a.proto", "a", 1}}};
  }

 private:
  std::string_view content_;
};

void run_envelope(std::string_view input) {
  const std::size_t size = take_choice(input);
  const std::string_view records = input.substr(0, size);
  const auto store = std::make_shared<FuzzedStore>(input.substr(records.size()));
  const RecordReaderOptions options{
      .framing = Framing::be32, .max_record_size = 1000, .name = "input"};
  expect(scanned(records, options, {.read_envelope = confluent_envelopes(store)}, true) ==
             scanned(records, options, {.read_envelope = confluent_envelopes(store)}, false),
         "batches hold what single records do");

  const Result<Schema> schema = load_stored_schema(*store, store->by_id(2).value());
  if (!schema) return;
  for (const MessageType& type : schema->messages()) {
    const std::string header = make_confluent_header(9, type);
    ScanRecord record;
    record.bytes = header;
    const EnvelopeReader read = confluent_envelopes(type);
    const Envelope envelope = read(record).value();
    expect(envelope.type->full_name() == type.full_name() && envelope.header_size == header.size(),
           "a header names the type that it was made for");
  }
}

std::vector<std::string> envelope_seeds() {
  using namespace std::string_literals;
  const std::string records = "\0\0\0\x08\0\0\0\0\1\0\x08\1"s + "\xff\xff\xff\xff" +
                              "\0\0\0\x09\0\0\0\0\2\6\0\2\0"s +
                              "\0\0\0\x12\1"
                              "0123456789abcdef\0"s;
  const std::string start = static_cast<char>(records.size()) + records;
  return {start + std::string(nested_source),
          start + "CgdkZWZhdWx0Ig4KAUISCQoBbhgBIAEoBWIGcHJvdG8z"};
}

}  // namespace

const Target mcap{run_mcap, mcap_seeds};
const Target envelope{run_envelope, envelope_seeds};

}  // namespace dynmsg::fuzz
