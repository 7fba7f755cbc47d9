#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/dynmsg.hpp>

namespace dynmsg::fuzz {

/// One parser under test. `run` aborts if the input makes the library break a promise.
struct Target {
  void (*run)(std::string_view input);
  std::vector<std::string> (*seeds)();
};

extern const Target wire;
extern const Target json;
extern const Target text;
extern const Target paths;
extern const Target projection;
extern const Target schemas;
extern const Target programs;
extern const Target framing;
extern const Target tokens;
extern const Target cel_text;
extern const Target cel_eval;
extern const Target mcap;
extern const Target envelope;

/// Takes the first byte off an input, to choose a type or options with.
inline std::size_t take_choice(std::string_view& input) {
  if (input.empty()) return 0;
  const auto choice = static_cast<std::uint8_t>(input.front());
  input.remove_prefix(1);
  return choice;
}

/// Aborts with the rule's text unless it holds.
void expect(bool holds, std::string_view rule);

/// An error says what is wrong and where, in text that is safe for a terminal.
void check_error(const Error& error);
/// Equality, hash, fingerprint and canonical bytes agree about the two.
void check_equality_law(const DynamicMessage& left, const DynamicMessage& right);
/// The message survives a copy, and the round trip through each format.
void check_round_trips(const DynamicMessage& message);

}  // namespace dynmsg::fuzz
