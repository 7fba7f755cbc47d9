#include <chrono>
#include <future>
#include <vector>

#include <dynmsg/remote.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace dynmsg {
namespace {

using namespace std::chrono_literals;

Schema first_version() { return test::schema_of("syntax = 'proto3'; message A { int32 x = 1; }"); }
Schema second_version() { return test::schema_of("syntax = 'proto3'; message A { bytes x = 1; }"); }

bool holds(const Registry& registry, const Schema& schema) {
  return registry.snapshot().message("A").value() == schema.message("A").value();
}

TEST_CASE("a poller puts each new version, and keeps the last while the server is down") {
  const Error down(ErrorCode::io, "down");
  const Registry registry;
  Result<Schema> served = down;
  std::vector<bool> events;
  SchemaPoller poller(
      registry, "remote", [&] { return served; },
      {.interval = 0ms, .on_event = [&](const Result<void>& event) { events.push_back(!!event); }});
  CHECK(registry.snapshot().plugins().empty());

  served = first_version();
  CHECK(poller.refresh());
  const auto generation = registry.snapshot().generation();
  served = first_version();
  CHECK(poller.refresh());
  served = down;
  CHECK(poller.refresh().error().message() == "down");
  CHECK(registry.snapshot().generation() == generation);
  CHECK(holds(registry, first_version()));

  served = second_version();
  CHECK(poller.refresh());
  CHECK(holds(registry, second_version()));
  CHECK(events == std::vector{false, true, false, true});
}

TEST_CASE("a poller's thread fetches, and reports what the registry refuses") {
  const Registry registry({.refuse = {.wire = true}});
  int fetches = 0;
  std::promise<ErrorCode> refusal;
  {
    const SchemaPoller poller(registry, "remote",
                              [&] { return ++fetches == 3 ? second_version() : first_version(); },
                              {.interval = 1ms, .on_event = [&](const Result<void>& event) {
                                 if (!event) refusal.set_value(event.error().code());
                               }});
    CHECK(refusal.get_future().get() == ErrorCode::invalid_schema);
  }
  CHECK(holds(registry, first_version()));
}

}  // namespace
}  // namespace dynmsg
