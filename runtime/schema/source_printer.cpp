#include "runtime/schema/source_printer.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dynmsg/schema.hpp>

#include "descriptors/input/input_file.hpp"
#include "descriptors/source/constants.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/schema/option_messages.hpp"
#include "runtime/schema/source_spelling.hpp"
#include "runtime/schema/source_text.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::int32_t max_field_number = (1 << 29) - 1;
constexpr std::int32_t max_int32 = std::numeric_limits<std::int32_t>::max();

std::string lower_case(std::string_view text) {
  std::string out(text);
  for (char& letter : out) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return out;
}

std::string_view visibility_of(const Node& type) {
  if (!type.proto.has("visibility") || type.text("visibility") == "VISIBILITY_UNSET") return "";
  return type.text("visibility") == "VISIBILITY_LOCAL" ? "local " : "export ";
}

std::string range_text(const Node& range, std::int32_t past_end, std::int32_t most) {
  const auto first = range.proto.get<std::int32_t>("start");
  const std::int32_t last = range.proto.get<std::int32_t>("end") - past_end;
  if (first == last) return std::to_string(first);
  return fmt::format("{} to {}", first, last == most ? "max" : std::to_string(last));
}

/// The types that a file or message declares, by full name with a leading dot.
struct SourceScope {
  SourceScope(std::string_view scope_name, std::vector<Node> declared)
      : name(scope_name), messages(std::move(declared)) {
    for (const Node& type : messages)
      by_name.emplace('.' + join_names(name, type.text("name")), &type);
  }

  std::string name;
  std::vector<Node> messages;
  std::map<std::string, const Node*, std::less<>> by_name;
  std::set<const Node*> printed;  ///< As part of a group or map field.
};

// The recursion follows the nesting of messages, which loading has bounded.
class Printer {
 public:
  Printer(const FileDef& file, MessageView proto, std::string_view wanted)
      : file_(file), root_{proto, {}}, wanted_(wanted), out_(proto), spelling_(*file.schema) {}

  PrintedFile print() {
    const bool editions = !file_.edition.starts_with("proto");
    out_.statement(root_.part("syntax"),
                   fmt::format("{} = \"{}\"", editions ? "edition" : "syntax", file_.edition));
    out_.blank_line();
    if (!file_.package.empty()) out_.statement(root_.part("package"), "package " + file_.package);
    result_.heading = out_.take();
    imports();
    result_.imports = out_.take();
    option_statements(root_, file_.package);
    result_.options = take_piece();

    const auto end_piece = [&] { result_.pieces.push_back(take_piece()); };
    SourceScope scope(file_.package, root_.children("message_type"));
    std::vector<SourcePiece> extend_blocks;
    extensions(root_, scope, [&] { extend_blocks.push_back(take_piece()); });
    types(root_, scope, end_piece);
    for (const Node& node : root_.children("service")) {
      service(node);
      end_piece();
    }
    result_.pieces.insert(result_.pieces.end(), extend_blocks.begin(), extend_blocks.end());
    return std::move(result_);
  }

 private:
  SourcePiece take_piece() {
    piece_.text = out_.take();
    piece_.needs = spelling_.take_references();
    return std::exchange(piece_, {});
  }

  void imports() {
    std::vector<std::string_view> kinds(root_.proto.list("dependency").size());
    for (const auto& [list, kind] :
         {std::pair("public_dependency", "public "), {"weak_dependency", "weak "}}) {
      for (const Value index : root_.proto.list(list)) {
        const auto at = static_cast<std::size_t>(index.as<std::int32_t>());
        if (at < kinds.size()) kinds[at] = kind;
      }
    }
    for (std::size_t i = 0; const Value name : root_.proto.list("dependency")) {
      out_.line(fmt::format("import {}{};", kinds[i++], quote(name.as<std::string_view>())));
    }
    for (const Value name : root_.proto.list("option_dependency")) {
      out_.line(fmt::format("import option {};", quote(name.as<std::string_view>())));
    }
  }

  std::vector<std::string> options(const Node& node, std::string_view scope) {
    SpelledOptions spelled = spelling_.options(node.proto, scope);
    for (const std::int32_t number : spelled.unknown) {
      out_.line(fmt::format("// Option {} is left out: the schema does not define it.", number));
    }
    return std::move(spelled.assignments);
  }

  void option_statements(const Node& node, std::string_view scope) {
    for (const std::string& option : options(node, scope)) out_.line("option " + option + ';');
  }

  std::string bracketed(const Node& node, std::string_view scope,
                        std::vector<std::string> all = {}) {
    for (std::string& option : options(node, scope)) all.push_back(std::move(option));
    return all.empty() ? "" : fmt::format(" [{}]", fmt::join(all, ", "));
  }

  template <class Body>
  void definition(const Node& node, const std::string& name, const std::string& head, Body body) {
    piece_.defines.push_back(name);
    out_.blank_line();
    const std::size_t start = out_.size();
    out_.open(node, head);
    option_statements(node, name);
    body();
    out_.close();
    if (name == wanted_) result_.wanted = out_.unindented_since(start);
  }

  template <class AfterEach>
  void types(const Node& parent, SourceScope& scope, AfterEach after_each) {
    for (const Node& node : scope.messages) {
      if (scope.printed.contains(&node)) continue;
      message(node, scope.name,
              fmt::format("{}message {}", visibility_of(node), node.text("name")));
      after_each();
    }
    for (const Node& node : parent.children("enum_type")) {
      enumeration(node, scope.name);
      after_each();
    }
  }

  template <class AfterEach>
  void extensions(const Node& parent, SourceScope& scope, AfterEach after_each) {
    const std::vector<Node> fields = parent.children("extension");
    for (std::size_t i = 0; i < fields.size();) {
      const std::string_view extendee = fields[i].text("extendee");
      piece_.extends.emplace_back(extendee.substr(1));
      out_.blank_line();
      out_.open("extend " + spelling_.type_name(extendee, scope.name));
      for (; i < fields.size() && fields[i].text("extendee") == extendee; ++i) {
        piece_.defines.push_back(join_names(scope.name, fields[i].text("name")));
        field(fields[i], scope);
      }
      out_.close();
      after_each();
    }
  }

  void message(const Node& node, std::string_view outer, const std::string& head) {
    SourceScope scope(join_names(outer, node.text("name")), node.children("nested_type"));
    definition(node, scope.name, head, [&] {
      members(node, scope);
      const bool is_set =
          node.proto.get<MessageView>("options").get<bool>("message_set_wire_format");
      const std::int32_t most = is_set ? max_int32 - 1 : max_field_number;
      for (const Node& range : node.children("extension_range")) {
        const std::string options = bracketed(range, scope.name);
        out_.line(fmt::format("extensions {}{};", range_text(range, 1, most), options));
      }
      reserved(node, 1, most);
      extensions(node, scope, [] {});
      types(node, scope, [] {});
    });
  }

  static std::optional<std::size_t> oneof_of(const Node& field) {
    if (!field.proto.has("oneof_index") || field.proto.get<bool>("proto3_optional")) return {};
    return field.proto.get<std::size_t>("oneof_index");
  }

  void members(const Node& node, SourceScope& scope) {
    const std::vector<Node> fields = node.children("field");
    const std::vector<Node> oneofs = node.children("oneof_decl");
    std::vector<std::vector<const Node*>> oneof_fields(oneofs.size());
    for (const Node& member : fields) {
      if (const auto oneof = oneof_of(member)) oneof_fields[*oneof].push_back(&member);
    }
    for (const Node& member : fields) {
      const auto oneof = oneof_of(member);
      if (!oneof) field(member, scope);
      if (!oneof || oneof_fields[*oneof].front() != &member) continue;
      out_.blank_line();
      out_.open(oneofs[*oneof], fmt::format("oneof {}", oneofs[*oneof].text("name")));
      option_statements(oneofs[*oneof], scope.name);
      for (const Node* choice : oneof_fields[*oneof]) field(*choice, scope);
      out_.close();
    }
  }

  std::string type_of(const Node& field, const SourceScope& scope) {
    if (field.text("type_name").empty()) return lower_case(field.text("type").substr(5));
    return spelling_.type_name(field.text("type_name"), scope.name);
  }

  [[nodiscard]] std::string_view label_of(const Node& field) const {
    if (field.text("label") == "LABEL_REPEATED") return "repeated ";
    if (field.proto.get<bool>("proto3_optional")) return "optional ";
    if (file_.edition != "proto2" || field.proto.has("oneof_index")) return "";
    return field.text("label") == "LABEL_REQUIRED" ? "required " : "optional ";
  }

  static std::vector<std::string> pseudo_options(const Node& field) {
    std::vector<std::string> all;
    if (field.proto.has("default_value")) {
      // Descriptors hold a default for bytes with its escapes, and one for a string without.
      const std::string_view text = field.text("default_value");
      const std::string_view type = field.text("type");
      all.push_back("default = " + (type == "TYPE_STRING"  ? quote(text)
                                    : type == "TYPE_BYTES" ? '"' + printable(text) + '"'
                                                           : printable(text)));
    }
    if (field.proto.has("json_name") && !field.proto.has("extendee") &&
        field.text("json_name") != default_json_name(field.text("name"))) {
      all.push_back("json_name = " + quote(field.text("json_name")));
    }
    return all;
  }

  void field(const Node& node, SourceScope& scope) {
    const std::string rest = fmt::format(" = {}{}", node.proto.get<std::int32_t>("number"),
                                         bracketed(node, scope.name, pseudo_options(node)));
    const auto found = scope.by_name.find(node.text("type_name"));
    const Node* local = found != scope.by_name.end() ? found->second : nullptr;
    if (local != nullptr && local->proto.get<MessageView>("options").get<bool>("map_entry")) {
      scope.printed.insert(local);
      std::vector<Node> entry = local->children("field");
      if (entry.front().text("name") != "key") std::swap(entry.front(), entry.back());
      out_.statement(node, fmt::format("map<{}, {}> {}{}", type_of(entry.front(), scope),
                                       type_of(entry.back(), scope), node.text("name"), rest));
    } else if (local != nullptr && node.text("type") == "TYPE_GROUP" && file_.edition == "proto2") {
      scope.printed.insert(local);
      message(*local, scope.name,
              fmt::format("{}group {}{}", label_of(node), local->text("name"), rest));
    } else {
      out_.statement(node, fmt::format("{}{} {}{}", label_of(node), type_of(node, scope),
                                       node.text("name"), rest));
    }
  }

  void reserved(const Node& node, std::int32_t past_end, std::int32_t most) {
    std::vector<std::string> ranges;
    for (const Node& range : node.children("reserved_range")) {
      ranges.push_back(range_text(range, past_end, most));
    }
    std::vector<std::string> names;
    for (const Value name : node.proto.list("reserved_name")) {
      const auto text = name.as<std::string_view>();
      names.push_back(file_.edition.starts_with("proto") ? quote(text) : printable(text));
    }
    if (!ranges.empty()) out_.line(fmt::format("reserved {};", fmt::join(ranges, ", ")));
    if (!names.empty()) out_.line(fmt::format("reserved {};", fmt::join(names, ", ")));
  }

  void enumeration(const Node& node, std::string_view outer) {
    definition(node, join_names(outer, node.text("name")),
               fmt::format("{}enum {}", visibility_of(node), node.text("name")), [&] {
                 for (const Node& value : node.children("value")) {
                   out_.statement(value, fmt::format("{} = {}{}", value.text("name"),
                                                     value.proto.get<std::int32_t>("number"),
                                                     bracketed(value, outer)));
                 }
                 reserved(node, 0, max_int32);
               });
  }

  void service(const Node& node) {
    const std::string name = join_names(file_.package, node.text("name"));
    definition(node, name, fmt::format("service {}", node.text("name")), [&] {
      for (const Node& method : node.children("method")) {
        const auto side = [&](const char* streams, const char* type) {
          return (method.proto.get<bool>(streams) ? "stream " : "") +
                 spelling_.type_name(method.text(type), name);
        };
        const std::string head = fmt::format("rpc {}({}) returns ({})", method.text("name"),
                                             side("client_streaming", "input_type"),
                                             side("server_streaming", "output_type"));
        if (method.proto.has("options")) out_.blank_line();
        const std::size_t start = out_.size();
        if (method.proto.has("options")) {
          out_.open(method, head);
          option_statements(method, name);
          out_.close();
        } else {
          out_.statement(method, head);
        }
        if (join_names(name, method.text("name")) == wanted_) {
          result_.wanted = out_.unindented_since(start);
        }
      }
    });
  }

  const FileDef& file_;
  Node root_;
  std::string_view wanted_;
  SourceText out_;
  SourceSpelling spelling_;
  SourcePiece piece_;
  PrintedFile result_;
};

}  // namespace

PrintedFile print_source(const FileDef& file, std::string_view wanted) {
  const MessageType type =
      descriptor_schema().message("google.protobuf.FileDescriptorProto").value();
  const DynamicMessage proto =
      type.parse(file.descriptor, {.allow_partial = true, .limits = {.max_depth = 1000}}).value();
  return Printer(file, proto, wanted).print();
}

}  // namespace dynmsg::detail
