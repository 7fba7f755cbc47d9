#include "runtime/message/required.hpp"

#include "runtime/base/access.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/message/quick_walk.hpp"
#include "runtime/message/tree.hpp"

namespace dynmsg::detail {
namespace {

/// Stops once it has more than `enough`.
std::vector<std::string> missing_paths(Source root, std::size_t enough) {
  const auto is_complete = [](Source part) {
    return !lacks_required(*part.type->table, part.data);
  };
  if (surely_passes(root, is_complete, [](const FieldDef&, const Cell&) { return true; }))
    return {};
  std::vector<std::string> paths;
  for_each_path(root, [&](Source message, const std::string& path, std::size_t) {
    if (!lacks_required(*message.type->table, message.data)) return true;
    for (const FieldDef& field : message.type->fields) {
      if (!field.required || is_set(message.data, field)) continue;
      add_field_step(paths.emplace_back(path), field);
    }
    return paths.size() <= enough;
  });
  return paths;
}

}  // namespace

std::vector<std::string> MessageReads::missing_required() const {
  return missing_paths(source_, SIZE_MAX);
}

Result<void> check_required(Source source) {
  constexpr std::size_t most_listed = 20;
  const std::vector<std::string> paths = missing_paths(source, most_listed);
  if (paths.empty()) return {};
  std::string message = paths.size() == 1 ? "missing required field " : "missing required fields ";
  for (std::size_t at = 0; at < paths.size() && at < most_listed; ++at) {
    message += (at == 0 ? "" : ", ") + paths[at];
  }
  if (paths.size() > most_listed) message += " and more";
  return Error(ErrorCode::missing_required, message, {.path = paths[0]});
}

}  // namespace dynmsg::detail
