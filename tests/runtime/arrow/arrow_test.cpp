// The contract of the C stream. tests/tools/python holds the values to Python protobuf.

#include <dynmsg/arrow.hpp>

#include <cerrno>
#include <stdexcept>
#include <utility>

#include "tests/support/kitchen.hpp"

namespace dynmsg::test {
namespace {

/// Releases one of Arrow's structs.
template <class Struct>
struct Held : Struct {
  explicit Held(const Struct& given = {}) : Struct(given) {}
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    if (this->release != nullptr) this->release(this);
  }
};

Result<ArrowArrayStream> stream_of(const MessageType& type, std::vector<std::string> texts,
                                   const ArrowOptions& options = {}) {
  auto source = [texts = std::move(texts), next = 0U](DynamicMessage& message) mutable {
    if (next == texts.size()) return false;
    message = from_text(message.type(), texts[next++]).value();
    return true;
  };
  return to_arrow(source, type, options);
}

/// `name:format`, with `!` unless it is nullable, and the children in brackets.
std::string spelled(const ArrowSchema& schema) {
  std::string text = std::string(schema.name) + ":" + schema.format;
  if ((schema.flags & ARROW_FLAG_NULLABLE) == 0) text += "!";
  for (std::int64_t i = 0; i < schema.n_children; ++i) {
    text += (i == 0 ? "(" : " ") + spelled(*schema.children[i]);
  }
  return schema.n_children == 0 ? text : text + ")";
}

std::string schema_text(const MessageType& type, const ArrowOptions& options) {
  Held stream(stream_of(type, {}, options).value());
  Held<ArrowSchema> schema;
  REQUIRE(stream.get_schema(&stream, &schema) == 0);
  return spelled(schema);
}

template <class T>
std::vector<T> buffer(const ArrowArray& array, int index, std::size_t count) {
  const auto* items = static_cast<const T*>(array.buffers[index]);
  return {items, items + count};
}

using Numbers = std::vector<std::int32_t>;

TEST_CASE("fields get the formats of the C data interface") {
  ArrowOptions options{.columns = {{"big"}, {"totals"}, {"samples"}, {"tone", "t"}, {"extra"}}};
  CHECK(schema_text(kitchen("Open"), options) ==
        ":+s!(big:L totals:+m(entries:+s!(key:u! value:i)) samples:+l(item:f) t:u "
        "extra:+s(type_url:u value:z))");
  options = {.columns = {{"big"}}, .record_column = "n", .widen_unsigned = true};
  CHECK(schema_text(kitchen("Open"), options) == ":+s!(big:d:20,0 n:l)");
}

TEST_CASE("a recursive type becomes bytes at the stated depth") {
  const Schema schema = schema_of("syntax = 'proto3'; message A { A a = 1; }");
  CHECK(schema_text(schema.message("A").value(), {}) == ":+s!(a:z)");
  CHECK(schema_text(schema.message("A").value(), {.max_recursion = 2}) == ":+s!(a:+s(a:+s(a:z)))");
}

TEST_CASE("a type that unfolds too far is refused") {
  for (const std::size_t recursion : {12, 1'000'000}) {
    const auto stream = stream_of(kitchen("Open"), {}, {.max_recursion = recursion});
    CHECK(stream.error().code() == ErrorCode::limit_exceeded);
  }
}

TEST_CASE("faulty options are refused before any record is read") {
  const auto refusal = [](const ArrowOptions& options) {
    return stream_of(kitchen("Open"), {}, options).error().to_string();
  };
  CHECK(contains(refusal({.columns = {{"lable"}}}), "did you mean label?"));
  CHECK(contains(refusal({.columns = {{"numbers[+]"}}}), "nothing to read"));
  CHECK(contains(refusal({.fingerprint_column = "label"}), "two columns are named \"label\""));
  CHECK(contains(refusal({.file_column = "file"}), "only read_arrow"));
  CHECK(contains(refusal({.batch_rows = 0}), "at least one row"));
}

TEST_CASE("rows that set nothing are null, zero or empty, and a child outlives all else") {
  Held<ArrowArray> level;
  Held<ArrowArray> numbers;
  Held<ArrowArray> count;
  {
    Held stream(stream_of(kitchen("Open"), {"", "count: 7 level: 0 numbers: [4, 5]", ""}).value());
    Held<ArrowArray> batch;
    REQUIRE(stream.get_next(&stream, &batch) == 0);
    CHECK(batch.length == 3);
    static_cast<ArrowArray&>(count) = std::exchange(*batch.children[0], {});
    static_cast<ArrowArray&>(numbers) = std::exchange(*batch.children[4], {});
    static_cast<ArrowArray&>(level) = std::exchange(*batch.children[12], {});
  }
  CHECK(count.null_count == 0);
  CHECK(buffer<std::int32_t>(count, 1, 3) == Numbers{0, 7, 0});
  CHECK(level.null_count == 2);
  CHECK(buffer<std::uint8_t>(level, 0, 1)[0] == 0b010);
  CHECK(buffer<std::int32_t>(numbers, 1, 4) == Numbers{0, 0, 2, 2});
  CHECK(buffer<std::int32_t>(*numbers.children[0], 1, 2) == Numbers{4, 5});
}

TEST_CASE("a batch ends at its limit of rows or bytes, and the stream with a released array") {
  const auto lengths = [](const ArrowOptions& options) {
    const std::string record = "label: '" + std::string(10'000, 'x') + "'";
    Held stream(stream_of(kitchen("Open"), std::vector(5, record), options).value());
    Numbers found;
    for (;;) {
      Held<ArrowArray> batch;
      REQUIRE(stream.get_next(&stream, &batch) == 0);
      if (batch.release == nullptr) return found;
      found.push_back(static_cast<std::int32_t>(batch.length));
    }
  };
  CHECK(lengths({.batch_rows = 2}) == Numbers{2, 2, 1});
  CHECK(lengths({.batch_bytes = 25'000}) == Numbers{3, 2});
}

TEST_CASE("a fault ends the stream for good, with its place") {
  Held stream(stream_of(kitchen("Closed"), {"", R"(name: "\xff")", ""}).value());
  Held<ArrowArray> batch;
  CHECK(stream.get_next(&stream, &batch) == EINVAL);
  CHECK(stream.get_next(&stream, &batch) == EINVAL);
  CHECK(contains(stream.get_last_error(&stream), "record 2, name: the string is not valid UTF-8"));
}

TEST_CASE("what a source does wrong becomes the stream's error") {
  const auto error_of = [](const std::function<Result<bool>(DynamicMessage&)>& source) {
    Held stream(to_arrow(source, kitchen("Open")).value());
    Held<ArrowArray> batch;
    REQUIRE(stream.get_next(&stream, &batch) != 0);
    return std::string(stream.get_last_error(&stream));
  };
  CHECK(error_of([](DynamicMessage&) -> bool { throw std::runtime_error("gone"); }) == "gone");
  const auto other_type = [](DynamicMessage& message) {
    message = DynamicMessage(kitchen("Closed"));
    return true;
  };
  CHECK(contains(error_of(other_type), "expected a Open"));
}

TEST_CASE("a file that is missing is an I/O error of the stream") {
  const TempFolder folder;
  Held stream(read_arrow({folder / "absent.tfrecord"}, kitchen("Open")).value());
  Held<ArrowArray> batch;
  CHECK(stream.get_next(&stream, &batch) == EIO);
  CHECK(contains(stream.get_last_error(&stream), "absent.tfrecord"));
}

TEST_CASE("rows go back to a file, and a failure leaves the old one and releases the stream") {
  const TempFolder folder;
  const auto path = folder / "rows.jsonl";
  Held rows(stream_of(kitchen("Open"), {"count: 7 totals {key: 'a' value: 1}", "big: 0"}).value());
  write_arrow(path, rows, kitchen("Open")).value();
  const std::string expected = "{\"count\":7,\"totals\":{\"a\":1}}\n{\"big\":\"0\"}\n";
  CHECK(read_file(path) == expected);
  CHECK(contains(write_arrow(path, rows, kitchen("Open")).error().message(), "taken before"));

  const ArrowOptions narrowing{.columns = {{"big", "count"}}, .batch_rows = 1};
  Held wide(stream_of(kitchen("Open"), {"big: 1", "big: 2147483648"}, narrowing).value());
  const Error error = write_arrow(path, wide, kitchen("Open")).error();
  CHECK(error.code() == ErrorCode::out_of_range);
  CHECK(error.place().record == 2);
  CHECK(error.place().path == "count");
  CHECK(wide.release == nullptr);
  CHECK(read_file(path) == expected);

  for (const char* name : {"absent/rows.jsonl", "rows.binpb", "rows"}) {
    Held none(stream_of(kitchen("Open"), {}).value());
    CHECK(!write_arrow(folder / name, none, kitchen("Open")));
    CHECK(none.release == nullptr);
    CHECK(!std::filesystem::exists(folder / name));
  }
}

TEST_CASE("rows become a column of bytes, and such a column rows") {
  Held rows(stream_of(kitchen("Open"), {"count: 1", "", "child {count: 2}"}).value());
  const ArrowBytes encoded = encode_arrow(rows, kitchen("Open")).value();
  const Held schema(encoded.schema);
  const Held array(encoded.array);
  CHECK(spelled(schema) == ":z");
  CHECK(buffer<std::int32_t>(array, 1, 4) == Numbers{0, 2, 2, 6});
  CHECK(to_hex({static_cast<const char*>(array.buffers[2]), 6}) == "080122020802");

  const ArrowOptions children{.columns = {{"child"}}};
  const MessageType holder =
      schema_of("syntax = 'proto3'; message H { optional bytes child = 1; }").message("H").value();
  Held bytes(stream_of(holder, {R"(child: "\010\005")", ""}, children).value());
  Held decoded(decode_arrow(bytes, kitchen("Open")).value());
  Held<ArrowArray> batch;
  REQUIRE(decoded.get_next(&decoded, &batch) == 0);
  CHECK(buffer<std::int32_t>(*batch.children[0], 1, 1) == Numbers{5});
  CHECK(batch.children[0]->null_count == 1);
}

TEST_CASE("an array whose parts do not agree is refused") {
  // Spoils each batch on its way.
  static void (*spoil)(ArrowArray&) = nullptr;
  static int (*get_next)(ArrowArrayStream*, ArrowArray*) = nullptr;
  const auto refusal = [](void (*change)(ArrowArray&)) {
    Held rows(stream_of(kitchen("Open"), {"numbers: [1, 2]"}, {.columns = {{"numbers"}}}).value());
    spoil = change;
    get_next = std::exchange(rows.get_next, [](ArrowArrayStream* stream, ArrowArray* batch) {
      const int status = get_next(stream, batch);
      if (batch->release != nullptr) spoil(*batch->children[0]);
      return status;
    });
    const auto ignore = [](MessageView) { return Result<void>(); };
    return from_arrow(rows, kitchen("Open"), ignore).error().message();
  };
  CHECK(contains(refusal([](ArrowArray& list) { list.children[0]->length = 1; }), "runs past"));
  CHECK(contains(refusal([](ArrowArray& list) { list.length = 0; }), "too few rows"));
  CHECK(contains(refusal([](ArrowArray& list) { list.n_buffers = 1; }), "not laid out"));
}

TEST_CASE("features are found by shape, whatever the names") {
  const MessageType sample = schema_of(R"(
      syntax = "proto3";
      message Sample { map<string, Slot> slots = 1; }
      message Slot { oneof of { Counts counts = 1; Blobs blobs = 2; Reals reals = 3; } }
      message Counts { repeated int64 items = 1; }
      message Blobs { repeated bytes items = 1; }
      message Reals { repeated float items = 1; })")
                                 .message("Sample")
                                 .value();
  const TempFolder folder;
  write_file(folder / "a.jsonl", R"({"slots": {"n": {"counts": {"items": [4]}}}}
      {"slots": {"gains": {"reals": {"items": [1, 2]}}}})");
  const auto scan = [&] { return Scan::open({{folder / "a.jsonl"}}, {.type = sample}).value(); };

  Held stream(scan_examples(scan(), sample, infer_features(scan(), sample).value()).value());
  Held<ArrowSchema> schema;
  REQUIRE(stream.get_schema(&stream, &schema) == 0);
  CHECK(spelled(schema) == ":+s!(gains:+l(item:f) n:l)");
  Held<ArrowArray> batch;
  REQUIRE(stream.get_next(&stream, &batch) == 0);
  CHECK(buffer<std::int64_t>(*batch.children[1], 1, 1)[0] == 4);
  CHECK(batch.children[1]->null_count == 1);

  CHECK(infer_features(scan(), sample, {{"gain"}}).error().hint() == "did you mean gains?");
  CHECK(infer_features(scan(), kitchen("Open")).error().code() == ErrorCode::type_mismatch);
  CHECK(scan_examples(scan(), sample, {{"n"}}).error().hint() == "infer_features finds it");
  CHECK(!scan_examples(scan(), sample, {}, {.columns = {{"slots"}}}));
}

}  // namespace
}  // namespace dynmsg::test
