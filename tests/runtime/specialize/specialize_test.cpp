// Machine code against the tables, which other tests hold to libprotobuf.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cfenv>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <dynmsg/dynmsg.hpp>

#include "tests/agreement/generate.hpp"
#include "tests/runtime/specialize/outcome.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/seeds.hpp"

namespace dynmsg::test {
namespace {

constexpr ParseOptions partial{.allow_partial = true};

/// Whether the suite is run with machine code. Here the tables must still be the tables.
const bool is_code_expected = [] {
  const char* setting = std::getenv("DYNMSG_MACHINE_CODE");
  const bool is_always = setting != nullptr && std::string_view(setting) == "always";
  unsetenv("DYNMSG_MACHINE_CODE");
  return is_always;
}();

Schema tree_schema() {
  return schema_of(R"(
      syntax = "proto3";
      message Tree { Tree left = 1; map<string, Tree> named = 2; repeated string words = 3;
                     repeated sint64 numbers = 4; float weight = 5; bytes blob = 6; }
      message Apart { int32 a = 1; })");
}

/// A build or a processor may lack what the code needs.
bool can_specialize() {
  const bool can = tree_schema().message("Tree")->specialized().has_machine_code();
  if (!can) WARN("no machine code here, so only the fallback is tested");
  REQUIRE((can || !is_code_expected));
  return can;
}

struct Pair {
  explicit Pair(std::uint64_t seed)
      : dice(seed),
        set(random_schema(dice)),
        peer(set),
        descriptor(peer.type(random_type_name(dice))),
        tables(Schema::from_bytes(set)->message(descriptor.full_name()).value()),
        code(tables.specialized()) {}

  /// In any order, or as a serializer writes it.
  std::string message(int depth = 3) {
    const std::string bytes = random_message(dice, descriptor, depth);
    return dice.one_in(2) ? bytes : tables.parse(bytes, partial)->canonical_bytes();
  }

  void compare(std::string_view bytes, const ParseOptions& options, const Limits& limits = {}) {
    CAPTURE(to_hex(bytes));
    REQUIRE((outcome(code, bytes, options, limits) == outcome(tables, bytes, options, limits)));
  }

  Dice dice;
  std::string set;
  Peer peer;
  const pb::Descriptor& descriptor;
  MessageType tables;
  MessageType code;
};

/// The least `max_memory` with which the bytes parse.
std::size_t memory_needed(const MessageType& type, std::string_view bytes) {
  std::size_t too_little = 0;
  std::size_t enough = std::size_t{1} << 26;
  while (enough - too_little > 1) {
    const std::size_t middle = (too_little + enough) / 2;
    (type.parse(bytes, {true, false, {.max_memory = middle}}) ? enough : too_little) = middle;
  }
  return enough;
}

/// The bytes of this process's pages that no file backs and that have these permissions.
std::size_t anonymous_bytes(std::string_view permissions) {
  std::size_t total = 0;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    std::size_t start = 0;
    std::size_t end = 0;
    char dash = 0;
    std::array<std::string, 5> rest;
    std::istringstream(line) >> std::hex >> start >> dash >> end >> rest[0] >> rest[1] >> rest[2] >>
        rest[3] >> rest[4];
    if (rest[0] == permissions && rest[4].empty()) total += end - start;
  }
  return total;
}

/// Memory whose next byte cannot be read, since no sanitizer sees what machine code reads.
class GuardedBytes {
 public:
  GuardedBytes()
      : pages_(static_cast<char*>(
            mmap(nullptr, 2 * half, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    REQUIRE(mprotect(pages_ + half, half, PROT_NONE) == 0);
  }
  GuardedBytes(const GuardedBytes&) = delete;
  GuardedBytes& operator=(const GuardedBytes&) = delete;
  ~GuardedBytes() { munmap(pages_, 2 * half); }

  std::string_view hold(std::string_view bytes) {
    char* const start = pages_ + half - std::min(bytes.size(), half);
    return {start, bytes.copy(start, half)};
  }

 private:
  static constexpr std::size_t half = std::size_t{1} << 20;
  char* pages_;
};

/// As a hardened service manager does.
bool deny_executable_memory() {
  std::array<sock_filter, 6> rules{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{rules.size(), rules.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

}  // namespace

TEST_CASE("machine code reads and writes random messages as the tables do") {
  const bool has_code = can_specialize();
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    CAPTURE(seed);
    Pair pair(seed);
    REQUIRE(pair.code == pair.tables);
    REQUIRE(!pair.tables.has_machine_code());
    REQUIRE(pair.code.has_machine_code() == has_code);
    for (int round = 0; round < 20; ++round) {
      const std::string bytes = pair.message();
      pair.compare(bytes, {.allow_partial = round % 2 == 0, .borrow = round % 3 == 0});
      pair.compare(bytes, partial,
                   {.max_depth = pair.dice.bits() % 4, .max_size = pair.dice.bits() % 9000});
      pair.compare(bytes, {true, false, {.max_depth = pair.dice.bits() % 4}});
      for (int damage = 0; damage < 3; ++damage) {
        pair.compare(mutated(pair.dice, pair.message(2)), partial);
      }
    }
  }
}

TEST_CASE("machine code passes a limit on memory or depth just where the tables do") {
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    CAPTURE(seed);
    Pair pair(seed);
    const std::string bytes = pair.message();
    const std::size_t needed = memory_needed(pair.tables, bytes);
    REQUIRE(memory_needed(pair.code, bytes) == needed);
    pair.compare(bytes, {true, false, {.max_memory = needed / 2}});
    for (const int depth : {100, 101, seed < 2 ? 1000 : 120}) {
      const std::optional<std::string> chain = random_chain(pair.dice, pair.descriptor, depth);
      if (!chain) continue;
      pair.compare(*chain, partial);
      pair.compare(*chain, {true, false, {.max_depth = 1000}});
    }
  }
}

TEST_CASE("a projection reads the same by machine code, and nothing past its input") {
  const bool has_code = can_specialize();
  GuardedBytes guarded;
  std::size_t with_code = 0;
  // Most random types have too few fields to get code.
  for (std::uint64_t seed = 0; seed < 3 * random_seeds(); ++seed) {
    Pair pair(seed);
    std::vector<std::string> paths;
    for (const Field field : pair.tables.fields()) {
      if (!field.is_extension() && pair.dice.one_in(3)) paths.emplace_back(field.name());
    }
    const std::size_t before = anonymous_bytes("r-xp");
    const Projection by_code = Projection::compile(pair.code, paths).value();
    if (anonymous_bytes("r-xp") == before) continue;
    ++with_code;
    const Projection by_tables = Projection::compile(pair.tables, paths).value();
    const auto read = [](const Projection& projection, std::string_view bytes) {
      DynamicMessage message(projection.type());
      const Result<void> done = projection.parse(bytes, message);
      return done ? message.canonical_bytes() : done.error().to_string();
    };
    for (int round = 0; round < 10; ++round) {
      std::string bytes = pair.message(1);
      if (round % 3 == 0) bytes = mutated(pair.dice, bytes);
      for (int cut = 0; cut < 10; ++cut, bytes.resize(pair.dice.below(bytes.size() + 1))) {
        CAPTURE(seed, to_hex(bytes));
        REQUIRE((read(by_code, guarded.hold(bytes)) == read(by_tables, bytes)));
      }
    }
  }
  CHECK((with_code > random_seeds() / 4) == has_code);
}

TEST_CASE("machine code writes what outgrows its scratch memory, and edited maps") {
  const MessageType tables = tree_schema().message("Tree").value();
  const auto build = [](const MessageType& type) {
    DynamicMessage tree(type);
    for (std::size_t size = 0; size < 5000; size += 1 + size / 50) {
      tree.mutable_list("words").add(std::string(size, 'w') + (size % 2 == 0 ? "é" : ""));
      MessageRef leaf = tree.mutable_map("named").mutable_message(std::to_string(size));
      leaf.set("blob", std::string(size, '\xff'));
      leaf.set("weight", size % 3 == 0 ? -std::nanf("7") : 1.5F);
      for (std::size_t shift = 0; shift < size % 64; ++shift) {
        leaf.mutable_list("numbers").add(std::int64_t{-1} * (std::int64_t{1} << shift));
      }
    }
    for (const char* key : {"0", "7", "30"}) REQUIRE(tree.mutable_map("named").erase(key));
    return tree;
  };
  const DynamicMessage expected = build(tables);
  const DynamicMessage tree = build(tables.specialized());
  const std::string bytes = expected.serialize().value();
  CHECK((tree.serialize().value() == bytes));
  CHECK(tree.fingerprint() == expected.fingerprint());
  CHECK(tree.type().parse(bytes).value() == expected);
  CHECK(tree.type().parse(bytes, {.borrow = true}).value() == expected);
  CHECK(tree.serialize({.limits = {.max_size = 20'000}}).error().to_string() ==
        expected.serialize({.limits = {.max_size = 20'000}}).error().to_string());
}

TEST_CASE("a signalling NaN raises no floating-point exception, which a host may trap") {
  const Schema schema = schema_of(R"(syntax = "proto3"; message M { float f = 1; double d = 2; })");
  const MessageType type = schema.specialized().message("M").value();
  // Each with its canonical form. The infinities are the nearest values that are no NaN.
  for (const auto& [hex, canonical] : {std::pair{"0d0100807f", "0d0000c07f"},
                                       {"0d010080ff", "0d0000c07f"},
                                       {"0d000080ff", "0d000080ff"},
                                       {"11010000000000f07f", "11000000000000f87f"},
                                       {"11010000000000f0ff", "11000000000000f87f"},
                                       {"11000000000000f0ff", "11000000000000f0ff"}}) {
    CAPTURE(hex);
    const DynamicMessage message = type.parse(from_hex(hex)).value();
    std::feclearexcept(FE_ALL_EXCEPT);
    const std::string written = message.serialize().value();
    CHECK(std::fetestexcept(FE_INVALID) == 0);
    CHECK(written == from_hex(hex));
    CHECK(message.canonical_bytes() == from_hex(canonical));
  }
}

TEST_CASE("the code is never writable and executable at once, and goes with its schema") {
  if (!can_specialize()) return;
  const std::size_t before = anonymous_bytes("r-xp");
  {
    const DynamicMessage last_holder(tree_schema().specialized().message("Tree").value());
    CHECK(anonymous_bytes("r-xp") > before);
    CHECK(anonymous_bytes("rwxp") == 0);
    CHECK(last_holder.serialize()->empty());
  }
  CHECK(anonymous_bytes("r-xp") == before);
}

TEST_CASE("a type gets code for what it reaches, and only for input that repays it") {
  if (!can_specialize()) return;
  const MessageType type = tree_schema().message("Tree").value();
  CHECK(!type.specialized(100'000).has_machine_code());
  CHECK(type.specialized(1'000'000'000).has_machine_code());
  CHECK(!type.specialized().schema().message("Apart")->has_machine_code());
  CHECK(type.schema().specialized().message("Apart")->has_machine_code());
}

TEST_CASE("past the cap on code, the tables serve the other types") {
  if (!can_specialize()) return;
  constexpr int count = 40;
  std::string source = R"(syntax = "proto3"; message T0 {})";
  for (int type = 1; type <= count; ++type) {
    source += fmt::format("message T{} {{ T{} next = 1; oneof kind {{", type, type - 1);
    for (int number = 2; number < 500; ++number)
      source += fmt::format("sint32 f{0} = {0};", number);
    source += "}}";
  }
  const MessageType tables = schema_of(source).message(fmt::format("T{}", count)).value();
  const std::size_t before = anonymous_bytes("r-xp");
  const MessageType code = tables.specialized();
  CHECK(code.has_machine_code());
  CHECK(!code.schema().message("T1")->has_machine_code());
  CHECK(anonymous_bytes("r-xp") - before <= std::size_t{32} << 20);
  std::string bytes;
  for (int level = 0; level < count; ++level) {
    bytes.insert(0, std::string{'\x0a', static_cast<char>(bytes.size())});
    if (level % 8 == 0) bytes += from_hex("1001 e01203");
  }
  REQUIRE(tables.parse(bytes));
  CHECK(outcome(code, bytes, {}) == outcome(tables, bytes, {}));
}

TEST_CASE("the fields that take the most code still fit") {
  if (!can_specialize()) return;
  // Maps of the widest type, and numbers so far apart that the jump tables are at their largest.
  std::string source = R"(syntax = "proto3";)";
  for (int type = 0; type < 12; ++type) {
    source += fmt::format("message T{} {{", type);
    for (int index = 0; index < (type == 0 ? 1024 : 128); ++index) {
      const int number = type != 0 && index == 0 ? 1000 + 1025 : 1000 + index;
      source += fmt::format("map<string, T0> f{0} = {0};", number);
    }
    source += "}";
  }
  CHECK(schema_of(source).specialized().message("T0")->has_machine_code());
}

TEST_CASE("where executable memory is denied, the tables serve") {
  if (!can_specialize()) return;
  const Schema schema = tree_schema();
  const pid_t child = fork();
  if (child == 0) {
    if (!deny_executable_memory()) _exit(2);
    const MessageType type = schema.specialized().message("Tree").value();
    const std::string bytes = from_hex("0a03 1a0161");
    _exit(!type.has_machine_code() && type.parse(bytes)->serialize().value() == bytes ? 0 : 1);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
}

TEST_CASE("the environment can ask for code always, or never") {
  if (!can_specialize()) return;
  setenv("DYNMSG_MACHINE_CODE", "always", 1);
  CHECK(tree_schema().message("Tree")->has_machine_code());
  CHECK(tree_schema().specialized().message("Tree")->parse(from_hex("0a00")));
  setenv("DYNMSG_MACHINE_CODE", "never", 1);
  CHECK(!tree_schema().specialized().message("Tree")->has_machine_code());
  unsetenv("DYNMSG_MACHINE_CODE");
}

}  // namespace dynmsg::test
