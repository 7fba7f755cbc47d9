#include "tests/runtime/compat/random_versions.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <random>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace dynmsg::test {
namespace {

using Words = std::vector<std::string>;

enum class Form : std::uint8_t { plain, optional, required, list, packed, map, extension };

struct FieldModel {
  std::string name{};
  int number = 0;
  Form form = Form::plain;
  std::string type{};
  std::string key_type{};
  std::string oneof{};
  std::string default_value{};
  std::string json_name{};
};

struct FileModel {
  bool proto3 = false;
  std::map<std::string, std::vector<FieldModel>> messages;
  std::map<std::string, std::vector<std::pair<std::string, int>>> enums;
};

/// The types that need no definition, each with values at its edges.
const std::map<std::string, Words>& fixed_types() {
  static const Words signed32{"0", "1", "-1", "2147483647"};
  static const Words signed64{"0", "2", "-1", "9223372036854775807", "4294967296"};
  static const Words unsigned32{"0", "1", "4294967295"};
  static const Words unsigned64{"0", "1", "18446744073709551615"};
  static const std::map<std::string, Words> types{
      {"int32", signed32},
      {"sint32", signed32},
      {"sfixed32", signed32},
      {"int64", signed64},
      {"sint64", signed64},
      {"sfixed64", signed64},
      {"uint32", unsigned32},
      {"fixed32", unsigned32},
      {"uint64", unsigned64},
      {"fixed64", unsigned64},
      {"bool", {"false", "true"}},
      {"float", {"0", "0.1", "nan"}},
      {"double", {"0", "0.1", "1e300"}},
      {"string", {"''", "'text!'", "'1'", "'\\377'"}},
      {"bytes", {"''", "'\\010\\001'", "'\\377'"}},
      {"google.protobuf.NullValue", {"NULL_VALUE"}},
      {"google.protobuf.Value", {"{ null_value: NULL_VALUE }", "{ string_value: 'x' }"}},
      {"google.protobuf.Duration", {"{}", "{ seconds: 3 }"}},
      {"google.protobuf.Int64Value", {"{}", "{ value: 4294967296 }"}},
      {"google.protobuf.Int32Value", {"{}", "{ value: -1 }"}},
  };
  return types;
}

constexpr std::string_view any_type = "google.protobuf.Any";

bool is_single(const FieldModel& field) { return field.form <= Form::required; }
bool is_in_oneof(const FieldModel& field) { return is_single(field) && !field.oneof.empty(); }
bool is_extension(const FileModel& file, const FieldModel& field) {
  return field.form == Form::extension && !file.proto3;
}
bool is_required(const FileModel& file, const FieldModel& field) {
  return field.form == Form::required && !file.proto3 && !is_in_oneof(field);
}

std::string declaration(const FileModel& file, const FieldModel& field) {
  const bool is_list = field.form == Form::list || field.form == Form::packed;
  const bool is_message =
      field.type.starts_with('M') ||
      (field.type.starts_with("google") && field.type != "google.protobuf.NullValue");
  std::string type = field.type;
  if (field.form == Form::map) {
    type = fmt::format("map<{}, {}>", field.key_type, field.type);
  } else if (is_list || is_required(file, field)) {
    type.insert(0, is_list ? "repeated " : "required ");
  } else if (!is_in_oneof(field) && (!file.proto3 || field.form == Form::optional)) {
    type.insert(0, "optional ");
  }
  std::string options;
  if (is_list && !is_message && field.type != "string" && field.type != "bytes") {
    options = fmt::format("[packed = {}]", field.form == Form::packed);
  } else if (!file.proto3 && is_single(field) && !is_message && !field.default_value.empty()) {
    options = fmt::format("[default = {}]", field.default_value);
  } else if (!field.json_name.empty() && !is_extension(file, field)) {
    options = fmt::format("[json_name = '{}']", field.json_name);
  }
  return fmt::format("{} {} = {} {}; ", type, field.name, field.number, options);
}

std::string source_of(const FileModel& file) {
  std::string out;
  for (const auto& [name, values] : file.enums) {
    out += fmt::format("enum {} {{ ", name);
    for (const auto& [value, number] : values) out += fmt::format("{} = {}; ", value, number);
    out += "}\n";
  }
  for (const auto& [name, fields] : file.messages) {
    std::map<std::string, std::string> oneofs;
    out += fmt::format("message {} {{ ", name);
    for (const FieldModel& field : fields) {
      const std::string text = declaration(file, field);
      if (is_extension(file, field)) {
        out += fmt::format("extensions {}; extend {} {{ {}}} ", field.number, name, text);
      } else {
        (is_in_oneof(field) ? oneofs[field.oneof] : out) += text;
      }
    }
    for (const auto& [oneof, text] : oneofs) out += fmt::format("oneof {} {{ {}}} ", oneof, text);
    out += "}\n";
  }
  std::string head = fmt::format("syntax = 'proto{}';", file.proto3 ? 3 : 2);
  for (const auto& [use, import] : {std::pair{".Any", "any"},
                                    {".Duration", "duration"},
                                    {".Value", "struct"},
                                    {".Int", "wrappers"}}) {
    const bool has_null =
        std::string_view(import) == "struct" && out.find(".NullValue") != std::string::npos;
    if (!has_null && out.find(use) == std::string::npos) continue;
    head += fmt::format(" import 'google/protobuf/{}.proto';", import);
  }
  return head + '\n' + out;
}

class VersionMaker {
 public:
  explicit VersionMaker(std::uint64_t seed) : engine_(seed) {}

  RandomVersions make() {
    file_.proto3 = one_in(2);
    file_.enums = {{"E0", {{"A0", 0}, {"B0", 1}, {"C0", 2}}}, {"E1", {{"A1", 0}, {"B1", 1}}}};
    file_.messages = {{"M0", {}}, {"M1", {}}, {"M2", {}}};
    for (auto& [name, fields] : file_.messages) {
      for (int number = 1, count = 2 + below(3); number <= count; ++number) {
        fields.push_back(field(std::string(1, static_cast<char>('a' + number - 1)), number));
      }
    }
    RandomVersions versions;
    versions.before = source_of(file_);
    for (int count = 0; count < 8; ++count) versions.messages.push_back(message("M0", 2));
    for (int count = one_in(2) ? 1 : 2 + below(2); count > 0; --count) {
      const int kind = below(10);
      versions.only_oneofs_differ &= kind == 0;
      if (kind == 0) {
        FieldModel& moved = pick(some_fields());
        moved.oneof = pick(Words{"", "o", "p"});
      } else if (kind < 7) {
        edit_field(some_fields());
      } else if (kind < 9) {
        edit_enum();
      } else {
        edit_file();
      }
    }
    versions.after = source_of(file_);
    return versions;
  }

 private:
  int below(std::size_t count) { return static_cast<int>(engine_() % count); }
  bool one_in(std::size_t count) { return below(count) == 0; }
  template <class Item>
  Item& pick(std::vector<Item>& items) {
    return items[below(items.size())];
  }
  std::string pick(const Words& words) { return words[below(words.size())]; }
  template <class Map>
  auto& pick_entry(Map& map) {
    return *std::next(map.begin(), below(map.size()));
  }

  std::vector<FieldModel>& some_fields() {
    return one_in(2) ? file_.messages["M0"] : pick_entry(file_.messages).second;
  }
  std::string name() { return pick(Words{"a", "b", "c", "e", "key", "value"}); }
  std::string key_type() { return pick(Words{"string", "int32", "int64", "bool"}); }
  Form form() { return static_cast<Form>(one_in(3) ? 0 : below(7)); }

  void give_type(FieldModel& field) {
    switch (below(8)) {
      case 0: field.type = any_type; break;
      case 1:
      case 2: field.type = pick_entry(file_.messages).first; break;
      case 3:
      case 4: field.type = pick_entry(file_.enums).first; break;
      default: field.type = pick_entry(fixed_types()).first;
    }
    give_default(field, one_in(4));
  }

  void give_default(FieldModel& field, bool wanted) {
    const bool is_scalar = file_.enums.contains(field.type) || fixed_types().contains(field.type);
    field.default_value = wanted && is_scalar ? value(field.type, 0) : "";
    if (field.default_value == "'\\377'") field.default_value.clear();
  }

  FieldModel field(std::string name, int number) {
    FieldModel field{.name = std::move(name), .number = number, .form = form()};
    field.key_type = key_type();
    if (one_in(2)) field.oneof = one_in(4) ? "p" : "o";
    give_type(field);
    return field;
  }

  void edit_field(std::vector<FieldModel>& fields) {
    FieldModel& chosen = pick(fields);
    switch (below(12)) {
      case 0: chosen.name = name(); break;
      case 1: chosen.number = 1 + below(7); break;
      case 2: chosen.json_name = name(); break;
      case 3: chosen.key_type = key_type(); break;
      case 4: give_default(chosen, !one_in(3)); break;
      case 5: std::swap(chosen.number, pick(fields).number); break;
      case 6:
        if (fields.size() > 1) fields.erase(fields.begin() + below(fields.size()));
        break;
      case 7: {
        const int number = 1 + below(7);
        fields.push_back(field(name(), number));
        break;
      }
      case 8:
      case 9: chosen.form = form(); break;
      default: give_type(chosen);
    }
  }

  void edit_enum() {
    auto& values = pick_entry(file_.enums).second;
    auto& [name, number] = pick(values);
    switch (below(7)) {
      case 0: name += "X"; break;
      case 1: number = 7; break;
      case 2: std::swap(name, pick(values).first); break;
      case 3: std::swap(values.front(), values.back()); break;
      case 4: values.emplace_back("NEW", 9); break;
      default:
        if (values.size() > 1) values.erase(values.begin() + below(values.size()));
    }
  }

  void edit_file() {
    auto renamed = file_.messages.extract("M1");
    if (renamed.empty()) return;
    if (one_in(2)) {
      file_.proto3 = !file_.proto3;
    } else {
      renamed.key() = "M9";
    }
    const std::string new_name = file_.messages.insert(std::move(renamed)).position->first;
    for (auto& [name, fields] : file_.messages) {
      for (FieldModel& field : fields) {
        if (field.type == "M1") field.type = new_name;
      }
    }
  }

  std::string value(const std::string& type, int depth) {
    if (const auto found = file_.enums.find(type); found != file_.enums.end()) {
      // No version names this number. To give it a meaning is no harm.
      return file_.proto3 && one_in(5) ? "8" : pick(found->second).first;
    }
    if (file_.messages.contains(type)) return fmt::format("{{ {}}}", message(type, depth - 1));
    if (type != any_type) {
      const std::string text = pick(fixed_types().at(type));
      return type == "string" && text == "'\\377'" && (file_.proto3 || !one_in(4)) ? "'x'" : text;
    }
    const std::string payload = pick_entry(file_.messages).first;
    return fmt::format("{{ [type.googleapis.com/{}] {} }}", payload, value(payload, depth));
  }

  std::string message(const std::string& type, int depth) {
    std::string out;
    Words oneofs_set;
    for (const FieldModel& field : file_.messages.at(type)) {
      if (is_required(file_, field) ? depth < -2 : depth < 0 || one_in(3)) continue;
      if (is_in_oneof(field)) {
        if (std::count(oneofs_set.begin(), oneofs_set.end(), field.oneof) != 0) continue;
        oneofs_set.push_back(field.oneof);
      }
      const std::string name =
          is_extension(file_, field) ? fmt::format("[{}.{}]", type, field.name) : field.name;
      const bool repeats = !is_single(field) && field.form != Form::extension;
      for (int count = repeats ? 1 + below(2) : 1; count > 0; --count) {
        std::string text = value(field.type, depth);
        if (field.form == Form::map) {
          text = fmt::format("{{ key: {} value: {} }}", value(field.key_type, 0), text);
        }
        out += fmt::format("{}: {} ", name, text);
      }
    }
    return out;
  }

  std::mt19937_64 engine_;
  FileModel file_;
};

}  // namespace

RandomVersions random_versions(std::uint64_t seed) { return VersionMaker(seed).make(); }

}  // namespace dynmsg::test
