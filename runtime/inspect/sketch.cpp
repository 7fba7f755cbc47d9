#include <fmt/format.h>

#include <dynmsg/explain.hpp>

#include "runtime/base/limits.hpp"

namespace dynmsg {

Result<void> sketch(std::string_view bytes, std::string& out, const Limits& limits) {
  // Without a type, the text is all that stands for the message.
  const std::size_t most = detail::memory_limit(limits, bytes.size());
  const std::size_t start = out.size();
  std::size_t open = 0;
  const auto close_to = [&](std::size_t depth) {
    for (; open > depth; out += "}\n") out.append(2 * --open, ' ');
  };
  const auto print = [&](const Annotation& part) {
    if (part.content == Content::group_end) return true;
    close_to(part.depth);
    const std::string indent(2 * open, ' ');
    if (part.fault) {
      out += fmt::format("{}# damaged at byte {}: {}\n", indent,
                         part.fault->place().offset.value_or(part.offset), part.fault->message());
    }
    if (part.content == Content::damage) return true;
    const bool opens = part.content == Content::message;
    out += fmt::format("{}{}{}{}", indent, part.number, opens ? " {" : ": ", part.value);
    if (part.guessed || part.wire_type != WireType::varint) {
      out += fmt::format("  # {}{}", part.guessed ? "guess: " : "", part.type);
    }
    out += '\n';
    if (opens) ++open;
    return out.size() - start <= most;
  };
  Result<void> outcome = explain(bytes, print, {SIZE_MAX, limits});
  if (out.size() - start > most) {
    out.resize(start);
    return detail::too_much_memory(most);
  }
  close_to(0);
  return outcome;
}

}  // namespace dynmsg
