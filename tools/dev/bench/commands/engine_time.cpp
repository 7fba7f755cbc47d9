// Times the engine's operations alone, on records that are in memory and with one reused message.
//
// usage: engine-time FILE TYPE PATH OPERATIONS COUNT [SCHEMA]
// Prints the seconds of processor time for COUNT records, which it takes from FILE again and again.

#include <cstdio>
#include <ctime>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/dynmsg.hpp>

namespace {

double measure(const std::vector<std::string>& words) {
  const auto schema = words.size() > 5 ? dynmsg::Schema::load(words[5]) : dynmsg::Schema::bundled();
  // As the commands do with files of this size.
  dynmsg::DynamicMessage message(schema.value().message(words[1])->specialized());
  const dynmsg::Path path = dynmsg::Path::compile(message.type(), words[2]).value();
  auto reader = dynmsg::RecordReader::open(words[0]).value();
  std::vector<std::string> records;
  while (const auto record = reader.next().value()) records.emplace_back(record->bytes);
  if (records.empty()) throw std::invalid_argument("the file has no record");

  const auto after_parse = [&](const auto& operation) {
    const std::clock_t start = std::clock();
    for (std::size_t left = std::stoul(words[4]), at = 0; left != 0; --left) {
      message.parse(records[at]).value();
      operation();
      if (++at == records.size()) at = 0;
    }
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  std::vector<dynmsg::Value> values;
  std::string text;
  const auto select = [&] { path.select_into(values, message); };
  const auto print = [&] {
    select();
    text.clear();
    for (const dynmsg::Value& value : values) dynmsg::append_value(text, value);
  };
  const std::string& operations = words[3];
  if (operations == "parse") return after_parse([] {});
  if (operations == "parse+select") return after_parse(select);
  if (operations == "parse+select+print") return after_parse(print);
  if (operations == "parse+fingerprint") {
    return after_parse([&] { static_cast<void>(message.fingerprint()); });
  }
  if (operations == "parse+to_json") {
    return after_parse([&] { static_cast<void>(dynmsg::to_json(message).value()); });
  }
  throw std::invalid_argument("no such operations: " + operations);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 6 && argc != 7) {
    std::fputs("usage: engine-time FILE TYPE PATH OPERATIONS COUNT [SCHEMA]\n", stderr);
    return 2;
  }
  try {
    fmt::print("{}\n", measure({argv + 1, argv + argc}));
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "error: %s\n", exception.what());
    return 2;
  }
  return 0;
}
