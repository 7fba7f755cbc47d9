// The targets that read one message, or a path into one. An input's first byte picks the type.

#include <algorithm>
#include <deque>

#include "tests/agreement/generate.hpp"
#include "tests/agreement/verdict.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/runtime/path/projection_law.hpp"
#include "tests/runtime/path/random_path.hpp"
#include "tests/runtime/specialize/outcome.hpp"

namespace dynmsg::fuzz {
namespace {

using test::Dice;
namespace pb = test::pb;

constexpr ParseOptions partial{.allow_partial = true};
constexpr std::size_t largest_seed = 1500;

/// A type as both sides have it, and a message of it.
struct Subject {
  test::Peer& peer;
  const pb::Descriptor& descriptor;
  MessageType type;
  DynamicMessage sample;
  MessageType specialized;
};

std::string small_message(Dice& dice, const pb::Descriptor& type) {
  while (true) {
    std::string bytes = test::random_message(dice, type);
    if (bytes.size() <= largest_seed) return bytes;
  }
}

class Subjects {
 public:
  Subjects() {
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      Dice dice(seed);
      const std::string set = test::random_schema(dice);
      peers_.emplace_back(set);
      const Schema schema = Schema::from_bytes(set).value();
      for (const char* name : {"two.M0", "two.M1", "two.M2", "three.M0", "three.M1", "three.M2"}) {
        add(dice, schema.message(name).value());
      }
      if (seed > 0) continue;
      for (const char* name :
           {"Set", "Any", "Duration", "FieldMask", "Struct", "Value", "Timestamp", "DoubleValue"}) {
        add(dice, schema.message(name).value());
      }
    }
  }

  std::vector<Subject> all;

 private:
  void add(Dice& dice, const MessageType& type) {
    const pb::Descriptor& descriptor = peers_.back().type(type.full_name());
    std::string bytes;
    for (int round = 0; round < 3; ++round) bytes += small_message(dice, descriptor);
    all.push_back(
        {peers_.back(), descriptor, type, type.parse(bytes, partial).value(), type.specialized()});
  }

  test::QuietPeer quiet_;
  std::deque<test::Peer> peers_;
};

const std::vector<Subject>& subjects() {
  static const Subjects made;
  return made.all;
}

const Subject& subject_for(std::size_t choice) { return subjects()[choice % subjects().size()]; }

/// `add(subject, bytes)` gives the seeds for one random message.
template <class Add>
std::vector<std::string> make_seeds(Add add) {
  Dice dice(1);
  std::vector<std::string> seeds;
  for (std::size_t choice = 0; choice < 5 * subjects().size(); ++choice) {
    const Subject& subject = subject_for(choice);
    for (const std::string& seed : add(subject, small_message(dice, subject.descriptor))) {
      if (seed.size() <= largest_seed) seeds.push_back(static_cast<char>(choice) + seed);
    }
  }
  return seeds;
}

/// What holds for input in any format. The choice's top bit asks for tight limits.
void run_format(std::string_view input, Format format) {
  const std::size_t choice = take_choice(input);
  const Subject& subject = subject_for(choice);
  DecodeOptions options{.allow_partial = true, .ignore_unknown_keys = (choice & 64) != 0};
  DynamicMessage message = subject.sample;
  const Result<void> decoded = decode(message, input, format, options);

  if (choice >= 128) {
    options.limits = {.max_depth = 3, .max_memory = 3000};
    DynamicMessage limited(subject.type);
    const Result<void> within = decode(limited, input, format, options);
    expect(within ? decoded && limited == message
                  : !decoded || within.error().code() == ErrorCode::limit_exceeded,
           "limits change nothing but to refuse");
  }
  if (!decoded) {
    check_error(decoded.error());
    const Place& place = decoded.error().place();
    expect(format == Format::binpb ? place.offset.value_or(SIZE_MAX) < input.size()
                                   : place.line && place.column,
           "a fault of a message has its offset, or its line and column");
    return expect(message == DynamicMessage(subject.type), "a failure leaves the message empty");
  }
  check_round_trips(message);

  std::string near(input);
  if (!near.empty()) near[near.size() * 3 / 4] ^= 1;
  DynamicMessage other(subject.type);
  if (!decode(other, near, format, {.allow_partial = true})) other = message;
  if (other == message) other.merge(message);
  check_equality_law(message, other);
}

void run_wire(std::string_view input) {
  run_format(input, Format::binpb);
  const Subject& subject = subject_for(take_choice(input));
  const auto ours = subject.type.parse(input, {.allow_partial = true, .borrow = true});
  expect(judge(subject.peer, subject.descriptor, input, ours) != test::Verdict::disagreement,
         "libprotobuf reads the same");

  for (const ParseOptions& options : {ParseOptions{}, ParseOptions{true, true, {3, 5000, 3000}}}) {
    expect(test::outcome(subject.specialized, input, options) ==
               test::outcome(subject.type, input, options),
           "machine code changes nothing");
  }

  const auto go_on = [](const Annotation& /*part*/) { return true; };
  expect(explain(input, subject.type, go_on).has_value() == ours.has_value(),
         "explain finds a fault exactly where parsing does");
  const Limits shallow{.max_depth = 2};
  expect(explain(input, subject.type, go_on, {.limits = shallow}).has_value() ==
             subject.type.parse(input, {.allow_partial = true, .limits = shallow}).has_value(),
         "explain counts levels as parsing does");
  Stats stats(subject.type);
  expect(stats.add(input).has_value() == ours.has_value(), "stats take what parsing takes");
  std::uint64_t counted = 0;
  for (const StatsRow& row : stats.rows()) counted += row.own_bytes;
  expect(counted == (ours ? input.size() : 0), "stats count each byte once");
  std::string sketched;
  expect(sketch(input, sketched) || !ours, "what parses can be sketched");
}

void check_selection(const Path& path, const DynamicMessage& message) {
  const std::vector<PathMatch> matches = path.select_with_paths(message);
  expect(matches.size() == path.select(message).size(), "both ways to select agree");
  expect(!path.is_singular() || matches.size() <= 1, "a singular path selects at most one value");
  for (std::size_t at = 0; at < std::min<std::size_t>(matches.size(), 4); ++at) {
    const PathMatch& match = matches[at];
    const std::vector<Value> alone = Path::compile(path.type(), match.path)->select(message);
    expect(alone.size() == 1 && alone[0] == match.value, "a concrete path selects its value alone");
    const bool from_the_end = path.text().find('-') != std::string::npos;
    expect(from_the_end || path.matches(match.path), "a path matches what it selects");
  }
}

/// A path, and after a line break a value to set there.
void run_path(std::string_view input) {
  const Subject& subject = subject_for(take_choice(input));
  const std::size_t end = std::min(input.find('\n'), input.size());
  const std::string_view value = input.substr(std::min(end + 1, input.size()));
  const Result<Path> path = Path::compile(subject.type, input.substr(0, end));
  if (!path) return check_error(path.error());
  expect(!path->matches(value) || path->covers(value), "a path covers what it matches");

  DynamicMessage message = subject.sample;
  check_selection(*path, message);
  const Result<std::size_t> changed = path->set_text(message, value);
  if (!changed || *changed == 0) {
    expect(changed || message == subject.sample, "a failed edit changes nothing");
  } else if (message.serialize({.allow_partial = true})) {
    check_selection(*path, message);
    check_round_trips(message);
  }
  const DynamicMessage before = message;
  expect(path->clear(message) > 0 || message == before, "clearing nothing changes nothing");
}

std::vector<std::string> path_seeds(const Subject& subject, const std::string& /*bytes*/) {
  static Dice dice(2);
  const Field field = dice.pick(subject.type.fields());
  std::vector<std::string> seeds{
      fmt::format("..{}\n1", field.name()), fmt::format("..<{}>\n{{}}", subject.type.full_name()),
      fmt::format("{}[+]\n1", field.name()), fmt::format("{}[*]\n0", field.name())};
  const DynamicMessage other =
      subject.type.parse(small_message(dice, subject.descriptor), partial).value();
  const std::vector<Difference> differences = diff(other, subject.sample).value();
  for (int count = 0; count < 3 && !differences.empty(); ++count) {
    const Difference& difference = dice.pick(differences);
    seeds.push_back(fmt::format("{}\n{}", difference.path, difference.after.value_or(0)));
  }
  return seeds;
}

/// Paths, one a line, and after a NUL the bytes to parse.
void run_projection(std::string_view input) {
  const std::size_t choice = take_choice(input);
  const Subject& subject = subject_for(choice);
  const std::size_t end = std::min(input.find('\0'), input.size());
  std::vector<std::string> texts;
  for (std::string_view rest = input.substr(0, end); !rest.empty();) {
    const std::string& text = texts.emplace_back(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
  }
  const Result<Projection> compiled =
      Projection::compile(input.size() % 2 == 0 ? subject.type : subject.specialized, texts);
  if (!compiled) return check_error(compiled.error());
  DynamicMessage message = subject.sample;
  const ParseOptions options{.borrow = (choice & 64) != 0,
                             .limits = {.max_depth = choice >= 128 ? 3U : 100U}};
  const std::string broken = test::broken_projection_rule(
      *compiled, input.substr(std::min(end + 1, input.size())), message, options);
  expect(broken.empty(), broken);
}

std::vector<std::string> projection_seeds(const Subject& subject, const std::string& bytes) {
  static Dice dice(3);
  const DynamicMessage message = subject.type.parse(bytes, partial).value();
  const std::string first = test::random_path(dice, message);
  const std::string second = test::random_path(dice, message);
  return {first + '\0' + bytes, first + '\n' + second + '\0' + bytes + bytes};
}

std::vector<std::string> seeds_in(Format format) {
  return make_seeds([format](const Subject& subject, const std::string& bytes) {
    if (format == Format::binpb) return std::vector{bytes};
    const auto encoded = encode(subject.type.parse(bytes, partial).value(), format,
                                {.allow_partial = true, .single_line = true});
    return encoded ? std::vector{*encoded} : std::vector<std::string>();
  });
}

}  // namespace

const Target wire{run_wire, [] { return seeds_in(Format::binpb); }};
const Target json{[](std::string_view input) { run_format(input, Format::json); },
                  [] { return seeds_in(Format::json); }};
const Target text{[](std::string_view input) { run_format(input, Format::txtpb); },
                  [] { return seeds_in(Format::txtpb); }};
const Target paths{run_path, [] { return make_seeds(path_seeds); }};
const Target projection{run_projection, [] { return make_seeds(projection_seeds); }};

}  // namespace dynmsg::fuzz
