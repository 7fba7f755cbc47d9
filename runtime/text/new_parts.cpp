#include "runtime/text/new_parts.hpp"

#include <string_view>

#include <fmt/format.h>

#include <dynmsg/format.hpp>
#include <dynmsg/text.hpp>

#include "runtime/message/edit.hpp"
#include "runtime/message/values.hpp"

namespace dynmsg::detail {
namespace {

std::string in_braces(std::string_view fields) {
  if (fields.empty()) return "{}";
  std::string block = "{\n  ";
  for (const char c : fields) {
    block += c;
    if (c == '\n') block += "  ";
  }
  return block + "\n}";
}

}  // namespace

std::string PartPrinter::fields(Source message) const {
  std::string text = to_text(Access::make<MessageView>(message), {.limits = limits}).value();
  if (!text.empty()) text.pop_back();
  return text;
}

std::string PartPrinter::unknown_fields(Source message) const {
  DynamicMessage holder(Access::make<MessageType>(message.type));
  const Target target = Access::target(holder);
  const MessageTable& table = *message.type->table;
  append_unknown(*target.arena, table, target.data, unknown_bytes(table, message.data));
  return fields(target);
}

std::string PartPrinter::value(const FieldDef& field, const Cell& cell) const {
  if (field.message == nullptr) return to_string(to_value(field, cell));
  return in_braces(fields({field.message, cell.message}));
}

std::string PartPrinter::entry(const FieldDef& map, const Entry& entry) const {
  return in_braces(named(map.map_key(), value(map.map_key(), entry.key)) + '\n' +
                   named(map.map_value(), value(map.map_value(), entry.value)));
}

std::string PartPrinter::named(const FieldDef& field, const std::string& value) {
  const std::string_view colon = field.message != nullptr ? "" : ":";
  return field.is_extension ? fmt::format("[{}]{} {}", field.text_name, colon, value)
                            : fmt::format("{}{} {}", field.text_name, colon, value);
}

}  // namespace dynmsg::detail
