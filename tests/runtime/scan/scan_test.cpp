#include <dynmsg/scan.hpp>

#include <unistd.h>

#include <array>
#include <atomic>
#include <functional>
#include <new>
#include <stdexcept>
#include <thread>
#include <utility>

#include "tests/support/kitchen.hpp"

namespace dynmsg::test {
namespace {

using Numbers = std::vector<int>;

Numbers range(int first, int end, int step = 1) {
  Numbers numbers;
  for (int number = first; number < end; number += step) numbers.push_back(number);
  return numbers;
}

/// Records that count from `first`, with lengths of one, two and three bytes among them.
void write_counts(const std::filesystem::path& path, int first, int end) {
  RecordWriter writer = RecordWriter::create(path).value();
  DynamicMessage message(kitchen("Open"));
  for (const int number : range(first, end)) {
    message.set("count", number);
    message.set("label", std::string(number % 97 == 0 ? 20'000 : number % 7 * 30, 'x'));
    writer.write(message).value();
  }
  writer.finish().value();
}

/// The numbers below 1,000 in files of several kinds.
struct Shards {
  Shards() {
    int first = 0;
    for (const auto& [name, end] : {std::pair{"a.delimited", 400},
                                    {"empty.delimited", 400},
                                    {"b.tfrecord.gz", 700},
                                    {"c.binpb", 701},
                                    {"d.jsonl", 1000}}) {
      write_counts(folder / name, std::exchange(first, end), end);
      inputs.push_back({folder / name});
    }
  }
  [[nodiscard]] Scan scan(ScanOptions options = {}) const {
    return Scan::open(inputs, std::move(options)).value();
  }

  TempFolder folder;
  std::vector<ScanInput> inputs;
};

/// Negative for a record that does not match.
Result<int> count_of(const ScanRecord& record, DynamicMessage& message) {
  if (const Result<void> decoded = record.decode(message); !decoded) return decoded.error();
  return message.get<int>("count") * (record.matches ? 1 : -1);
}

class Collect : public ScanJob {
 public:
  Collect(Numbers& all, std::function<void(int)> on_each)
      : all_(all), on_each_(std::move(on_each)) {}

  Result<void> process(const ScanRecord& record) override {
    const Result<int> count = count_of(record, message_);
    if (!count) return count.error();
    if (on_each_) on_each_(*count);
    own_.push_back(*count);
    return {};
  }
  Result<void> commit() override {
    all_.insert(all_.end(), own_.begin(), own_.end());
    own_.clear();
    return {};
  }

 private:
  Numbers& all_;
  std::function<void(int)> on_each_;
  DynamicMessage message_{kitchen("Open")};
  Numbers own_;
};

ScanWork collecting(Numbers& all, std::size_t threads, const std::function<void(int)>& each = {}) {
  return {[&all, each] { return std::make_unique<Collect>(all, each); }, threads, 4000, 16};
}

/// With no threads, it takes the records one by one.
Result<void> collect(Scan& scan, Numbers& all, std::size_t threads) {
  if (threads != 0) return scan.run(collecting(all, threads));
  DynamicMessage message(kitchen("Open"));
  while (true) {
    const Result<const ScanRecord*> record = scan.next();
    if (!record) return record.error();
    if (*record == nullptr) return {};
    const Result<int> count = count_of(**record, message);
    if (!count) return count.error();
    all.push_back(*count);
  }
}

Numbers collected(Scan& scan, std::size_t threads) {
  Numbers all;
  collect(scan, all, threads).value();
  return all;
}

/// Takes the multiples of three, and fails on `faulty`.
std::function<RecordFilter()> thirds(int faulty = -1) {
  return [faulty] {
    return [faulty, message = DynamicMessage(kitchen("Open"))](
               const ScanRecord& record) mutable -> Result<bool> {
      const int count = count_of(record, message).value();
      if (count == faulty) return Error(ErrorCode::not_found, "no such key");
      return count % 3 == 0;
    };
  };
}

constexpr std::array<std::size_t, 3> thread_counts{0, 1, 4};

TEST_CASE("a scan gives the records of all files in order, on any number of threads") {
  const Shards shards;
  for (const std::size_t threads : thread_counts) {
    Scan scan = shards.scan();
    CHECK(collected(scan, threads) == range(0, 1000));
    CHECK(scan.records() == 1000);
    Scan none = Scan::open({}).value();
    CHECK(collected(none, threads).empty());
  }
}

TEST_CASE("a scan stops at its limit with the token that a reader gives, and resumes from it") {
  const Shards shards;
  for (const std::size_t threads : thread_counts) {
    Numbers all;
    std::vector<std::string> tokens{""};
    while (all.size() < 1000) {
      Scan scan = shards.scan({.resume_token = tokens.back(), .limit = 100});
      collect(scan, all, threads).value();
      tokens.push_back(scan.token());
      REQUIRE(all.size() == 100 * (tokens.size() - 1));
    }
    CHECK(all == range(0, 1000));
    CHECK(tokens[2] == RecordReader::open(shards.inputs[0].path)->next_batch(200)->tokens().back());
    CHECK(tokens[7] ==
          RecordReader::open(shards.inputs[2].path)->next_batch(300)->tokens().back() + "@3");

    Scan idle = shards.scan({.resume_token = tokens[7], .limit = 0});
    CHECK(collected(idle, threads).empty());
    CHECK(idle.token() == tokens[7]);
    CHECK(idle.input() == 2);
    CHECK(!Scan::open({shards.inputs[0]}, {.resume_token = tokens[7]}));
  }
}

TEST_CASE("a limit counts the records that pass the filter, and later faults do not matter") {
  const Shards shards;
  for (const std::size_t threads : thread_counts) {
    Scan first = shards.scan({.limit = 150, .make_filter = thirds(448)});
    CHECK(collected(first, threads) == range(0, 448, 3));
    Scan rest = shards.scan({.resume_token = first.token(), .make_filter = thirds()});
    CHECK(collected(rest, threads) == range(450, 1000, 3));
    CHECK(rest.records() == 184);

    Scan every = shards.scan({.limit = 3, .make_filter = thirds(), .keep_unmatched = true});
    CHECK(collected(every, threads) == Numbers{0, -1, -2, 3, -4, -5, 6});
  }
}

TEST_CASE("skip and tail count the records that pass the filter, and tokens follow them") {
  const Shards shards;
  for (const std::size_t threads : thread_counts) {
    Scan skipping = shards.scan({.skip = 133, .limit = 3, .make_filter = thirds()});
    CHECK(collected(skipping, threads) == Numbers{399, 402, 405});
    Scan last = shards.scan({.tail = 102, .limit = 2, .make_filter = thirds()});
    CHECK(collected(last, threads) == Numbers{696, 699});
    CHECK(last.records() == 2);
    Scan rest = shards.scan({.resume_token = last.token(), .skip = 1});
    CHECK(collected(rest, threads) == range(701, 1000));

    Scan cut = shards.scan({.tail = 2, .make_filter = thirds(448)});
    Numbers before_fault;
    CHECK(collect(cut, before_fault, threads).error().place().record == 49);
    CHECK(before_fault == Numbers{444, 447});
  }
  CHECK(!Scan::open({}, {.skip = 1, .keep_unmatched = true}));
}

TEST_CASE("a filter's error names the record, after the matches before it") {
  const Shards shards;
  for (const std::size_t threads : thread_counts) {
    Scan scan = shards.scan({.make_filter = thirds(448)});
    Numbers all;
    const Place place = collect(scan, all, threads).error().place();
    CHECK(all == range(0, 448, 3));
    CHECK(place.file == shards.inputs[2].path.string());
    CHECK(place.record == 49U);
    CHECK(collect(scan, all, threads).error().message() == "no such key");
  }
}

TEST_CASE("faults come in their place among the records") {
  Shards shards;
  shards.inputs[0].options.max_record_size = 1000;
  shards.inputs[1].path = shards.folder / "absent.delimited";
  for (const std::size_t threads : thread_counts) {
    Numbers all;
    Numbers records_before;
    const auto on_fault = [&](const Error&, std::size_t) {
      records_before.push_back(int(all.size()));
    };
    Scan lenient = shards.scan({.on_fault = on_fault});
    collect(lenient, all, threads).value();
    CHECK(records_before == Numbers{0, 96, 192, 288, 384, 395});
    CHECK(all.size() == 995);

    Scan strict = Scan::open({shards.inputs[2], shards.inputs[1], shards.inputs[4]}).value();
    all.clear();
    CHECK(collect(strict, all, threads).error().code() == ErrorCode::io);
    CHECK(all == range(400, 700));
  }
}

TEST_CASE("a wrong checksum is found among frames that are taken together") {
  const TempFolder folder;
  std::string sound;
  RecordWriter writer = RecordWriter::to_bytes(sound, {.framing = Framing::tfrecord});
  for (const char count : {'\0', '\1', '\2'}) writer.write(std::string{'\x08', count}).value();
  writer.finish().value();
  const std::size_t frame_size = sound.size() / 3;
  for (std::size_t at = frame_size; at < 2 * frame_size; ++at) {
    std::string damaged = sound;
    damaged[at] ^= 1;
    replace_file(folder / "a.tfrecord", damaged).value();
    for (const std::size_t threads : thread_counts) {
      Scan scan = Scan::open({{folder / "a.tfrecord"}}).value();
      Numbers all;
      CHECK(collect(scan, all, threads).error().place().record == 2U);
      CHECK(all == Numbers{0});
    }
  }
}

TEST_CASE("what a job throws reaches the caller, and lack of memory names the record") {
  const Shards shards;
  Numbers all;
  const auto throwing = [&](const auto& exception) {
    return collecting(all, 4, [exception](int count) {
      if (count == 250) throw exception;
    });
  };
  CHECK_THROWS_AS(shards.scan().run(throwing(std::domain_error("no"))), std::domain_error);
  CHECK(all == range(0, 250));
  const Error error = shards.scan().run(throwing(std::bad_alloc())).error();
  CHECK(error.message() == "out of memory");
  CHECK(error.place().record == 251U);
}

TEST_CASE("a message takes the type of its record") {
  const Shards shards;
  Scan scan = shards.scan({.type = kitchen("Open")});
  DynamicMessage message(kitchen("Closed"));
  scan.next().value()->decode(message).value();
  CHECK(message.type() == kitchen("Open"));
}

TEST_CASE("an envelope gives each record its own type") {
  const std::string stream("\3o\x08\1\1c\3o\x08\3\1?", 12);
  const MessageType open = kitchen("Open");
  const MessageType closed = kitchen("Closed");
  const ScanInput input{.options = {.framing = Framing::delimited},
                        .open = [&](const RecordReaderOptions& options) {
                          return RecordReader::from_bytes(stream, options);
                        }};
  ScanOptions options{.type = closed};
  options.read_envelope = [&](const ScanRecord& record) -> Result<Envelope> {
    if (record.bytes[0] == '?') return Error(ErrorCode::not_found, "no such type");
    return Envelope{record.bytes[0] == 'o' ? &open : nullptr, 1};
  };
  options.make_filter = [&] {
    return [&](const ScanRecord& record) { return *record.type == open; };
  };
  for (const std::size_t threads : thread_counts) {
    Scan scan = Scan::open({input}, options).value();
    Numbers all;
    CHECK(collect(scan, all, threads).error().place().record == 4U);
    CHECK(all == Numbers{1, 3});
  }
}

TEST_CASE("several threads work at once, and only a few batches ahead") {
  const Shards shards;
  Numbers all;
  std::atomic<int> furthest = 0;
  // The first record is held up until another thread has come further.
  const ScanWork work = collecting(all, 2, [&](int count) {
    while (count == 0 && furthest == 0) std::this_thread::yield();
    if (count > furthest) furthest = count;
  });
  Scan scan = shards.scan();
  CHECK(scan.advance(work).value());
  CHECK(furthest < 6 * 16);
}

TEST_CASE("each record from a pipe is committed before the scan waits for the next") {
  for (const std::size_t threads : thread_counts) {
    std::array<int, 2> ends{};
    REQUIRE(::pipe(ends.data()) == 0);
    Numbers all;
    Numbers seen_at_waits;
    const auto send_next = [&] {
      seen_at_waits.push_back(int(all.size()));
      const std::array<char, 3> frame{2, 8, static_cast<char>(seen_at_waits.size())};
      REQUIRE(::write(ends[1], frame.data(), frame.size()) == 3);
    };
    const ScanInput input{.options = {.framing = Framing::delimited}, .descriptor = ends[0]};
    Scan scan = Scan::open({input}, {.limit = 2, .make_filter = thirds(), .before_wait = send_next})
                    .value();
    collect(scan, all, threads).value();
    CHECK(all == Numbers{3, 6});
    CHECK(seen_at_waits == Numbers{0, 0, 0, 1, 1, 1});
    for (const int end : ends) ::close(end);
  }
}

}  // namespace
}  // namespace dynmsg::test
