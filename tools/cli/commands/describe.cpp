#include <algorithm>
#include <array>
#include <iterator>
#include <variant>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dynmsg/describe.hpp>
#include <dynmsg/diagnostics.hpp>
#include <dynmsg/format.hpp>
#include <dynmsg/json.hpp>
#include <dynmsg/text.hpp>

#include "args/options.hpp"
#include "commands/describe_log.hpp"
#include "context.hpp"
#include "io/json_writer.hpp"

namespace dynmsg::cli {
namespace {

using Item = std::variant<MessageType, EnumType, Service>;

std::string_view kind_of(const Item& item) {
  constexpr std::array<std::string_view, 3> kinds{"message", "enum", "service"};
  return kinds[item.index()];
}

std::string_view name_of(const Item& item) {
  return std::visit([](const auto& element) { return element.full_name(); }, item);
}

SchemaFile file_of(const Item& item) {
  return std::visit([](const auto& element) { return element.file(); }, item);
}

std::vector<Item> all_items(const Schema& schema) {
  std::vector<Item> items;
  for (const MessageType& type : schema.messages()) items.emplace_back(type);
  for (const EnumType type : schema.enums()) items.emplace_back(type);
  for (const Service service : schema.services()) items.emplace_back(service);
  std::sort(items.begin(), items.end(),
            [](const Item& left, const Item& right) { return name_of(left) < name_of(right); });
  return items;
}

std::vector<std::string_view> names_of(const std::vector<Item>& items) {
  std::vector<std::string_view> names(items.size());
  std::transform(items.begin(), items.end(), names.begin(), name_of);
  return names;
}

// Messages, enums and services share one space of names, so a suffix must be unique among all.
std::vector<Item> items_named(const std::vector<Item>& items, std::string_view name) {
  std::vector<SchemaFile> files;
  std::transform(items.begin(), items.end(), std::back_inserter(files), file_of);
  std::vector<Item> matches;
  for (const std::size_t at : find_by_suffix(name, names_of(items), files)) {
    matches.push_back(items[at]);
  }
  return matches;
}

TypeUses uses_of(const Item& item) {
  if (const auto* type = std::get_if<MessageType>(&item)) return dynmsg::uses_of(*type);
  if (const auto* type = std::get_if<EnumType>(&item)) return dynmsg::uses_of(*type);
  return {};
}

std::vector<std::string_view> users_of(const Item& item) {
  const TypeUses uses = uses_of(item);
  std::vector<std::string_view> names;
  names.reserve(uses.fields.size() + uses.methods.size());
  for (const Field field : uses.fields) names.push_back(field.full_name());
  for (const Method method : uses.methods) names.push_back(method.full_name());
  return names;
}

std::string source_of(const Item& item, SourceExtent extent) {
  return std::visit([&](const auto& element) { return to_proto_source(element, extent); }, item);
}

std::string_view type_name(Field field) {
  if (field.kind() == FieldKind::message) return field.message_type().full_name();
  if (field.kind() == FieldKind::enumeration) return field.enum_type().full_name();
  return to_string(field.kind());
}

template <class Element>
void end_element(JsonWriter& json, const Element& element) {
  if (const DynamicMessage options = element.options(); !options.fields().empty()) {
    // JSON has no form for some values, such as an Any of an unknown type.
    const Result<std::string> text = to_json(options);
    text ? json.key("options").raw(*text) : json.member("optionsAsText", to_text(options).value());
  }
  const Comments comments = element.comments();
  if (!comments.leading.empty()) json.member("comment", comments.leading);
  if (!comments.trailing.empty()) json.member("trailingComment", comments.trailing);
  json.end();
}

void write_members(JsonWriter& json, const MessageType& type) {
  json.key("fields").begin_array();
  for (const Field field : type.fields()) {
    json.begin_object()
        .member("name", field.is_extension() ? field.full_name() : field.name())
        .member("number", field.number())
        .member("jsonName", field.json_name())
        .member("cardinality", field.is_map()        ? "map"
                               : field.is_list()     ? "repeated"
                               : field.is_required() ? "required"
                                                     : "optional");
    if (field.is_map()) json.member("keyType", type_name(field.map_key()));
    const Field holder = field.is_map() ? field.map_value() : field;
    json.member("kind", to_string(holder.kind())).member("type", type_name(holder));
    json.member("hasPresence", field.has_presence());
    if (field.is_packed()) json.member("packed", true);
    if (field.is_delimited()) json.member("delimited", true);
    if (field.is_extension()) json.member("extension", true);
    if (field.has_default()) json.member("default", to_string(field.default_value()));
    if (const auto oneof = field.oneof()) json.member("oneof", oneof->name());
    end_element(json, field);
  }
  json.end();
}

void write_members(JsonWriter& json, EnumType type) {
  json.member("closed", type.is_closed()).key("values").begin_array();
  for (const EnumValue value : type.values()) {
    json.begin_object().member("name", value.name()).member("number", value.number());
    end_element(json, value);
  }
  json.end();
}

void write_signature(JsonWriter& json, Method method) {
  json.member("input", method.input_type().full_name())
      .member("output", method.output_type().full_name())
      .member("clientStreams", method.client_streams())
      .member("serverStreams", method.server_streams());
}

void write_members(JsonWriter& json, Service service) {
  json.key("methods").begin_array();
  for (const Method method : service.methods()) {
    write_signature(json.begin_object().member("name", method.name()), method);
    end_element(json, method);
  }
  json.end();
}

void begin_item(JsonWriter& json, const Item& item) {
  json.begin_object()
      .member("kind", kind_of(item))
      .member("name", name_of(item))
      .member("file", file_of(item).name());
}

std::string explanation_in_json(const Item& item) {
  JsonWriter json;
  begin_item(json, item);
  std::visit([&](const auto& element) { write_members(json, element); }, item);
  json.key("usedBy").begin_array();
  for (const std::string_view user : users_of(item)) json.value(user);
  json.end().member("source", source_of(item, SourceExtent::definition));
  std::visit([&](const auto& element) { end_element(json, element); }, item);
  return json.take();
}

void remark(Output& output, const std::string& text) {
  output.print(output.paint(Style::faint, "// " + terminal_safe(text)) + '\n');
}

void explain(Output& output, const Item& item) {
  remark(output, fmt::format("{}, in {}", name_of(item), file_of(item).name()));
  output.print('\n' + source_of(item, SourceExtent::definition));
  if (std::holds_alternative<Service>(item)) return;
  output.print("\n");
  if (const auto* type = std::get_if<MessageType>(&item)) {
    for (const Field field : type->fields()) {
      if (!field.is_extension()) continue;
      remark(output, fmt::format("Extended by {}{} {} = {}", field.is_list() ? "repeated " : "",
                                 type_name(field), field.full_name(), field.number()));
    }
  }
  const auto users = users_of(item);
  if (users.empty()) remark(output, "Used by no field or method.");
  for (const std::string_view user : users) remark(output, fmt::format("Used by {}", user));
}

void describe_method(Context& context, Service service, Method method) {
  Output& output = context.output();
  if (context.arguments().value("to") == "proto") return output.print(to_proto_source(service));
  if (wants_json(context.arguments())) {
    JsonWriter json;
    json.begin_object().member("kind", "method").member("name", method.full_name());
    write_signature(json.member("file", method.file().name()), method);
    end_element(json.member("source", to_proto_source(method)), method);
    return output.print(json.take());
  }
  remark(output, fmt::format("{}, in {}", method.full_name(), method.file().name()));
  output.print('\n' + to_proto_source(method));
  output.print('\n' + to_proto_source(method.input_type(), SourceExtent::definition));
  if (method.output_type() == method.input_type()) return;
  output.print('\n' + to_proto_source(method.output_type(), SourceExtent::definition));
}

[[noreturn]] void refuse_as_ambiguous(std::string_view name,
                                      const std::vector<std::string_view>& matches) {
  usage_error(fmt::format("\"{}\" is ambiguous", name),
              fmt::format("give one of {}", fmt::join(matches, ", ")));
}

/// False if the name is no method's. It may be spelled as gRPC does, `/package.Service/Method`.
bool describe_if_method(Context& context, const std::string& name) {
  std::vector<std::pair<Service, Method>> methods;
  std::vector<std::string_view> names;
  for (const Service service : context.schema().services()) {
    for (const Method method : service.methods()) {
      methods.emplace_back(service, method);
      names.push_back(method.full_name());
    }
  }
  std::string dotted = name;
  std::replace(dotted.begin(), dotted.end(), '/', '.');
  const std::vector<std::size_t> positions = find_by_suffix(dotted, names);
  if (positions.empty()) return false;
  if (positions.size() > 1) {
    std::vector<std::string_view> matches(positions.size());
    std::transform(positions.begin(), positions.end(), matches.begin(),
                   [&](std::size_t at) { return names[at]; });
    refuse_as_ambiguous(name, matches);
  }
  describe_method(context, methods[positions[0]].first, methods[positions[0]].second);
  return true;
}

bool is_protobufs_own(const Item& item) { return name_of(item).starts_with("google.protobuf."); }

void list(Context& context, const std::vector<Item>& items) {
  if (context.arguments().value("to") == "proto") {
    usage_error("--to proto needs the name of a type or file");
  }
  Output& output = context.output();
  if (!wants_json(context.arguments())) {
    // On a terminal, protobuf's own types would push the user's out of view.
    const auto own =
        static_cast<std::size_t>(std::count_if(items.begin(), items.end(), is_protobufs_own));
    const bool folds = output.is_terminal() && own > 1 && own < items.size();
    for (const Item& item : items) {
      if (folds && is_protobufs_own(item)) continue;
      output.print(fmt::format("{:8}{}\n", kind_of(item), name_of(item)));
    }
    if (folds) {
      output.print(
          output.paint(
              Style::faint,
              fmt::format("and {} in google.protobuf (dynmsg describe google.protobuf lists them)",
                          own)) +
          '\n');
    }
    return;
  }
  JsonWriter json;
  json.begin_array();
  for (const Item& item : items) {
    begin_item(json, item);
    json.end();
  }
  output.print(json.end().take());
}

// For a name that is no type's: a file, a package or a method.
void describe_group(Context& context, std::vector<Item> items, const std::string& name) {
  for (const SchemaFile file : context.schema().files()) {
    if (file.name() != name || wants_json(context.arguments())) continue;
    context.output().print(to_proto_source(file));
    return;
  }
  const std::string hint = spelling_hint(name, names_of(items));
  std::erase_if(items, [&](const Item& item) {
    return file_of(item).name() != name && !name_of(item).starts_with(name + '.');
  });
  if (items.empty()) {
    if (describe_if_method(context, name)) return;
    usage_error(fmt::format("no type named \"{}\"", name),
                hint.empty() ? "without a name, dynmsg describe lists all types" : hint);
  }
  list(context, items);
}

int describe(Context& context) {
  const Arguments& arguments = context.arguments();
  if (context.has_type() && !arguments.operands.empty())
    usage_error("give either NAME or -t, not both");
  const auto name =
      arguments.operands.empty() ? arguments.value("type") : arguments.operands.front();
  const auto schemas = arguments.values("schema");
  if (!name && schemas.size() == 1 && file_format_of(schemas[0]).framing == Framing::mcap &&
      arguments.value("to") != "proto") {
    describe_log(context, schemas[0]);
    return exit_done;
  }
  const std::vector<Item> items = all_items(context.schema());
  if (!name) {
    list(context, items);
    return exit_done;
  }
  const std::vector<Item> matches = items_named(items, *name);
  if (matches.size() > 1) refuse_as_ambiguous(*name, names_of(matches));
  if (matches.empty()) {
    describe_group(context, items, *name);
  } else if (wants_json(arguments)) {
    context.output().print(explanation_in_json(matches.front()));
  } else if (arguments.value("to") == "proto") {
    context.output().print(source_of(matches.front(), SourceExtent::file));
  } else {
    explain(context.output(), matches.front());
  }
  return exit_done;
}

}  // namespace

Command describe_command() {
  return {
      .name = "describe",
      .summary = "list a schema's types, or explain one",
      .operands = "[NAME]",
      .description =
          "Without a name, lists all messages, enums and services; with a package's, those in it. "
          "With a type's full name or an unambiguous suffix, prints its definition with comments "
          "and options, and where it is used. With a method's, prints it with its request and "
          "response. With a file's name, prints that file. Of an MCAP log, it lists the topics and "
          "their types.",
      .examples = {{"all types of a schema", "dynmsg describe -s library.proto"},
                   {"one of the bundled types", "dynmsg describe TransformerArgs"},
                   {"a type and what it needs, as a file that compiles",
                    "dynmsg describe -s library.proto Book --to proto"}},
      .options =
          join({schema_flags(),
                {{"type", 't', "NAME", "another way to give NAME"},
                 {"to", 0, "FORMAT", "how to print (default: text)", {"text", "json", "proto"}}},
                output_flags()}),
      .max_operands = 1,
      .run = describe,
  };
}

}  // namespace dynmsg::cli
