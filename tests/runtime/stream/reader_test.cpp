#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <random>
#include <sstream>
#include <unordered_set>

#include <dynmsg/record_reader.hpp>
#include <dynmsg/record_writer.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace dynmsg::test {
namespace {

using Records = std::vector<std::string>;

constexpr std::array stream_framings{Framing::delimited, Framing::tfrecord, Framing::grpc,
                                     Framing::lines,     Framing::be32,     Framing::base64,
                                     Framing::hex};
constexpr std::array compressions{Compression::none, Compression::gzip, Compression::zstd};

std::string stream_of(const Records& records, Framing framing,
                      Compression compression = Compression::none) {
  std::string bytes;
  auto writer = RecordWriter::to_bytes(bytes, {.framing = framing, .compression = compression});
  for (const std::string& record : records) writer.write(record).value();
  writer.finish().value();
  return bytes;
}

Records random_records(std::mt19937& random, std::size_t count, std::size_t largest,
                       Framing framing) {
  const bool text = framing == Framing::lines || framing == Framing::array;
  Records records(count);
  for (std::string& record : records) {
    record.resize((text ? 1 : 0) + random() % (random() % 8 == 0 ? largest : 20));
    for (char& byte : record) byte = static_cast<char>(text ? 'a' + random() % 26 : random());
  }
  return records;
}

struct Reading {
  Records records;
  Records tokens;
  std::optional<Error> error;
};

Reading read_all(RecordReader& reader) {
  Reading reading;
  while (true) {
    const auto result = reader.next();
    if (!result) reading.error = result.error();
    if (!result || !result->has_value()) return reading;
    reading.records.emplace_back(result->value_or(Record{}).bytes);
    reading.tokens.push_back(reader.token());
  }
}

Reading read_all(Result<RecordReader> reader) {
  return reader ? read_all(*reader) : Reading{{}, {}, reader.error()};
}

Reading read_all(std::string_view bytes, const RecordReaderOptions& options) {
  return read_all(RecordReader::from_bytes(bytes, options));
}

Error error_of(const Reading& reading) {
  if (!reading.error) throw std::logic_error("the stream was read without an error");
  return *reading.error;
}

Record next_record(RecordReader& reader) { return reader.next().value().value_or(Record{}); }

Records slice(const Records& all, std::size_t from, std::size_t to) {
  return {all.begin() + static_cast<std::ptrdiff_t>(from),
          all.begin() + static_cast<std::ptrdiff_t>(to)};
}

/// Cannot seek, and gives a few bytes at a time.
class Trickle : public std::streambuf {
 public:
  Trickle(std::string bytes, std::size_t step) : bytes_(std::move(bytes)), step_(step) {}

 private:
  int_type underflow() override {
    if (at_ == bytes_.size()) return traits_type::eof();
    char* start = bytes_.data() + at_;
    at_ = std::min(at_ + step_, bytes_.size());
    setg(start, start, bytes_.data() + at_);
    return traits_type::to_int_type(*start);
  }

  std::string bytes_;
  std::size_t step_;
  std::size_t at_ = 0;
};

TEST_CASE("a new reader goes on after every record, for every framing, compression and source") {
  std::mt19937 random(1);
  const TempFolder folder;
  for (const Framing framing :
       {Framing::single, Framing::delimited, Framing::tfrecord, Framing::grpc, Framing::lines,
        Framing::array, Framing::be32, Framing::base64, Framing::hex}) {
    const std::size_t count = framing == Framing::single ? 1 : 24;
    const Records records = random_records(random, count, 100'000, framing);
    const Records tokens = read_all(stream_of(records, framing), {.framing = framing}).tokens;
    REQUIRE(tokens.size() == count);
    for (const Compression compression : compressions) {
      const std::string bytes = stream_of(records, framing, compression);
      write_file(folder / "stream", bytes);
      for (std::size_t done = 0; done <= count; ++done) {
        CAPTURE(to_string(framing), to_string(compression), done);
        const RecordReaderOptions options{.framing = framing,
                                          .resume_token = done > 0 ? tokens[done - 1] : ""};
        std::ifstream file(folder / "stream", std::ios::binary);
        Trickle trickle(bytes, 1 + random() % 3000);
        std::istream unseekable(&trickle);
        for (const Reading& rest :
             {read_all(bytes, options), read_all(RecordReader::open(folder / "stream", options)),
              read_all(RecordReader::from_stream(file, options)),
              read_all(RecordReader::from_stream(unseekable, options))}) {
          REQUIRE_FALSE(rest.error);
          REQUIRE((rest.records == slice(records, done, count)));
          REQUIRE(rest.tokens == slice(tokens, done, count));
        }
      }
    }
  }
}

// Worked out with xxhsum from the description in docs/streams.md. These must never change.
TEST_CASE("tokens of version 1 stay as they are") {
  const std::string long_start = stream_of({std::string(1200, 'x'), "two"}, Framing::tfrecord);
  for (const auto& [framing, bytes, token] :
       std::vector<std::tuple<Framing, std::string, std::string>>{
           {Framing::single, "two", "dm1s-1-0-3-0-e83190801fd13221"},
           {Framing::delimited, "\x03one\x03two", "dm1d-2-4-3-0-b5fd36a44c6f8a44"},
           {Framing::tfrecord, long_start, "dm1t-2-4c0-3-0-aa7483c979f3b89b"},
           {Framing::grpc, from_hex("0000000003 6f6e65 0000000003 74776f"),
            "dm1g-2-8-3-0-ba4b3492177050ef"},
           {Framing::lines, "one\r\n\ntwo", "dm1l-2-6-3-3-731a734126455b5a"}}) {
    CHECK(read_all(bytes, {.framing = framing}).tokens.back() == token);
    CHECK(RecordReader::from_bytes(bytes, {.framing = framing, .resume_token = token})->token() ==
          token);
  }
}

TEST_CASE("a token stays valid when the stream is appended to") {
  for (const Framing framing : stream_framings) {
    for (const Compression compression : compressions) {
      const std::string start = stream_of({"a", "b"}, framing, compression);
      const std::string grown = start + stream_of({"c"}, framing, compression);
      const std::string token = read_all(start, {.framing = framing}).tokens.back();
      auto reader =
          RecordReader::from_bytes(grown, {.framing = framing, .resume_token = token}).value();
      const Record record = next_record(reader);
      CHECK(record.bytes == "c");
      CHECK(record.number == 3);
    }
  }
  const std::string token = read_all("a", {.framing = Framing::lines}).tokens.back();
  CHECK(read_all("a\r\nb", {.framing = Framing::lines, .resume_token = token}).records ==
        Records{"b"});
}

TEST_CASE("resuming seeks past what it need not read") {
  const TempFolder folder;
  const std::string bytes = stream_of(Records(1000, std::string(1000, 'x')), Framing::tfrecord);
  write_file(folder / "a.tfrecord", bytes);
  int reads = 0;
  const auto rest = read_all(RecordReader::open(
      folder / "a.tfrecord",
      {.resume_token = read_all(bytes, {.framing = Framing::tfrecord}).tokens[997],
       .before_read = [&] { ++reads; }}));
  CHECK(rest.records.size() == 2);
  CHECK(reads == 3);  // The start, the rest, and the end.
}

TEST_CASE("a token that does not fit is refused") {
  const auto refusal = [](const Records& records, const std::string& token,
                          Framing framing = Framing::delimited) {
    const Reading reading =
        read_all(stream_of(records, framing), {.framing = framing, .resume_token = token});
    CHECK(reading.records.empty());
    return error_of(reading).message();
  };
  const Records records{"one", "two", "three"};
  const std::string token =
      read_all(stream_of(records, Framing::delimited), {.framing = Framing::delimited}).tokens[1];
  CHECK(contains(refusal({"one", "twO", "three"}, token), "differs at or before record 2"));
  CHECK(contains(refusal({"onE", "two", "three"}, token), "differs"));
  CHECK(contains(refusal({"on", "two", "three"}, token), "differs"));
  CHECK(contains(refusal({"one"}, token), "ends before record 2"));
  CHECK(contains(refusal({}, token), "ends before record 2"));
  CHECK(contains(refusal(records, token, Framing::grpc), "for delimited framing, not grpc"));
  CHECK(contains(refusal(records, "dm2" + token.substr(3)), "version 2"));
  for (std::size_t at = 0; at < token.size(); ++at) {
    std::string mistyped = token;
    mistyped[at] = token[at] == '7' ? '8' : '7';
    CHECK(contains(refusal(records, mistyped), "resumption token"));
    CHECK(contains(refusal(records, token.substr(0, std::max<std::size_t>(at, 1))),
                   "resumption token"));
  }
}

TEST_CASE("a cut stream gives every whole record, and then an error with the place") {
  std::mt19937 random(2);
  for (const Framing framing :
       {Framing::delimited, Framing::tfrecord, Framing::grpc, Framing::be32}) {
    const Records records = random_records(random, 20, 300, framing);
    const std::string bytes = stream_of(records, framing);
    std::size_t whole = 0;
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      CAPTURE(to_string(framing), size);
      if (stream_of(slice(records, 0, whole + 1), framing).size() == size) ++whole;
      const std::size_t boundary = stream_of(slice(records, 0, whole), framing).size();
      const Reading reading = read_all(bytes.substr(0, size), {.framing = framing, .name = "cut"});
      REQUIRE(reading.records == slice(records, 0, whole));
      REQUIRE(reading.error.has_value() == (size != boundary));
      if (size == boundary) continue;
      const Error error = error_of(reading);
      REQUIRE(error.code() == ErrorCode::truncated);
      REQUIRE(error.place().file == "cut");
      REQUIRE(error.place().record == whole + 1);
      REQUIRE(error.place().offset == boundary);
    }
  }
}

TEST_CASE("a cut or damaged compressed stream gives all that came before the fault") {
  std::mt19937 random(3);
  for (const Framing framing : stream_framings) {
    for (const Compression compression : {Compression::gzip, Compression::zstd}) {
      const Records records = random_records(random, 12, 100, framing);
      std::string bytes;
      std::vector<std::size_t> ends;
      auto writer = RecordWriter::to_bytes(bytes, {.framing = framing, .compression = compression});
      for (const std::string& record : records) {
        writer.write(record).value();
        writer.flush().value();
        ends.push_back(bytes.size());
      }
      writer.finish().value();
      for (std::size_t at = 0; at < bytes.size(); ++at) {
        CAPTURE(to_string(framing), to_string(compression), at);
        const auto safe =
            static_cast<std::size_t>(std::upper_bound(ends.begin(), ends.end(), at) - ends.begin());
        const RecordReaderOptions options{.framing = framing, .compression = compression};
        const Reading cut = read_all(bytes.substr(0, at), options);
        REQUIRE(error_of(cut).code() == ErrorCode::truncated);
        REQUIRE(cut.records.size() >= safe);
        REQUIRE(cut.records == slice(records, 0, cut.records.size()));

        std::string flipped = bytes;
        flipped[at] = static_cast<char>(flipped[at] ^ (1 << random() % 8));
        const Reading damaged = read_all(flipped, options);
        REQUIRE(damaged.records.size() >= safe);
        REQUIRE(slice(damaged.records, 0, safe) == slice(records, 0, safe));
        if (!damaged.error) REQUIRE(damaged.records == records);
      }
    }
  }
}

TEST_CASE("an array that is cut anywhere gives its whole elements, and then an error") {
  const Records elements{R"({"a": "]},\"\\"})", "[[1], {}]", R"("x")"};
  const std::string text = "[ " + elements[0] + ",\r\n" + elements[1] + " , " + elements[2] + "]";
  CHECK(read_all(text, {.framing = Framing::array}).records == elements);
  for (std::size_t size = 1; size < text.size(); ++size) {
    const std::string start = text.substr(0, size);
    CAPTURE(start);
    const auto whole =
        std::count_if(elements.begin(), elements.end(),
                      [&](const std::string& each) { return contains(start, each); });
    const Reading reading = read_all(start, {.framing = Framing::array});
    REQUIRE(reading.records == slice(elements, 0, static_cast<std::size_t>(whole)));
    REQUIRE(error_of(reading).code() == ErrorCode::truncated);
  }
}

TEST_CASE("every flipped bit of a TFRecord file is found, and skipped if it is in the data") {
  const Records records{"first", "second", "third"};
  const std::string bytes = stream_of(records, Framing::tfrecord);
  constexpr std::size_t start = 21;
  constexpr std::size_t end = 43;
  for (std::size_t bit = 8 * start; bit < 8 * end; ++bit) {
    std::string flipped = bytes;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << bit % 8));
    auto reader = RecordReader::from_bytes(flipped, {.framing = Framing::tfrecord}).value();
    const Reading before = read_all(reader);
    REQUIRE(before.records == Records{"first"});
    REQUIRE(error_of(before).place().record == 2);
    REQUIRE(error_of(before).place().offset == start);
    REQUIRE(reader.next().error().to_string() == error_of(before).to_string());
    REQUIRE(reader.token() == before.tokens.back());
    const bool in_data = bit / 8 >= start + 12;
    REQUIRE(reader.skip_faulty() == in_data);
    if (in_data) REQUIRE(next_record(reader).number == 3);
  }
}

TEST_CASE("a record over the limit is refused by number, and can be skipped") {
  for (const Framing framing : stream_framings) {
    for (const std::size_t size : {11, 300'000}) {
      const std::string bytes =
          stream_of({std::string(10, 'a'), std::string(size, 'b'), "c"}, framing);
      auto reader =
          RecordReader::from_bytes(bytes, {.framing = framing, .max_record_size = 10}).value();
      const Error error = error_of(read_all(reader));
      CHECK(error.code() == ErrorCode::limit_exceeded);
      CHECK(error.place().record == 2);
      CHECK(reader.bytes_read() < 100'000);
      REQUIRE(reader.skip_faulty());
      const Reading rest = read_all(reader);
      CHECK(rest.records == Records{"c"});
      CHECK(rest.tokens.back() == read_all(bytes, {.framing = framing}).tokens.back());
    }
  }
  for (const Compression compression : compressions) {
    const std::string bytes = stream_of({std::string(1000, 'a')}, Framing::single, compression);
    CHECK(read_all(bytes, {.max_record_size = 1000}).records.size() == 1);
    CHECK(error_of(read_all(bytes, {.max_record_size = 999})).code() == ErrorCode::limit_exceeded);
  }
}

TEST_CASE("a length alone allocates nothing and reads nothing") {
  // No machine has the 2^60 bytes that this claims.
  const std::string claim = from_hex("8080808080808080 10") + std::string(300'000, 'x');
  const RecordReaderOptions options{.framing = Framing::delimited, .max_record_size = SIZE_MAX};
  Trickle trickle(claim, 1000);
  std::istream stream(&trickle);
  CHECK(error_of(read_all(RecordReader::from_stream(stream, options))).code() ==
        ErrorCode::truncated);
  auto reader = RecordReader::from_bytes(claim, options).value();
  CHECK(contains(reader.next().error().message(), "only 300000 remain"));
  CHECK(reader.bytes_read() < 100'000);
  CHECK(error_of(read_all(std::string(10, '\xff'), options)).code() == ErrorCode::malformed);
}

TEST_CASE("a record on a pipe is delivered as soon as it is complete") {
  for (const Framing framing : stream_framings) {
    for (const Compression compression : compressions) {
      std::array<int, 2> ends{};
      REQUIRE(::pipe(ends.data()) == 0);
      auto writer =
          RecordWriter::to_descriptor(ends[1], {.framing = framing, .compression = compression});
      int reads = 0;
      const auto refuse_to_wait = [&] { REQUIRE(++reads == 1); };
      auto reader = RecordReader::from_descriptor(
                        ends[0], {.framing = framing, .before_read = refuse_to_wait})
                        .value();
      for (const std::string record : {"a", "bc", "def"}) {
        writer.write(record).value();
        writer.flush().value();
        reads = 0;
        CHECK(next_record(reader).bytes == record);
      }
      for (const int end : ends) ::close(end);
    }
  }
}

TEST_CASE("members that gzip and zstd wrote are read as one stream") {
  for (const char* hex :
       {"1f8b080000000000020363cecf4b652e01008c5c94c506000000 "
        "1f8b08000000000002032bcf07000781aafc02000000",
        "28b52ffd0458310000036f6e65037488d284b6 28b52ffd0458110000776f8f0114d1"}) {
    const Reading reading = read_all(from_hex(hex), {.framing = Framing::delimited});
    CHECK(reading.records == Records{"one", "two"});
    CHECK_FALSE(reading.error);
    const Reading longer = read_all(from_hex(hex) + "garbage", {.framing = Framing::delimited});
    CHECK(longer.records == reading.records);
    CHECK(error_of(longer).code() == ErrorCode::malformed);
  }
}

TEST_CASE("a TFRecord length that looks like the gzip magic number is read as a length") {
  const Records records{std::string(0x08'8b'1f, 'x')};
  CHECK((read_all(stream_of(records, Framing::tfrecord), {.framing = Framing::tfrecord}).records ==
         records));
}

TEST_CASE("compressed gRPC frames are inflated, within the limit") {
  const std::string bytes = from_hex(
      "0100000018 1f8b08000000000002034b4ca43d0000647a70af64000000 010000000c "
      "789c4b4ca43d00007a4725e5 02");
  const Reading reading = read_all(bytes, {.framing = Framing::grpc});
  CHECK(reading.records == Records(2, std::string(100, 'a')));
  CHECK(contains(error_of(reading).message(), "0 or 1"));
  CHECK(read_all(bytes, {.framing = Framing::grpc, .resume_token = reading.tokens[0]})
            .records.size() == 1);
  CHECK(error_of(read_all(bytes, {.framing = Framing::grpc, .max_record_size = 99})).code() ==
        ErrorCode::limit_exceeded);
}

TEST_CASE("lines are read as people save them") {
  CHECK(contains(error_of(read_all("a\rb\r", {.framing = Framing::lines})).message(),
                 "carriage return"));
  CHECK(read_all("\xef\xbb\xbf"
                 "a\r\n \t\r\n\nb\r\n\r\n",
                 {.framing = Framing::lines})
            .records == Records{"a", "b"});
  CHECK(contains(
      error_of(read_all(from_hex("fffe 7b00 7d00 0a00"), {.framing = Framing::lines})).to_string(),
      "UTF-16"));
}

TEST_CASE("batches hold a token for each record, and a fault waits for the next batch") {
  const std::string bytes = stream_of({"a", "b", "c"}, Framing::delimited) + "\x05";
  const Reading all = read_all(bytes, {.framing = Framing::delimited});
  auto reader = RecordReader::from_bytes(bytes, {.framing = Framing::delimited}).value();
  const RecordBatch first = reader.next_batch(2).value();
  const RecordBatch same(slice(all.records, 0, 2), slice(all.tokens, 0, 2));
  const RecordBatch second = reader.next_batch(2).value();
  CHECK(first == same);
  CHECK(second == RecordBatch({"c"}, {all.tokens[2]}));
  CHECK(second != RecordBatch({"c"}, {all.tokens[1]}));
  CHECK(std::unordered_set<RecordBatch>{first, same, second}.size() == 2);
  CHECK(RecordBatch({"a"}, {"b"}).hash() != RecordBatch({"b"}, {"a"}).hash());
  CHECK(reader.next_batch(2).error().place().record == 4);
  CHECK(RecordReader::from_bytes("", {.framing = Framing::grpc})->next_batch(2)->empty());
  CHECK_THROWS_AS(reader.next_batch(0), Exception);
  CHECK_THROWS_AS(RecordBatch({"a"}, {}), Exception);
}

TEST_CASE("a record that does not decode is placed in the stream, and reading goes on") {
  DynamicMessage message(
      schema_of("syntax = 'proto3'; message M { int32 n = 1; }").message("M").value());
  const std::string bad = from_hex("0801 0f");
  const std::uint64_t inner = message.parse(bad).error().place().offset.value_or(0);
  const std::string bytes = stream_of({"\x08\x01", bad, "\x08\x03"}, Framing::grpc);
  auto reader = RecordReader::from_bytes(bytes, {.framing = Framing::grpc}).value();
  CHECK(reader.read(message).value());
  const Error error = reader.read(message).error();
  CHECK(error.place().record == 2);
  CHECK(error.place().offset == 7 + 5 + inner);
  CHECK(reader.read(message).value());
  CHECK(message.get<int>("n") == 3);
  CHECK_FALSE(reader.read(message).value());

  const std::string_view lines = "\n{}\n\n{\"x\": 1}\n";
  const std::string token = read_all(lines, {.framing = Framing::lines}).tokens[0];
  reader =
      RecordReader::from_bytes(lines, {.framing = Framing::lines, .resume_token = token}).value();
  CHECK(reader.read(message).error().place().line == 4);
}

TEST_CASE("parse_delimited takes one record and no byte more") {
  const MessageType type =
      schema_of("syntax = 'proto3'; message M { string s = 1; }").message("M").value();
  const std::string large = from_hex("0a a09c01") + std::string(20'000, 'x');
  const std::string bytes = stream_of({large, ""}, Framing::delimited);
  std::istringstream stream(bytes + "rest");
  CHECK(parse_delimited(type, stream).value() == type.parse(large).value());
  CHECK(parse_delimited(type, stream).value() == DynamicMessage(type));
  CHECK(static_cast<std::size_t>(stream.tellg()) == bytes.size());
  CHECK(parse_delimited(type, stream).error().code() == ErrorCode::truncated);
  CHECK_FALSE(parse_delimited(type, stream).value());

  std::string_view view = bytes;
  CHECK(parse_delimited(type, view, {.limits = {.max_size = 100}}).error().code() ==
        ErrorCode::limit_exceeded);
  CHECK(view.size() == bytes.size());
  CHECK(parse_delimited(type, view, {.borrow = true}).value() == type.parse(large).value());
  CHECK(view.size() == 1);
  view = "\x01\x0f";
  CHECK(parse_delimited(type, view).error().place().offset == 1);
  view = "\x80";
  CHECK(parse_delimited(type, view).error().code() == ErrorCode::truncated);
}

TEST_CASE("an input that cannot be read is an error, not an empty stream") {
  const TempFolder folder;
  std::ifstream unopened(folder / "absent");
  for (const Reading& reading :
       {read_all(RecordReader::open(folder / "absent")),
        read_all(RecordReader::open(folder.path())), read_all(RecordReader::from_stream(unopened)),
        read_all(RecordReader::from_descriptor(-1))}) {
    CHECK(error_of(reading).code() == ErrorCode::io);
  }
}

}  // namespace
}  // namespace dynmsg::test
