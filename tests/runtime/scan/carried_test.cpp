#include <dynmsg/confluent.hpp>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/kitchen.hpp"
#include "tests/support/mcap_bytes.hpp"

namespace dynmsg::test {
namespace {

using Lines = std::vector<std::string>;

class MemoryStore final : public SchemaStore {
 public:
  Result<StoredSchema> by_id(std::uint32_t id) override { return find(std::to_string(id)); }
  Result<StoredSchema> by_guid(std::string_view guid) override { return find(std::string(guid)); }
  Result<StoredSchema> by_version(std::string_view subject, std::int32_t version) override {
    return find(fmt::format("{}/{}", subject, version));
  }

  std::map<std::string, StoredSchema> files;
  Lines requests;

 private:
  Result<StoredSchema> find(const std::string& key) {
    requests.push_back(key);
    if (!files.contains(key)) return Error(ErrorCode::not_found, "no such schema");
    return files.at(key);
  }
};

std::string proto3(std::string_view body) { return fmt::format("syntax = 'proto3'; {}", body); }

/// Keeps a reference to the bytes.
ScanInput input_of(const std::string& bytes, Framing framing) {
  return {.options = {.framing = framing}, .open = [&](const RecordReaderOptions& options) {
            return RecordReader::from_bytes(bytes, options);
          }};
}

/// Each record's number, type and text, and then any error.
Lines lines_of(const ScanInput& input, const ScanOptions& options, std::size_t threads = 3) {
  struct Job final : ScanJob {
    explicit Job(Lines& lines) : all(lines) {}
    Result<void> process(const ScanRecord& record) override {
      DynamicMessage message(*record.type);
      if (Result<void> decoded = record.decode(message); !decoded) return decoded;
      own.push_back(fmt::format("{}{} {} {}", record.number, record.topic, record.type->full_name(),
                                to_text(message, {.single_line = true}).value()));
      return {};
    }
    Result<void> commit() override {
      all.insert(all.end(), own.begin(), own.end());
      own.clear();
      return {};
    }
    Lines& all;
    Lines own;
  };
  Lines lines;
  const auto make_job = [&] { return std::make_unique<Job>(lines); };
  const Result<void> done =
      Scan::open({input}, options)
          ->run({.make_job = make_job, .threads = threads, .batch_records = 7});
  if (!done) lines.push_back(done.error().message());
  return lines;
}

Lines lines_from(const std::shared_ptr<MemoryStore>& store, const std::string& hex_lines) {
  return lines_of(input_of(hex_lines, Framing::hex), {.read_envelope = confluent_envelopes(store)});
}

TEST_CASE("the types that records bring get machine code only on request, and once each") {
  const auto store = std::make_shared<MemoryStore>();
  store->files["1"].content = proto3("message A { int32 a = 1; }");
  store->files["2"].content = proto3("message B { int32 b = 1; }");
  const std::string lines = "0000000001000801\n0000000002000802\n0000000001000803\n";
  const MessageType plain = schema_of(proto3("message A {}")).message("A").value();
  for (const std::uint64_t bytes : {0U, 12'000'000U}) {
    Scan scan =
        Scan::open({input_of(lines, Framing::hex)},
                   {.read_envelope = confluent_envelopes(store), .specialize_for_bytes = bytes})
            .value();
    // Half as many bytes do not repay the second type's code.
    for (const MessageType& like : {plain.specialized(bytes), plain, plain.specialized(bytes)}) {
      CHECK(scan.next().value()->type->has_machine_code() == like.has_machine_code());
    }
  }
}

TEST_CASE("a stored schema is fetched once, with its references and built-in imports") {
  const auto store = std::make_shared<MemoryStore>();
  const std::string guid = "00010203-0405-0607-0809-0a0b0c0d0eff";
  store->files["7"] = {proto3(R"(
      import "a.proto"; import "confluent/meta.proto"; import "confluent/type/decimal.proto";
      message Z { A a = 1 [(confluent.field_meta) = {doc: "x"}]; confluent.type.Decimal d = 2; }
      message Y {
        repeated TagsEntry tags = 1;
        message TagsEntry { option map_entry = true; string key = 1; int32 value = 2; }
        message X { bool on = 1; }
      })"),
                       {{"a.proto", "sub/a", 2}, {"b.proto", "b", 1}}};
  store->files["sub/a/2"] = {proto3("import 'b.proto'; message A { B b = 1; }"),
                             {{"b.proto", "b", 1}}};
  // The descriptor of a file "default" with `message B { int32 n = 1; }`.
  store->files["b/1"] = {"CgdkZWZhdWx0Ig4KAUISCQoBbhgBIAEoBWIGcHJvdG8z"};
  store->files[guid] = store->files["b/1"];
  CHECK(
      lines_from(store,
                 "0000000007 00 0a040a020805 12021802\n0000000007 040202 0801\n"
                 "01000102030405060708090a0b0c0d0eff 00 0809\n0000000007 0202 0a050a016b1001\n") ==
      Lines{"1 Z a { b { n: 5 } } d { scale: 2 }", "2 Y.X on: true", "3 B n: 9",
            "4 Y tags { key: \"k\" value: 1 }"});
  CHECK(store->requests == Lines{"7", "sub/a/2", "b/1", guid});
}

TEST_CASE("a stored schema that cannot be used ends the scan, and is named") {
  const auto store = std::make_shared<MemoryStore>();
  store->files["1"] = {.content = "{}", .schema_type = "AVRO"};
  store->files["2"] = {proto3("message {")};
  store->files["3"] = {proto3("import 'a.proto';"), {{"a.proto", "gone", 1}}};
  store->files["4"] = store->files["a/1"] = {proto3("import 'a.proto';"), {{"a.proto", "a", 1}}};
  for (int index = 0; index <= 1000; ++index) {
    store->files["5"].references.push_back({std::to_string(index), "a", 1});
  }
  for (const auto& [id, part] : std::map<int, std::string>{{1, "AVRO"},
                                                           {2, "registered-schema.proto"},
                                                           {3, "version 1 of \"gone\""},
                                                           {4, "a.proto"},
                                                           {5, "more than 1000 files"},
                                                           {6, "no such schema"}}) {
    const std::string input = fmt::format("00{:08x}00\n00{:08x}00\n", id, id);
    const Lines lines =
        lines_of(input_of(input, Framing::hex),
                 {.read_envelope = confluent_envelopes(store), .on_fault = [](auto&, auto) {}});
    REQUIRE(lines.size() == 1);
    CHECK(lines[0].starts_with(fmt::format("schema {}: ", id)));
    CHECK(contains(lines[0], part));
  }
}

TEST_CASE("a scan meets more schemas than it keeps") {
  const auto store = std::make_shared<MemoryStore>();
  std::string records;
  std::string data;
  Lines expected;
  Lines expected_in_log;
  for (int number = 1; number <= 602; ++number) {
    const int id = number <= 600 ? number : number == 601 ? 400 : 1;
    const std::string source = proto3(fmt::format("message M{0} {{ int32 f{0} = 1; }}", id));
    store->files[std::to_string(id)] = {source};
    records += fmt::format("00{:08x}000801\n", id);
    const Schema schema = SchemaBuilder().add_source("m.proto", source).build().value();
    data += mcap_bytes::channel(id, "/t", fmt::format("M{}", id), schema.to_bytes()) +
            mcap_bytes::message(id, 0, "\x08\x01");
    expected.push_back(fmt::format("{0} M{1} f{1}: 1", number, id));
    expected_in_log.push_back(fmt::format("{0}/t M{1} f{1}: 1", number, id));
  }
  CHECK(lines_from(store, records) == expected);
  // Schema 400 was still there, and schema 1 was not.
  CHECK(store->requests.size() == 601);
  CHECK(store->requests.back() == "1");
  const std::string log = mcap_bytes::log(mcap_bytes::chunk(data.size(), "", data));
  CHECK(lines_of(input_of(log, Framing::mcap), {}) == expected_in_log);
}

TEST_CASE("a suffix keeps one type of a log, and must not fit two") {
  const std::string set =
      schema_of(proto3("message A { message T {} } message B { message T {} }")).to_bytes();
  std::string data =
      mcap_bytes::channel(1, "/a", "A.T", set) + mcap_bytes::channel(2, "/b", "B.T", set);
  for (const int id : {1, 2, 2, 1, 1}) data += mcap_bytes::message(id, 5, "");
  const std::string log = mcap_bytes::log(data);
  const auto tally = std::make_shared<ScanTally>();
  CHECK(lines_of(input_of(log, Framing::mcap), {.type_name = "A.T", .tally = tally}) ==
        Lines{"1/a A.T ", "4/a A.T ", "5/a A.T "});
  CHECK(tally->other_types == 2);
  CHECK(lines_of(input_of(log, Framing::mcap), {.type_name = "T"}) ==
        Lines{"1/a A.T ", "\"T\" may mean A.T or B.T"});

  auto reader = RecordReader::from_bytes(log, {.framing = Framing::mcap}).value();
  const Record first = reader.next().value().value();
  CHECK((first.topic == "/a" && first.log_time == 5U && first.bytes.empty()));
  DynamicMessage message(Schema::from_bytes(set)->message("A.T").value());
  CHECK(reader.read(message).error().code() == ErrorCode::type_mismatch);
  CHECK(RecordWriter::create("unwritten.mcap", {.format = Format::binpb}).error().code() ==
        ErrorCode::unsupported);
}

}  // namespace
}  // namespace dynmsg::test
