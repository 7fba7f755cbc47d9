#include "runtime/query/plan/names.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>

#include "runtime/query/value/messages.hpp"

namespace dynmsg::detail::cel {
namespace {

template <class Element>
std::optional<Element> find_sorted(const std::vector<Element>& elements, std::string_view name) {
  const auto found =
      std::partition_point(elements.begin(), elements.end(),
                           [&](const Element& known) { return known.full_name() < name; });
  if (found == elements.end() || found->full_name() != name) return std::nullopt;
  return *found;
}

bool take_symbol(std::string_view& text, char symbol) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  if (!text.starts_with(symbol)) return false;
  text.remove_prefix(1);
  return true;
}

[[noreturn]] void refuse_type(std::string_view text) {
  raise({ErrorCode::invalid_argument, fmt::format("\"{}\" is no type", text)});
}

}  // namespace

std::vector<std::string> Names::candidates(std::string_view name) const {
  if (name.starts_with('.')) return {std::string(name.substr(1))};
  std::vector<std::string> full_names;
  for (std::string_view scope = container_; !scope.empty();) {
    full_names.push_back(fmt::format("{}.{}", scope, name));
    const std::size_t dot = scope.rfind('.');
    scope = scope.substr(0, dot == std::string_view::npos ? 0 : dot);
  }
  full_names.emplace_back(name);
  return full_names;
}

void Names::list_types() {
  if (std::exchange(is_listed_, true)) return;
  messages_ = schema_.messages();
  enums_ = schema_.enums();
}

std::optional<MessageType> Names::find_message(std::string_view name) {
  list_types();
  for (const std::string& full_name : candidates(name)) {
    if (auto own = find_sorted(messages_, full_name)) return own;
    if (!full_name.starts_with("google.protobuf.")) continue;
    if (auto known = find_sorted(well_known_schema().messages(), full_name)) return known;
  }
  return std::nullopt;
}

std::optional<EnumType> Names::find_enum(std::string_view name) {
  list_types();
  for (const std::string& full_name : candidates(name)) {
    if (const auto own = find_sorted(enums_, full_name)) return own;
    if (full_name == "google.protobuf.NullValue") return *well_known_schema().enum_type(full_name);
  }
  return std::nullopt;
}

std::string Names::short_name(EnumType type) {
  const std::string_view full_name = type.full_name();
  for (std::size_t dot = full_name.rfind('.'); dot != std::string_view::npos;
       dot = full_name.rfind('.', dot - 1)) {
    const std::optional<EnumType> found = find_enum(full_name.substr(dot + 1));
    if (found && found->full_name() == full_name) return std::string(full_name.substr(dot + 1));
  }
  return std::string(full_name);
}

std::string Names::hint_for(std::string_view name) {
  list_types();
  const std::string_view last = name.substr(name.rfind('.') + 1);
  std::vector<std::string_view> known;
  for (const EnumType type : enums_) {
    if (type.find_value(last)) return fmt::format("did you mean {}.{}?", short_name(type), last);
    known.push_back(type.full_name());
  }
  for (const MessageType& type : messages_) known.push_back(type.full_name());
  return spelling_hint(name, known);
}

std::vector<Type> Names::read_types(std::string_view text) {
  std::string_view rest = text;
  std::vector<Type> types = take_types(rest, 0);
  if (!rest.empty()) refuse_type(text);
  return types;
}

Type Names::read_type(std::string_view text) {
  const std::vector<Type> types = read_types(text);
  if (types.size() != 1) refuse_type(text);
  return types[0];
}

std::vector<Type> Names::take_types(std::string_view& text, int depth) {
  constexpr int deepest = 32;
  std::vector<Type> types;
  do {
    while (text.starts_with(' ')) text.remove_prefix(1);
    const std::string_view name = text.substr(0, text.find_first_of(" (),"));
    text.remove_prefix(name.size());
    std::vector<Type> parameters;
    if (depth < deepest && take_symbol(text, '(')) {
      parameters = take_types(text, depth + 1);
      if (!take_symbol(text, ')')) refuse_type(fmt::format("{}(", name));
    }
    types.push_back(type_named(name, std::move(parameters)));
  } while (take_symbol(text, ','));
  return types;
}

Type Names::type_named(std::string_view name, std::vector<Type> parameters) {
  const std::optional<QueryKind> kind = name == "timestamp"  ? QueryKind::timestamp
                                        : name == "duration" ? QueryKind::duration
                                                             : kind_named(name);
  if (kind) {
    const std::size_t count = kind == QueryKind::list ? 1 : kind == QueryKind::map ? 2 : 0;
    if (!parameters.empty() && parameters.size() != count)
      refuse_type(fmt::format("{}(...)", name));
    parameters.resize(count);
    return count == 0 ? Type(*kind) : Type(*kind).of(std::move(parameters));
  }
  if (name == "wrapper" && parameters.size() == 1) {
    parameters[0].is_wrapper = true;
    return parameters[0];
  }
  if (!parameters.empty())
    return Type(Type::Sort::opaque, std::string(name)).of(std::move(parameters));
  if (name == "dyn") return {};
  if (name.size() == 1 && name[0] >= 'A' && name[0] <= 'Z') {
    return {Type::Sort::parameter, std::string(name)};
  }
  if (const auto message = find_message(name)) return type_of(*message);
  if (const auto enumeration = find_enum(name)) return type_of(*enumeration, strong_enums_);
  raise({ErrorCode::not_found, fmt::format("no type named \"{}\"", name), {}, hint_for(name)});
}

}  // namespace dynmsg::detail::cel
