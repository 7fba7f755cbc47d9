// The targets for record streams. An input's first byte picks the framing, and more.

#include <algorithm>
#include <array>
#include <istream>

#include "tests/fuzz/target.hpp"

namespace dynmsg::fuzz {
namespace {

constexpr std::size_t framing_count = static_cast<std::size_t>(Framing::hex) + 1;
constexpr std::size_t compression_count = static_cast<std::size_t>(Compression::zlib) + 1;
constexpr std::size_t most_records = 100;

/// Hands out bytes as a pipe might: a few at a time, and with no way back.
class Trickle final : public std::streambuf {
 public:
  explicit Trickle(std::string_view bytes) : rest_(bytes) {}

 private:
  int_type underflow() override {
    const std::size_t count = rest_.copy(piece_.data(), 1 + rest_.size() % piece_.size());
    rest_.remove_prefix(count);
    setg(piece_.data(), piece_.data(), piece_.data() + count);
    return count == 0 ? traits_type::eof() : traits_type::to_int_type(piece_[0]);
  }

  std::string_view rest_;
  std::array<char, 7> piece_{};
};

struct Reading {
  std::vector<std::string> records;
  std::vector<std::string> tokens;
  std::size_t faults = 0;
};

Reading read_all(RecordReader reader, std::size_t limit) {
  Reading reading;
  while (reading.records.size() + reading.faults < most_records) {
    const auto next = reader.next();
    if (!next) {
      ++reading.faults;
      check_error(next.error());
      expect(reader.next().error().to_string() == next.error().to_string(), "a fault repeats");
      if (reader.skip_faulty()) continue;
    }
    if (!next || !*next) break;
    expect((*next)->bytes.size() <= limit, "no record is over the limit");
    reading.records.emplace_back((*next)->bytes);
    reading.tokens.push_back(reader.token());
  }
  return reading;
}

std::string written(const std::vector<std::string>& records, Framing kind, Compression packing) {
  std::string bytes;
  RecordWriter writer = RecordWriter::to_bytes(bytes, {.framing = kind, .compression = packing});
  for (const std::string& record : records) {
    writer.write(record).value();
    if (kind == Framing::single) break;
  }
  writer.finish().value();
  return bytes;
}

RecordReaderOptions options_for(std::size_t choice) {
  return {.framing = static_cast<Framing>(choice % framing_count),
          .max_record_size = choice < 128 ? std::size_t{100'000} : 20,
          .name = "input"};
}

void check_guesses(std::string_view input) {
  static_cast<void>(container_hint(input));
  for (const Format format : {Format::binpb, Format::json}) {
    const auto guess = guess_framing(input, format);
    if (!guess) continue;
    auto reader = RecordReader::from_bytes(input, {.format = format, .framing = guess}).value();
    const auto first = reader.next();
    expect(first && first->has_value(), "a guessed framing gives a record");
  }
}

void run_framing(std::string_view input) {
  RecordReaderOptions options = options_for(take_choice(input));
  if (options.framing == Framing::single) check_guesses(input);
  const std::size_t limit = options.max_record_size;
  const Reading whole = read_all(RecordReader::from_bytes(input, options).value(), limit);

  Trickle pipe(input);
  std::istream stream(&pipe);
  const Reading piped = read_all(RecordReader::from_stream(stream, options).value(), limit);
  // How far a reader gets past a fault may depend on what had arrived.
  expect((whole.faults == 0) == (piped.faults == 0), "a fault shows however the bytes arrive");
  expect(whole.faults > 0 || piped.tokens == whole.tokens, "a pipe reads as a file does");
  if (whole.records.empty()) return;

  const std::size_t middle = whole.records.size() / 2;
  options.resume_token = whole.tokens[middle];
  const Reading rest = read_all(RecordReader::from_bytes(input, options).value(), limit);
  expect(std::mismatch(whole.tokens.begin() + static_cast<std::ptrdiff_t>(middle) + 1,
                       whole.tokens.end(), rest.tokens.begin(), rest.tokens.end())
                 .first == whole.tokens.end(),
         "a token resumes with the next record");

  // Not every line or element that is read can be written.
  if (options.framing == Framing::lines || options.framing == Framing::array) return;
  options.resume_token.clear();
  options.compression = Compression::none;
  const std::string again = written(whole.records, *options.framing, Compression::none);
  expect(read_all(RecordReader::from_bytes(again, options).value(), limit).records == whole.records,
         "written records read back");
}

std::string sample_stream(std::size_t choice) {
  const Framing kind = *options_for(choice).framing;
  auto packing = static_cast<Compression>(choice / framing_count);
  // Only there is zlib told by its first bytes.
  if (packing == Compression::zlib && kind != Framing::tfrecord) packing = Compression::none;
  return written({"one", "{}", std::string(1100, 'x'), R"(["more than", "twenty \" bytes"])", "5"},
                 kind, packing);
}

constexpr std::size_t sample_count = compression_count * framing_count;

std::vector<std::string> framing_seeds() {
  std::vector<std::string> seeds;
  for (std::size_t choice = 0; choice < sample_count; ++choice) {
    seeds.push_back(static_cast<char>(choice) + sample_stream(choice));
    seeds.push_back(static_cast<char>(choice + 4 * sample_count) + sample_stream(choice));
  }
  for (const Compression packing : {Compression::gzip, Compression::zstd}) {
    const std::string frame =
        written({written({"one"}, Framing::single, packing)}, Framing::grpc, Compression::none);
    seeds.push_back(std::string{static_cast<char>(Framing::grpc), '\1'} + frame.substr(1));
  }
  const std::string grpc(1, static_cast<char>(Framing::grpc));
  const std::string trailer = "\x80" + written({"grpc-status: 5\r\ngrpc-message: a%20b\r\n"},
                                               Framing::grpc, Compression::none)
                                           .substr(1);
  const std::string message = written({"ones"}, Framing::grpc, Compression::none);
  seeds.push_back(grpc + message + trailer);
  seeds.push_back(grpc + written({message, trailer}, Framing::base64, Compression::none));
  const std::string skippable("\x50\x2a\x4d\x18\x01\0\0\0x", 9);
  seeds.push_back(grpc + skippable + written({"one"}, Framing::grpc, Compression::zstd));
  return seeds;
}

struct Sample {
  std::string bytes;
  Reading reading;
};

const Sample& sample(std::size_t choice) {
  static const std::vector<Sample> samples = [] {
    std::vector<Sample> made;
    for (std::size_t index = 0; index < sample_count; ++index) {
      const std::string bytes = sample_stream(index);
      made.push_back(
          {bytes, read_all(RecordReader::from_bytes(bytes, options_for(index)).value(), SIZE_MAX)});
    }
    return made;
  }();
  return samples[choice];
}

void run_token(std::string_view input) {
  const std::size_t choice = take_choice(input) % sample_count;
  const std::vector<std::string>& issued = sample(choice).reading.tokens;
  const auto found = std::find(issued.begin(), issued.end(), input);
  RecordReaderOptions options = options_for(choice);
  options.resume_token = input;

  Result<RecordReader> reader = RecordReader::from_bytes(sample(choice).bytes, options);
  Trickle pipe(sample(choice).bytes);
  std::istream stream(&pipe);
  expect(RecordReader::from_stream(stream, options).has_value() == reader.has_value(),
         "a token fits a pipe as it fits a file");
  if (!reader) {
    check_error(reader.error());
    return expect(found == issued.end(), "a token that was issued is accepted");
  }
  // The check is no signature, so the fuzzer may learn to make tokens of its own.
  expect(reader->token() == input, "a reader stands where its token says");
  const Reading rest = read_all(std::move(*reader), options.max_record_size);
  expect(found == issued.end() || rest.tokens == std::vector(found + 1, issued.end()),
         "a token resumes with the next record");
}

std::vector<std::string> token_seeds() {
  std::vector<std::string> seeds;
  for (std::size_t choice = 0; choice < sample_count; ++choice) {
    for (const std::string& token : sample(choice).reading.tokens) {
      seeds.push_back(static_cast<char>(choice) + token);
    }
  }
  return seeds;
}

}  // namespace

const Target framing{run_framing, framing_seeds};
const Target tokens{run_token, token_seeds};

}  // namespace dynmsg::fuzz
