// Reading a few fields with a `Projection`, beside dynmsg's own full parse.

#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/dynmsg.hpp>

#include "tools/dev/bench/contest.hpp"

namespace dynmsg::bench {
namespace {

struct ProjectionCase {
  std::string workload;
  std::string path;
};

/// Both ways of parsing must give the same values, and there must be some.
void check_projection(const Projection& projection, const Workload& workload) {
  DynamicMessage part(projection.type());
  for (const std::string& text : projection.paths()) {
    const Path path = Path::compile(projection.type(), text).value();
    bool found = false;
    for (const std::string& record : workload.records()) {
      const DynamicMessage whole = projection.type().parse(record).value();
      projection.parse(record, part).value();
      if (path.select(part) != path.select(whole)) throw std::runtime_error(text + " differs");
      found = found || !path.select(part).empty();
    }
    if (!found) throw std::runtime_error("no record has " + text);
  }
}

}  // namespace

void measure_projection(std::string_view descriptor_set,
                        const std::vector<const Workload*>& workloads) {
  const std::vector<ProjectionCase> cases{{"examples", R"(features.feature["fare"])"},
                                          {"onnx", "producer_name"},
                                          {"onnx", "graph.name"},
                                          {"onnx", "graph.node[*].op_type"}};
  const Schema schema = Schema::from_bytes(descriptor_set).value();
  std::vector<Contest> contests;
  for (const Workload* workload : workloads) {
    for (const auto& [name, path] : cases) {
      if (name != workload->name) continue;
      const MessageType type = schema.message(workload->type).value();
      const Projection projection = Projection::compile(type, {path}).value();
      check_projection(projection, *workload);
      const auto projected = [=, message = DynamicMessage(type)]() mutable {
        for (const std::string& record : workload->records()) {
          projection.parse(record, message).value();
        }
      };
      const auto whole = [=, message = DynamicMessage(type)]() mutable {
        for (const std::string& record : workload->records()) message.parse(record).value();
      };
      contests.push_back(
          {fmt::format("`{}` of `{}`", path, name), projected, "full parse", {whole}});
    }
  }
  if (!contests.empty()) hold_contests("projection", contests);
}

}  // namespace dynmsg::bench
