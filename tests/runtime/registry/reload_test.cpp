// What ThreadSanitizer and AddressSanitizer are to watch. Catch2's assertions are not thread-safe,
// so the threads count their faults.

#include <malloc.h>

#include <array>
#include <atomic>
#include <functional>
#include <thread>

#include <dynmsg/dynmsg.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

// Sanitizers replace the allocator, and then define this.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace dynmsg {
namespace {

std::size_t live_heap_bytes() {
  if (__sanitizer_get_current_allocated_bytes != nullptr) {
    return __sanitizer_get_current_allocated_bytes();
  }
  const struct mallinfo2 heap = ::mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

/// Threads that repeat a job until they are stopped. The job returns whether all was as expected.
class Workers {
 public:
  explicit Workers(const std::function<bool()>& job) {
    for (std::thread& thread : threads_) {
      thread = std::thread([this, job] {
        for (; !stopping_; rounds_.fetch_add(1, std::memory_order_relaxed)) {
          if (!job()) ++faults_;
          std::this_thread::yield();
        }
      });
    }
  }
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() {
    stopping_ = true;
    for (std::thread& thread : threads_) thread.join();
  }

  /// The count is relaxed, so that it orders nothing and hides no race.
  void await_rounds(std::size_t rounds) const {
    while (rounds_.load(std::memory_order_relaxed) < rounds) std::this_thread::yield();
  }
  [[nodiscard]] std::size_t faults() const { return faults_; }

 private:
  std::atomic<bool> stopping_{false};
  std::atomic<std::size_t> rounds_{0};
  std::atomic<std::size_t> faults_{0};
  std::array<std::thread, 3> threads_;
};

SchemaBuilder version_with(std::string_view more) {
  const std::string source =
      fmt::format("syntax = 'proto3'; message Note {{ string text = 1; {} }}", more);
  return SchemaBuilder().add_bytes(test::schema_of(source).to_bytes());
}

TEST_CASE("threads parse and compare through 10,000 reloads, and memory stays flat") {
  constexpr std::size_t reloads = 10'000;
  constexpr std::size_t warm_up = 1'000;
  constexpr std::size_t slack = std::size_t{256} << 10;  // Under 30 bytes for each reload.
  const std::array versions{version_with(""), version_with("int32 count = 2;")};
  const std::string_view bytes = "\x0a\x02hi\x10\x07";
  Registry registry({.refuse = {.wire = true}});
  registry.load("notes", versions[0]).value();

  // Each thread has its own copy of `earlier`, which is often the last holder of its schema.
  const Workers readers(
      [&, earlier = registry.snapshot().message("Note")->parse(bytes).value()]() mutable {
        DynamicMessage note = registry.snapshot().message("Note")->parse(bytes).value();
        const DynamicMessage carried = earlier.convert_to(note.type()).value();
        const bool as_expected = carried == note && carried.hash() == note.hash() &&
                                 (earlier == note) == (earlier.type() == note.type()) &&
                                 earlier.get<std::string_view>("text") == "hi";
        earlier = std::move(note);
        return as_expected;
      });

  std::size_t settled = 0;
  for (std::size_t reload = 1; reload <= reloads; ++reload) {
    if (reload % 100 == 0) registry.remove("spare");
    if (reload % 100 == 50) registry.put("spare", test::schema_of("syntax = 'proto3';")).value();
    registry.load("notes", versions.at(reload % 2)).value();
    if (reload % 100 == 0) readers.await_rounds(reload);
    if (reload == warm_up) settled = live_heap_bytes();
  }
  CHECK(readers.faults() == 0);
  CHECK(live_heap_bytes() < settled + slack);

  // The measure does see schemas that are kept, and sees them go with their last message.
  std::vector<DynamicMessage> kept;
  for (int reload = 0; reload < 300; ++reload) {
    registry.load("notes", versions[0]).value();
    kept.emplace_back(registry.snapshot().message("Note").value());
  }
  CHECK(live_heap_bytes() > settled + 2 * slack);
  kept.clear();
  CHECK(live_heap_bytes() < settled + slack);
}

/// The results of every way to read a message and its schema.
std::string read_everything(const DynamicMessage& message, const DynamicMessage& other) {
  std::string seen;
  const auto note = [&](const auto&... results) { ((seen += fmt::format("{};", results)), ...); };
  const MessageType type = message.type();
  const Schema schema = type.schema();
  const CompareOptions deep{.ignore_unknown_fields = true, .unpack_any = true};
  const std::string bytes = message.serialize().value();

  for (const auto [field, value] : message.fields()) note(message.has(field), value);
  note(message.get<std::string_view>("name"), message.get("unset"), message.which("pick")->name(),
       message.list("numbers").span<std::int32_t>()[1], message.map("counts").get<int>("k39"),
       message.unknown_fields().size(), message.missing_required().size(), message.space_used());
  note(bytes, message.serialized_size(), message.canonical_bytes(deep), message.fingerprint(),
       message.hash(), message.hash(deep), message == other, message.equals(other, deep));
  DynamicMessage merged = other;
  merged.merge(message);
  note(merged, message.convert_to(type).value(), to_json(message).value(), to_text(message).value(),
       unpack_any(message.get<MessageView>("any")).value());
  note(diff(message, other)->size(), check(message).size(),
       Path::compile(type, "..name")->select(message).size(),
       record_changes(type, type, bytes)->size());

  note(type.parse(bytes).value(), from_json(type, R"({"name": "j"})").value(),
       from_text(type, "name: 't'").value(), type.default_instance());
  for (const Field field : type.fields()) {
    note(field.json_name(), field.options(), field.comments().leading, field.default_value());
  }
  note(schema.to_bytes(), schema.messages().size(), schema.enum_type("Tone")->values().size(),
       schema.message("Nothing").error(), incompatibilities(schema, schema).size());
  note(to_proto_source(type), uses_of(type).fields.size(), guess_type(schema, bytes).has_value());
  return seen;
}

TEST_CASE("threads read one message and schema with every const operation") {
  const auto make = [](std::string_view name) {
    const Schema schema = test::schema_of(R"(syntax = "proto3"; import "google/protobuf/any.proto";
        enum Tone { LOW = 0; HIGH = 1; }
        message All {
          // What it is called.
          string name = 1 [deprecated = true];
          repeated int32 numbers = 2; map<string, int32> counts = 3; repeated All parts = 4;
          oneof pick { Tone tone = 5; double level = 6; }
          google.protobuf.Any any = 7; All unset = 8;
        })");
    const MessageType type = schema.message("All").value();
    DynamicMessage message = type.parse("\x78\x01").value();
    message.merge(from_text(type, R"(numbers: [1, 2] parts { name: "p" } tone: HIGH
        any { [type.googleapis.com/All] { name: "inner" } })")
                      .value());
    message.set("name", name);
    // Enough for the map to have an index.
    for (int key = 0; key < 40; ++key)
      message.mutable_map("counts").set(fmt::format("k{}", key), key);
    return message;
  };
  const DynamicMessage message = make("shared");
  const DynamicMessage other = make("other");
  // The threads come first, so that they also share whatever is set up on first use.
  std::array<std::string, 3> results;
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (std::string& result : results) {
    threads.emplace_back([&] {
      for (int round = 0; round < 5; ++round) result = read_everything(message, other);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const std::string& result : results) CHECK(result == read_everything(message, other));
}

TEST_CASE("threads look types up while a follower's thread and refresh reload them") {
  const test::TempFolder folder;
  const auto write = [&](int number) {
    test::write_file(folder / "a.proto",
                     fmt::format("syntax = 'proto3'; message A {{ int32 x = {}; }}", number));
  };
  write(1);
  const Registry registry;
  FolderFollower follower(registry, folder.path(), {.interval = std::chrono::milliseconds(1)});
  const Workers readers([&] { return registry.snapshot().message("A").has_value(); });
  for (int number = 2; number <= 50; ++number) {
    write(number);
    follower.refresh();
    REQUIRE(registry.snapshot().message("A")->field("x").number() == number);
  }
  readers.await_rounds(10);
  CHECK(readers.faults() == 0);
}

}  // namespace
}  // namespace dynmsg
