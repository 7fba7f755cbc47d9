// libFuzzer's entry points. DYNMSG_FUZZ_TARGET names the target. If DYNMSG_FUZZ_SEEDS names a
// folder, the target's seeds are written there first.

#include <cstdlib>
#include <fstream>
#include <map>

#include "tests/fuzz/target.hpp"

namespace {

const dynmsg::fuzz::Target* target = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace dynmsg::fuzz;
  const std::map<std::string_view, const Target*> targets{
      {"wire", &wire},         {"json", &json},
      {"text", &text},         {"paths", &paths},
      {"schemas", &schemas},   {"framing", &framing},
      {"tokens", &tokens},     {"projection", &projection},
      {"cel_text", &cel_text}, {"cel_eval", &cel_eval},
      {"mcap", &mcap},         {"envelope", &envelope},
      {"programs", &programs}};
  const char* name = std::getenv("DYNMSG_FUZZ_TARGET");
  if (name == nullptr || !targets.contains(name)) {
    fmt::print(stderr, "error: set DYNMSG_FUZZ_TARGET to one of:");
    for (const auto& entry : targets) fmt::print(stderr, " {}", entry.first);
    fmt::print(stderr, "\n");
    std::exit(2);
  }
  target = targets.at(name);

  if (const char* folder = std::getenv("DYNMSG_FUZZ_SEEDS")) {
    for (int index = 0; const std::string& seed : target->seeds()) {
      std::ofstream file(fmt::format("{}/seed-{}", folder, index++), std::ios::binary);
      expect((file << seed).flush().good(), "the seeds can be written");
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  target->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
