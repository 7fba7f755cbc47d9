// Validates messages in several ways, and prints the outcomes for compare.js to judge.
// usage: rules_runner SCHEMA NOW_IN_SECONDS < LINES, each a type's name and a message in hex

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <iostream>
#include <map>
#include <new>
#include <string>
#include <vector>

#include <dynmsg/json_writer.hpp>
#include <dynmsg/rules.hpp>

namespace {
thread_local std::size_t allocations = 0;
}  // namespace

// Sanitizers bring operators of their own, which these would half replace.
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define DYNMSG_SANITIZED
#endif
#endif
#if !defined(DYNMSG_SANITIZED) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
void* operator new(std::size_t size) {
  ++allocations;
  if (void* block = std::malloc(size + 1)) return block;
  throw std::bad_alloc();
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }
#endif

namespace {

using dynmsg::Result;
using dynmsg::Validator;
using Outcome = Result<std::vector<dynmsg::Violation>>;

struct Validators {
  Result<Validator> usual;
  Result<Validator> only_cel;
  Result<Validator> only_native;  // No expression fits its limit.
};

struct Case {
  const Validators* validators;
  dynmsg::DynamicMessage message;
};

void write(dynmsg::JsonWriter& json, const char* key, const Outcome& outcome) {
  json.key(key);
  if (!outcome) {
    json.value(outcome.error().to_string());
    return;
  }
  json.begin_array();
  for (const auto& [path, rule_id, message, for_key] : *outcome) {
    json.begin_array().value(path).value(rule_id).value(message).value(for_key).end();
  }
  json.end();
}

std::string outcomes_of(const std::vector<Case>& cases, dynmsg::QueryTime now) {
  dynmsg::JsonWriter json;
  dynmsg::QueryArena arena;
  json.begin_array();
  for (const auto& [validators, message] : cases) {
    const auto& [usual, only_cel, only_native] = *validators;
    json.begin_object();
    if (!usual) {
      json.member("refused", usual.error().to_string()).end();
      continue;
    }
    write(json, "usual", usual->validate(message, arena, {.now = now}));
    write(json, "first", usual->validate(message, {.max_violations = 1, .now = now}));
    write(json, "only_cel", only_cel->validate(message, arena, {.now = now}));
    if (only_native) write(json, "only_native", only_native->validate(message, {.now = now}));
    const std::size_t before = allocations;
    (void)usual->validate(message, arena, {.now = now});
    json.member("allocations", allocations - before).end();
  }
  return json.end().take();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const auto schema = dynmsg::Schema::load(argv[1]).value();
  // Its types are equal to the validators', and not the same.
  const auto twin = dynmsg::Schema::load(argv[1]).value();
  const dynmsg::QueryTime now{.seconds = std::stoll(argv[2])};
  std::map<std::string, Validators> validators;
  std::vector<Case> cases;
  for (std::string name, hex; std::cin >> name >> hex;) {
    const dynmsg::MessageType type = schema.message(name).value();
    if (!validators.contains(name)) {
      validators.emplace(name, Validators{Validator::compile(type),
                                          Validator::compile(type, {.native_checks = false}),
                                          Validator::compile(type, {.limits = {.max_cost = 0}})});
    }
    std::string bytes;
    for (std::size_t at = 2; at < hex.size(); at += 2) {
      bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
    }
    const dynmsg::MessageType own = cases.size() % 8 == 0 ? twin.message(name).value() : type;
    cases.push_back({&validators.at(name), own.parse(bytes).value()});
  }
  auto other = std::async(std::launch::async, [&] { return outcomes_of(cases, now); });
  const std::string own = outcomes_of(cases, now);
  std::cout << '[' << own << ',' << other.get() << "]\n";
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 2;
}
