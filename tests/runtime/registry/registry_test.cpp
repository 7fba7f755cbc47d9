#include <dynmsg/registry.hpp>

#include <fcntl.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include <condition_variable>
#include <fstream>
#include <mutex>
#include <random>
#include <set>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/message.hpp>
#include <dynmsg/wire.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace dynmsg {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;
using test::contains;
using test::write_file;

std::string proto2(std::string_view body) { return "syntax = 'proto2';\n" + std::string(body); }

SchemaBuilder source(std::string_view name, std::string_view body) {
  return SchemaBuilder().add_source(name, proto2(body));
}

constexpr std::string_view host_body =
    "package host; message Event { optional string topic = 1; extensions 100 to 199; }";
constexpr std::string_view audit_body = R"(package audit; import "host.proto";
    message Stamp { optional string user = 1; }
    extend host.Event { optional Stamp stamp = 100; })";

Schema host_schema() { return source("host.proto", host_body).build().value(); }

std::size_t field_count(const Registry& registry, std::string_view type) {
  return registry.snapshot().message(type)->fields().size();
}

TEST_CASE("a snapshot keeps what it saw while plugins are added, replaced and removed") {
  Registry registry;
  const RegistrySnapshot empty = registry.snapshot();
  registry.load("a", source("a.proto", "message A { optional int32 x = 1; }")).value();
  const RegistrySnapshot first = registry.snapshot();
  registry.load("a", source("a.proto", "message A {}")).value();
  const RegistrySnapshot second = registry.snapshot();
  CHECK(registry.remove("a"));
  CHECK_FALSE(registry.remove("a"));

  CHECK(empty.plugins().empty());
  CHECK(first.plugins() == Names{"a"});
  CHECK(first.message("A")->fields().size() == 1);
  CHECK(second.message("A")->fields().empty());
  CHECK(second.generation() == 2);
  CHECK(registry.snapshot().generation() == 3);
  CHECK(registry.snapshot().message("A").error().code() == ErrorCode::not_found);
  CHECK(registry.snapshot().schema("a").error().code() == ErrorCode::not_found);
}

TEST_CASE("a failed load changes nothing") {
  Registry registry({.host = host_schema()});
  registry.load("a", source("a.proto", "message A { optional int32 x = 1; }")).value();
  const Result<void> faulty =
      registry.load("a", source("a.proto", "message A { optional B x = 1; }"));
  CHECK(faulty.error().place().line == 2);
  CHECK_FALSE(registry.load("b", SchemaBuilder().add_bytes("\x0a\x7f")));
  CHECK_FALSE(registry.load("c", SchemaBuilder()));
  CHECK_FALSE(registry.put("", host_schema()));
  CHECK_FALSE(registry.remove(""));
  CHECK(registry.snapshot().generation() == 1);
  CHECK(registry.snapshot().plugins() == Names{"a"});
  CHECK(field_count(registry, "A") == 1);
}

TEST_CASE("readers and other writers go on while a load is stuck") {
  const test::TempFolder folder;
  const fs::path pipe = folder / "slow.binpb";
  REQUIRE(::mkfifo(pipe.c_str(), 0600) == 0);
  Registry registry;
  bool loaded = false;
  std::thread loader(
      [&] { loaded = registry.load("slow", SchemaBuilder().add_path(pipe)).has_value(); });
  // This returns once the load has opened the other end.
  const int writer = ::open(pipe.c_str(), O_WRONLY);

  CHECK(registry.load("quick", source("q.proto", "message Q {}")));
  CHECK(registry.snapshot().plugins() == Names{"quick"});

  const std::string set = host_schema().to_bytes();
  CHECK(::write(writer, set.data(), set.size()) == std::ssize(set));
  ::close(writer);
  loader.join();
  CHECK(loaded);
  CHECK(registry.snapshot().plugins() == Names{"quick", "slow"});
}

TEST_CASE("a message outlives its plugin and the registry") {
  std::optional<DynamicMessage> message;
  {
    Registry registry;
    registry.load("a", source("a.proto", "message A { optional string s = 1; }")).value();
    message = registry.snapshot().message("A")->parse("\x0a\x02hi").value();
    registry.remove("a");
  }
  message->set("s", message->get<std::string>("s") + "!");
  CHECK(message->serialize().value() == "\x0a\x03hi!");
}

TEST_CASE("a name that two plugins define differently is ambiguous, and one they share is not") {
  Registry registry;
  const std::string_view file = GENERATE("a.proto", "b.proto");
  registry
      .load("a",
            source("a.proto", "package p; message Same {} message T { optional int32 x = 1; }"))
      .value();
  registry.load("b", source(file, "package p; message Same {} message T { optional bool x = 1; }"))
      .value();
  const RegistrySnapshot now = registry.snapshot();
  for (const std::string_view name : {"p.T", ".p.T", "T"}) {
    const Error error = now.message(name).error();
    CHECK(error.code() == ErrorCode::ambiguous);
    CHECK(error.message() == R"(p.T is defined differently by "a" and "b")");
  }
  CHECK(now.schema("b")->message("T")->field("x").kind() == FieldKind::boolean);
  CHECK(now.plugin_of("Same").value() == "a");
  registry.remove("a");
  CHECK(registry.snapshot().plugin_of("T").value() == "b");
}

TEST_CASE("a suffix finds a type only if one full name has it") {
  Registry registry;
  registry.load("a", source("a.proto", "package a; message Thing {}")).value();
  registry.load("b", source("b.proto", "package b; message Thing {}")).value();
  const RegistrySnapshot now = registry.snapshot();
  CHECK(now.message("Thing").error().code() == ErrorCode::ambiguous);
  CHECK(now.message(".Thing").error().code() == ErrorCode::not_found);
  CHECK(now.message("").error().code() == ErrorCode::not_found);
  CHECK(contains(now.message("b.Thinh").error().hint(), "b.Thing"));
}

TEST_CASE("an imported type is found in the plugin that defines it") {
  Registry registry;
  SchemaBuilder definer = source("host.proto", host_body);
  if (GENERATE(false, true)) {
    definer.add_source("api.proto", proto2("package host; import 'host.proto';"));
  }
  registry.load("z", definer).value();
  // The importer sorts first, and its extension makes its version differ.
  registry.load("audit", source("audit.proto", audit_body).add_schema(host_schema())).value();
  CHECK(registry.snapshot().plugin_of("host.Event").value() == "z");
  CHECK(field_count(registry, "host.Event") == 1);
  registry.remove("z");
  CHECK(registry.snapshot().plugin_of("host.Event").value() == "audit");
}

TEST_CASE("a type in a plugin's second file still counts as its own") {
  Registry registry;
  registry.load("a", source("a.proto", "package p; message T { optional int32 x = 1; }")).value();
  registry
      .load("b", source("types.proto", "package p; message T {}")
                     .add_source("b.proto", proto2("package b; import 'types.proto';")))
      .value();
  CHECK(registry.snapshot().message("p.T").error().code() == ErrorCode::ambiguous);
}

TEST_CASE("plugins import the host's schema and extend it, each for itself") {
  Registry registry({.host = host_schema()});
  registry.load("audit", source("audit.proto", audit_body)).value();
  registry
      .load("rival", source("rival.proto", R"(package rival; import "host.proto";
      extend host.Event { optional int32 rank = 100; })"))
      .value();
  const RegistrySnapshot now = registry.snapshot();
  const MessageType plain = now.message("Event").value();
  CHECK(plain == host_schema().message("Event").value());
  CHECK(now.plugin_of("Event").value().empty());
  CHECK(now.plugin_of("Stamp").value() == "audit");

  DynamicMessage stamped(now.schema("audit")->message("Event").value());
  stamped.mutable_message("audit.stamp").set("user", "ada");
  const DynamicMessage in_host = stamped.convert_to(plain).value();
  CHECK(in_host.unknown_fields().size() == 1);
  CHECK(in_host.convert_to(stamped.type()).value() == stamped);
}

TEST_CASE("a plugin may carry another version of the host's file") {
  Registry registry({.host = host_schema()});
  const SchemaBuilder stale =
      source("host.proto", "package host; message Event { extensions 100; }");
  registry.load("audit", source("audit.proto", audit_body).add_schema(stale.build().value()))
      .value();
  CHECK(registry.snapshot().message("host.Event")->find_field("topic"));
}

TEST_CASE("a registry refuses a reload that does the harm it was told to refuse") {
  Registry registry({.refuse = {.wire = true, .values = true}});
  registry.load("a", source("a.proto", "message A { optional int64 x = 1; }")).value();
  const Error error =
      registry.load("a", source("a.proto", "message A { optional int32 x = 1; }")).error();
  CHECK(error.code() == ErrorCode::invalid_schema);
  CHECK(error.place().path == "A.x");
  CHECK(contains(error.message(), "int64 became int32"));
  CHECK(registry.snapshot().generation() == 1);
  // A new name breaks only JSON.
  CHECK(registry.load("a", source("a.proto", "message A { optional int64 y = 1; }")));
  registry.remove("a");
  CHECK(registry.load("a", source("a.proto", "message B {}")));
}

TEST_CASE("a plugin that stops importing the host breaks nothing") {
  Registry registry({.host = host_schema(), .refuse = {.wire = true, .json = true}});
  registry.load("a", source("a.proto", "import 'host.proto'; message A {}")).value();
  CHECK(registry.load("a", source("a.proto", "message A {}")));
}

TEST_CASE("equal types that differ in a JSON name are ambiguous") {
  const auto look_up = [](std::string_view one, std::string_view other) {
    const std::string top = "message Top { optional Top top = 1; map<int32, Part> parts = 2; }";
    Registry registry;
    registry.load("a", source("a.proto", top + std::string(one))).value();
    registry.load("b", source("b.proto", top + std::string(other))).value();
    const RegistrySnapshot now = registry.snapshot();
    REQUIRE(now.schema("a")->message("Top").value() == now.schema("b")->message("Top").value());
    const Result<MessageType> type = now.message("Top");
    REQUIRE(now.plugin_of("Top").has_value() == type.has_value());
    if (type) return std::string("found");
    REQUIRE(type.error().code() == ErrorCode::ambiguous);
    return std::string(type.error().message());
  };
  const auto field = [](std::string_view options) {
    return fmt::format("message Part {{ optional int32 a_b = 1 {}; }}", options);
  };
  CHECK(look_up(field(""), field("[json_name = 'aB']")) == "found");
  CHECK(look_up(field(""), field("[json_name = 'x']")) ==
        R"(Top is defined differently by "a" and "b": the JSON name of Part.a_b differs)");

  const auto aliases = [](std::string_view values) {
    return fmt::format(
        "message Part {{ optional E e = 1; }} enum E {{ option allow_alias = true; {} }}", values);
  };
  CHECK(look_up(aliases("Z = 0; A = 1; B = 1;"), aliases("Z = 0; A = 1; B = 1;")) == "found");
  CHECK(contains(look_up(aliases("Z = 0; A = 1; B = 1;"), aliases("Z = 0; B = 1; A = 1;")),
                 "the JSON name of A differs"));
}

TEST_CASE("equal types that differ in the JSON name of an enum value are ambiguous") {
  const auto plugin = [](std::string_view json_name) {
    constexpr std::string_view text = R"(
        edition = "2026"; import option "google/protobuf/json_options.proto";
        message Top {{ Side side = 1; }}
        enum Side {{ SIDE_LEFT = 0 [(pb.enumvalue.json).string = "{}"]; }})";
    return SchemaBuilder().add_source("top.proto", fmt::format(text, json_name));
  };
  Registry registry;
  registry.load("a", plugin("port")).value();
  registry.load("b", plugin("port")).value();
  CHECK(registry.snapshot().message("Top"));
  registry.load("b", plugin("left")).value();
  CHECK(contains(registry.snapshot().message("Top").error().message(),
                 "the JSON name of SIDE_LEFT differs"));
}

TEST_CASE("snapshots stay right through many changes") {
  const Schema schema = host_schema();
  Registry registry;
  std::set<std::string> model;
  std::vector<std::pair<RegistrySnapshot, Names>> kept;
  std::mt19937 random(1);
  for (int step = 0; step < 2000; ++step) {
    const std::string name = std::to_string(random() % 200);
    if (random() % 3 == 0) {
      REQUIRE(registry.remove(name) == (model.erase(name) == 1));
    } else {
      registry.put(name, schema).value();
      model.insert(name);
    }
    if (step % 50 == 0) kept.emplace_back(registry.snapshot(), Names(model.begin(), model.end()));
  }
  for (const auto& [snapshot, names] : kept) CHECK(snapshot.plugins() == names);
}

/// A folder that is followed by hand.
struct Followed {
  /// The events since the last call, such as `loaded a`.
  Names refresh() {
    follower.refresh();
    return std::exchange(events, {});
  }
  Names write(std::string_view name, std::string_view content) {
    write_file(folder / name, content);
    return refresh();
  }
  void note(const FolderEvent& event) {
    const Names verbs{"loaded ", "removed ", "failed "};
    events.push_back(verbs.at(static_cast<std::size_t>(event.kind)) + event.plugin);
    if (event.error) fault = event.error->to_string();
  }

  test::TempFolder folder;
  Registry registry{{.host = host_schema()}};
  Names events;
  std::string fault;
  FolderFollower follower{registry,
                          folder.path(),
                          {.interval = {}, .on_event = [this](const auto& event) { note(event); }}};
};

TEST_CASE_METHOD(Followed, "a followed folder adds, replaces and removes plugins") {
  CHECK(write("a.proto", proto2("message A { optional int32 x = 1; }")) == Names{"loaded a"});
  CHECK(write("audit.PROTO", proto2(audit_body)) == Names{"loaded audit"});
  CHECK(write("notes.txt", "?").empty());
  CHECK(write(".a.proto", "?").empty());
  // Of the same size, and maybe within the same tick of the clock.
  CHECK(write("a.proto", proto2("message A { optional int32 y = 1; }")) == Names{"loaded a"});
  CHECK(registry.snapshot().message("A")->find_field("y"));
  fs::remove(folder / "a.proto");
  CHECK(refresh() == Names{"removed a"});
  CHECK(registry.snapshot().plugins() == Names{"audit"});
}

TEST_CASE("a followed file that was refused loads once the host removes its plugin") {
  const test::TempFolder folder;
  Registry registry({.refuse = {.values = true}});
  write_file(folder / "a.proto", proto2("message A { optional int64 x = 1; }"));
  FolderFollower follower(registry, folder.path(), {.interval = {}});
  write_file(folder / "a.proto", proto2("message A { optional int32 x = 1; }"));
  follower.refresh();
  CHECK(registry.snapshot().message("A")->field("x").kind() == FieldKind::int64);
  registry.remove("a");
  follower.refresh();
  CHECK(registry.snapshot().message("A")->field("x").kind() == FieldKind::int32);
}

TEST_CASE("a plugin may drop an import that another still has, but not a type of its own") {
  const auto common = [] { return source("common.proto", "message Address {}"); };
  const auto importer = [&] {
    return common().add_source("a.proto", proto2("import 'common.proto'; message A {}"));
  };
  Registry registry({.refuse = {.wire = true}});
  registry.load("a", importer()).value();
  CHECK_FALSE(registry.load("a", source("a.proto", "message A {}")));
  registry.load("common", common()).value();
  CHECK_FALSE(registry.load("common", source("common.proto", "message Other {}")));
  CHECK(registry.load("a", source("a.proto", "message A {}")));
}

TEST_CASE_METHOD(Followed, "a change to an imported source reloads its importer") {
  fs::create_directory(folder / "parts");
  write("parts/part.proto", proto2("message Part {}"));
  write("a.proto", proto2("import 'parts/part.proto'; message A { optional Part part = 1; }"));
  CHECK(write("parts/part.proto", proto2("message Part { optional int32 x = 1; }")) ==
        Names{"loaded a"});
  CHECK(field_count(registry, "Part") == 1);
}

TEST_CASE_METHOD(Followed, "a file that is cut at any byte leaves the last good version") {
  const std::string set =
      source("base.proto", "message Base {}")
          .add_source("top.proto",
                      proto2("import 'base.proto'; message A { optional Base b = 1; }"))
          .build()
          ->to_bytes();
  const std::string text = proto2("message Base {}\nmessage A { optional Base b = 1; }");
  const bool is_set = GENERATE(true, false);
  const std::string name = is_set ? "a.binpb" : "a.proto";
  const std::string& whole = is_set ? set : text;
  REQUIRE(write(name, whole) == Names{"loaded a"});
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CAPTURE(size);
    REQUIRE(write(name, whole.substr(0, size)) == Names{"failed a"});
    REQUIRE(contains(fault, name));
    REQUIRE(refresh().empty());
    REQUIRE(field_count(registry, "A") == 1);
    REQUIRE(write(name, whole) == Names{"loaded a"});
  }
}

TEST_CASE_METHOD(Followed, "a newer set that is cut between two files is told from a whole one") {
  const auto set_with = [](std::string_view base, std::string_view top) {
    return source("base.proto", base).add_source("top.proto", proto2(top)).build()->to_bytes();
  };
  write("a.binpb", set_with("message Base {}", "import 'base.proto'; message A {}"));
  const std::string_view newer_base = "message Base { optional int32 x = 1; }";
  CHECK(write("a.binpb", source("base.proto", newer_base).build()->to_bytes()) ==
        Names{"failed a"});
  CHECK(contains(fault, "it ends before top.proto"));
  CHECK(field_count(registry, "Base") == 0);

  // Dropping an import and renaming a file are no cuts.
  CHECK(write("a.binpb", source("top.proto", "message A {}").build()->to_bytes()) ==
        Names{"loaded a"});
  CHECK(write("a.binpb", source("new.proto", "message A {}").build()->to_bytes()) ==
        Names{"loaded a"});
}

TEST_CASE_METHOD(Followed, "a first version that ends after the host's files is not loaded") {
  CHECK(write("audit.binpb", host_schema().to_bytes()) == Names{"failed audit"});
  CHECK(write("empty.proto", "") == Names{"failed empty"});
  CHECK(registry.snapshot().plugins().empty());
}

TEST_CASE_METHOD(Followed, "two files for one plugin are reported") {
  write("a.proto", proto2("message A {}"));
  CHECK(write("a.binpb", source("b.proto", "message B {}").build()->to_bytes()) ==
        Names{"failed a"});
  CHECK(registry.snapshot().message("A"));
  fs::remove(folder / "a.proto");
  CHECK(refresh() == Names{"loaded a"});
  CHECK(registry.snapshot().message("B"));
}

TEST_CASE_METHOD(Followed, "a folder that cannot be read is reported once and removes nothing") {
  write("a.proto", proto2("message A {}"));
  fs::remove_all(folder.path());
  CHECK(refresh() == Names{"failed "});
  CHECK(refresh().empty());
  CHECK(registry.snapshot().plugins() == Names{"a"});
}

TEST_CASE_METHOD(Followed, "a rollback to an earlier good version is no cut") {
  const auto as_set = [](const SchemaBuilder& files) { return files.build()->to_bytes(); };
  const auto base = [] { return source("base.proto", "message A {}"); };
  const std::string first = proto2("message A {}\n");
  const bool is_set = GENERATE(true, false);
  const std::string name = is_set ? "a.binpb" : "a.proto";
  const std::string second = first + "message B {}\n";
  const auto with_b = [&] { return base().add_source("b.proto", proto2("message B {}")); };
  const Names versions = is_set
                             ? Names{as_set(base()), as_set(with_b()),
                                     as_set(with_b().add_source("c.proto", proto2("message C {}")))}
                             : Names{first, second, second + "message C {}\n"};
  for (const std::size_t version : {0, 2, 0, 2}) {
    REQUIRE(write(name, versions[version]) == Names{"loaded a"});
    CHECK(registry.snapshot().message("C").has_value() == (version == 2));
  }
  // This one was never whole.
  CHECK(write(name, versions[1]) == Names{"failed a"});
  CHECK(write(name, versions[0]) == Names{"loaded a"});
}

TEST_CASE_METHOD(Followed, "an imported source may be rolled back, but not cut") {
  const std::string first = proto2("message Part {}\n");
  fs::create_directory(folder / "parts");
  write("parts/part.proto", first);
  write("parts/all.proto", proto2("import 'part.proto';"));
  write("other.proto", proto2("message Other {}"));
  REQUIRE(write("a.proto", proto2("import 'parts/all.proto'; message A {}")) == Names{"loaded a"});
  CHECK(write("parts/part.proto", first + "message B {} message C {}") == Names{"loaded a"});
  CHECK(write("parts/part.proto", first + "message B {}") == Names{"failed a"});
  CHECK(contains(fault, "parts/part.proto holds only the first"));
  write_file(folder / "a.proto", proto2("import 'parts/all.proto'; message Renamed {}"));
  CHECK(write("parts/part.proto", first) == Names{"loaded a"});
}

/// Takes a folder's permissions away, and binds the calling thread by them even if it is root's.
class Unreadable {
 public:
  explicit Unreadable(fs::path folder) : folder_(std::move(folder)) {
    fs::permissions(folder_, fs::perms::none);
    if (::geteuid() == 0) ::setfsuid(65534);
  }
  Unreadable(const Unreadable&) = delete;
  Unreadable& operator=(const Unreadable&) = delete;
  ~Unreadable() {
    ::setfsuid(::geteuid());
    ::chmod(folder_.c_str(), 0755);
  }

 private:
  fs::path folder_;
};

TEST_CASE_METHOD(Followed,
                 "an unreadable subfolder is reported once and stops only its importers") {
  fs::permissions(folder.path(), fs::perms::all);
  fs::create_directories(folder / "parts/locked");
  write("parts/locked/secret.proto", proto2("message Secret {}"));
  write("parts/open.proto", proto2("message Open {}"));
  write("a.proto", proto2("import 'parts/locked/secret.proto'; message A {}"));
  {
    const Unreadable locked(folder / "parts/locked");
    CHECK(write("b.proto", proto2("import 'parts/open.proto'; message B {}")) ==
          Names{"failed ", "failed a", "loaded b"});
    CHECK(refresh().empty());
    CHECK(registry.snapshot().plugins() == Names{"a", "b"});
    fs::remove(folder / "b.proto");
    CHECK(refresh() == Names{"removed b"});
  }
  CHECK(refresh() == Names{"loaded a"});
}

/// Bytes that the process has read so far.
std::size_t bytes_read() {
  std::ifstream counters("/proc/self/io");
  std::string label;
  std::size_t count = 0;
  counters >> label >> count;
  REQUIRE(label == "rchar:");
  return count;
}

TEST_CASE_METHOD(Followed, "a look reads each file a few times, however many there are") {
  std::size_t size = 0;
  for (int number = 0; number < 100; ++number) {
    const std::string text = proto2(fmt::format("message M{} {{}}{:1000}", number, ""));
    write_file(folder / fmt::format("p{}.proto", number), text);
    size += text.size();
  }
  const std::size_t before = bytes_read();
  CHECK(refresh().size() == 100);
  CHECK(bytes_read() - before < 5 * size);
}

TEST_CASE("a follower's thread notices a new file by itself") {
  const test::TempFolder folder;
  write_file(folder / "a.proto", proto2("message A {}"));
  const Registry registry;
  std::mutex mutex;
  std::condition_variable changed;
  const FolderFollower follower(registry, folder.path(),
                                {std::chrono::milliseconds(2), [&](const FolderEvent&) {
                                   const std::scoped_lock lock(mutex);
                                   changed.notify_all();
                                 }});
  CHECK(registry.snapshot().plugins() == Names{"a"});
  write_file(folder / "b.proto", proto2("message B {}"));
  std::unique_lock lock(mutex);
  CHECK(changed.wait_for(lock, std::chrono::minutes(1), [&] {
    return registry.snapshot().plugins() == Names{"a", "b"};
  }));
}

}  // namespace
}  // namespace dynmsg
