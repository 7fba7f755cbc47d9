// Prints the nanoseconds that parsing a valid message takes, and those that validating it takes.
// usage: rules-time SCHEMA TYPE < MESSAGE

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <iostream>
#include <iterator>
#include <string>

#include <dynmsg/rules.hpp>

namespace {

template <class Job>
double nanoseconds_of(long count, Job job) {
  const std::clock_t start = std::clock();
  for (long turn = 0; turn < count; ++turn) job();
  return static_cast<double>(std::clock() - start) * 1e9 / CLOCKS_PER_SEC /
         static_cast<double>(count);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const auto type = dynmsg::Schema::load(argv[1]).value().message(argv[2]).value();
  const auto validator = dynmsg::Validator::compile(type).value();
  const std::string bytes(std::istreambuf_iterator<char>(std::cin), {});
  dynmsg::DynamicMessage message(type);
  bool is_valid = validator.has_rules();
  const auto parse = [&] { message.parse(bytes).value(); };
  const auto validate = [&] { is_valid &= validator.validate(message)->empty(); };

  long count = 1;
  while (nanoseconds_of(count, parse) * static_cast<double>(count) < 5e6) count *= 2;
  double parsing = 1e18;
  double validating = 1e18;
  for (int round = 0; round < 40; ++round) {
    parsing = std::min(parsing, nanoseconds_of(count, parse));
    validating = std::min(validating, nanoseconds_of(count, validate));
  }
  std::printf("%f %f\n", parsing, validating);
  return is_valid ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 2;
}
