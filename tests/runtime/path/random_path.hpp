#pragma once

#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/dynmsg.hpp>

#include "tests/agreement/generate.hpp"

namespace dynmsg::test {

/// A path that mostly follows what the message holds.
inline std::string random_path(Dice& dice, MessageView message) {
  std::string path;
  while (!message.type().fields().empty()) {
    Field field = dice.pick(message.type().fields());
    for (int tries = 0; tries < 30 && !message.has(field); ++tries) {
      field = dice.pick(message.type().fields());
    }
    if (dice.one_in(12) && !field.is_extension()) return fmt::format("{}..{}", path, field.name());
    path += field.is_extension() ? fmt::format(".({})", field.full_name())
                                 : fmt::format(".{}", field.name());
    if (dice.one_in(5)) break;
    std::vector<std::pair<std::string, Value>> parts;
    if (field.is_list()) {
      for (const Value element : message.list(field)) {
        parts.emplace_back(fmt::format("[{}]", parts.size()), element);
      }
    } else if (field.is_map()) {
      for (const auto [key, value] : message.map(field)) {
        parts.emplace_back("[" + to_string(key) + "]", value);
      }
    } else {
      parts.emplace_back("", message.get(field));
    }
    if (parts.empty()) break;
    const auto& [subscript, value] = dice.pick(parts);
    path += !subscript.empty() && dice.one_in(3) ? "[*]" : subscript;
    if (value.kind() != ValueKind::message) break;
    message = value.as<MessageView>();
  }
  return path;
}

}  // namespace dynmsg::test
