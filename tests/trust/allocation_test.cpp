// Each scenario runs again and again, with its first allocation failing, then its second, and so
// on.

#include <cstdlib>
#include <functional>
#include <new>

#include "tests/support/kitchen.hpp"

namespace {

long live_blocks = 0;
long until_failure = -1;  // Negative: none is to come.

void* allocate(std::size_t size, std::size_t alignment = alignof(std::max_align_t)) noexcept {
  const bool fails = until_failure == 0;
  if (until_failure >= 0) --until_failure;
  if (fails) return nullptr;
  ++live_blocks;
  return std::aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

void release(void* block) noexcept {
  if (block != nullptr) --live_blocks;
  std::free(block);
}

}  // namespace

// The sanitizers replace each form by itself, so none may be left to its default.
void* operator new(std::size_t size) {
  if (void* block = allocate(size)) return block;
  throw std::bad_alloc();
}
void* operator new[](std::size_t size) { return operator new(size); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return allocate(size); }
void* operator new[](std::size_t size, const std::nothrow_t&) noexcept { return allocate(size); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  if (void* block = allocate(size, static_cast<std::size_t>(alignment))) return block;
  throw std::bad_alloc();
}
void operator delete(void* block, std::align_val_t) noexcept { release(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { release(block); }
void operator delete(void* block) noexcept { release(block); }
void operator delete[](void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t) noexcept { release(block); }
void operator delete[](void* block, std::size_t) noexcept { release(block); }

namespace dynmsg::test {
namespace {

namespace fs = std::filesystem;

/// A run gives the right result or reports the lack of memory, and leaks nothing. `after` learns
/// whether it succeeded.
void fail_each_allocation(
    const std::function<std::string()>& scenario,
    const std::function<void(bool)>& after = [](bool) {}) {
  const std::string expected = scenario();
  after(true);
  long failures = 0;
  for (long index = 0;; ++index) {
    const long live_before = live_blocks;
    bool succeeded = false;
    bool wrong = false;
    until_failure = index;
    try {
      wrong = scenario() != expected;
      succeeded = true;
    } catch (const std::bad_alloc&) {
      ++failures;
    } catch (const Exception& exception) {
      wrong = exception.error().code() != ErrorCode::limit_exceeded;
    }
    const bool was_last = std::exchange(until_failure, -1) >= 0;
    const long leaked = live_blocks - live_before;
    CAPTURE(index);
    REQUIRE(!wrong);
    REQUIRE(leaked <= 0);
    after(succeeded);
    if (was_last) break;
  }
  CHECK(failures > 0);
}

DynamicMessage sample() {
  DynamicMessage message = from_text(kitchen("Open"), R"(
      count: 1 numbers: [1, 2, 3] words: ["a", "b"] children { picked { word: "w" } }
      parts { key: 2 value { child { flag: true } } }
      extra { [type.googleapis.com/Open] { totals { key: "k" value: 1 } } })")
                               .value();
  message.set("blob", std::string(3000, 'x'));
  for (int key = 0; key < 40; ++key) message.mutable_map("totals").set(std::to_string(key), key);
  return message.type().parse(message.serialize().value() + from_hex("9b06 0801 9c06")).value();
}

}  // namespace

TEST_CASE("reading and writing each format survive a failure of any allocation") {
  const DynamicMessage message = sample();
  for (const Format format : {Format::binpb, Format::json, Format::txtpb}) {
    CAPTURE(to_string(format));
    fail_each_allocation([&] {
      DynamicMessage read(message.type());
      const std::string bytes = encode(message, format).value();
      const Result<void> cut = decode(read, std::string_view(bytes).substr(0, 999), format);
      if (cut.error().code() == ErrorCode::limit_exceeded) cut.value();
      decode(read, bytes, format).value();
      return cut.error().to_string() + read.canonical_bytes({.unpack_any = true});
    });
  }
}

TEST_CASE("an edit that runs out of memory leaves a sound message") {
  const DynamicMessage original = sample();
  const Path path = Path::compile(original.type(), "..child").value();
  fail_each_allocation([&] {
    DynamicMessage message = original;
    try {
      message.mutable_message("child").merge(message);
      message.mutable_list("children").add(message);
      message.mutable_map("parts").set(2, message);
      message.set("totals", message.get("totals"));
      message.copy_from(message.get<MessageView>("child"));
      path.set_text(message, "words: 'x'").value();
      message.clear("parts");
    } catch (const std::bad_alloc&) {
      message.merge(original);
      if (message.type().parse(message.serialize().value()).value() != message)
        return std::string();
      throw;
    }
    return std::to_string(diff(original, message)->size()) + message.canonical_bytes();
  });
}

TEST_CASE("a writer that runs out of memory leaves the old file, and nothing beside it") {
  const DynamicMessage message = sample();
  const TempFolder folder;
  const fs::path file = folder / "out.tfrecord.gz";
  fail_each_allocation(
      [&] {
        write_message(message, file).value();
        return std::string();
      },
      [&](bool succeeded) {
        REQUIRE(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
        REQUIRE((succeeded ? read_message(message.type(), file).value() == message
                           : read_file(file) == "old"));
        write_file(file, "old");
      });
}

TEST_CASE("a reader that runs out of memory leaks nothing") {
  const TempFolder folder;
  const fs::path file = folder / "in.delimited.zst";
  RecordWriter writer = RecordWriter::create(file).value();
  for (const char* record : {"one", "a second record, which is longer", "three"}) {
    writer.write(record).value();
  }
  writer.finish().value();
  fail_each_allocation([&] {
    const std::string token = RecordReader::open(file)->next_batch(1)->tokens()[0];
    return RecordReader::open(file, {.resume_token = token})->next_batch(5)->records().back();
  });
}

TEST_CASE("loading a descriptor set survives a failure of any allocation") {
  const std::string set = schema_of(R"(
      syntax = "proto2";
      message A { map<string, A> m = 1; oneof o { E e = 2; } extensions 5; }
      enum E { X = 0; }
      extend A { repeated int32 x = 5 [packed = true]; })")
                              .to_bytes();
  fail_each_allocation([&] { return Schema::from_bytes(set)->to_bytes(); });
}

}  // namespace dynmsg::test
