// Times the engine's operations alone, on records that are in memory and with one reused message.
//
// usage: engine-time FILE TYPE [SCHEMA]
// Prints a line for each set of operations: its name, and nanoseconds of processor time a record.

#include <cstdio>
#include <ctime>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/dynmsg.hpp>

namespace {

template <class Operation>
void time_after_parse(std::string_view name, const std::vector<std::string>& records,
                      dynmsg::DynamicMessage& message, const Operation& operation) {
  constexpr int rounds = 10;
  const std::clock_t start = std::clock();
  for (int round = 0; round < rounds; ++round) {
    for (const std::string& record : records) {
      message.parse(record).value();
      operation();
    }
  }
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  fmt::print("{} {:.1f}\n", name, 1e9 * seconds / rounds / static_cast<double>(records.size()));
}

void measure(const char* file, const char* type, const char* source) {
  const auto schema = source != nullptr ? dynmsg::Schema::load(source) : dynmsg::Schema::bundled();
  dynmsg::DynamicMessage message(schema.value().message(type).value());
  auto reader = dynmsg::RecordReader::open(file).value();
  std::vector<std::string> records;
  while (const auto record = reader.next().value()) records.emplace_back(record->bytes);

  time_after_parse("warm-up", records, message, [] {});
  time_after_parse("parse", records, message, [] {});
  time_after_parse("parse+fingerprint", records, message,
                   [&] { static_cast<void>(message.fingerprint()); });
  time_after_parse("parse+to_json", records, message,
                   [&] { static_cast<void>(dynmsg::to_json(message).value()); });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 && argc != 4) {
    std::fputs("usage: engine-time FILE TYPE [SCHEMA]\n", stderr);
    return 2;
  }
  try {
    measure(argv[1], argv[2], argv[3]);
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "error: %s\n", exception.what());
    return 2;
  }
  return 0;
}
