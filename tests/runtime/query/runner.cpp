// Runs files of CEL's test format, `cel.expr.conformance.test.SimpleTestFile`, and prints a row of
// a table for each. A binding named `this` becomes the query's record.
//
// usage: cel_runner DESCRIPTOR_SET FILE...

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <exception>
#include <fstream>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dynmsg/any.hpp>
#include <dynmsg/dynmsg.hpp>
#include <dynmsg/query.hpp>

namespace {

using namespace dynmsg;

std::string read_file(const char* path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

MessageView part(MessageView message, const char* name) { return message.get<MessageView>(name); }
std::string text(MessageView message, const char* name) { return message.get<std::string>(name); }

/// A `cel.expr.Type`, as `QueryOptions` writes it.
std::string type_text(MessageView type) {
  constexpr std::array primitives{"", "bool", "int", "uint", "double", "string", "bytes"};
  constexpr std::array well_known{"", "dyn", "google.protobuf.Timestamp",
                                  "google.protobuf.Duration"};
  const auto [field, value] = *type.fields().begin();
  const std::string_view sort = field.name();
  if (sort == "primitive") return primitives.at(value.as<std::size_t>());
  if (sort == "wrapper") return fmt::format("wrapper({})", primitives.at(value.as<std::size_t>()));
  if (sort == "well_known") return well_known.at(value.as<std::size_t>());
  if (sort == "null") return "null_type";
  if (sort == "dyn" || sort == "type") return std::string(sort);
  if (value.kind() == ValueKind::string) return value.as<std::string>();
  const auto inner = value.as<MessageView>();
  if (sort == "list_type") return fmt::format("list({})", type_text(part(inner, "elem_type")));
  if (sort == "map_type") {
    return fmt::format("map({}, {})", type_text(part(inner, "key_type")),
                       type_text(part(inner, "value_type")));
  }
  std::vector<std::string> parameters;
  for (const Value each : inner.list("parameter_types")) {
    parameters.push_back(type_text(each.as<MessageView>()));
  }
  return fmt::format("{}({})", text(inner, "name"), fmt::join(parameters, ", "));
}

std::string shown(const Result<QueryValue>& result) {
  if (!result) return result.error().to_string();
  std::string out = fmt::format("kind {}: ", static_cast<int>(result->kind()));
  return append_json(out, *result) ? out : out + "a value without JSON";
}

class Case {
 public:
  Case(const Schema& schema, MessageView test, bool strong_enums) : schema_(schema), test_(test) {
    options_.container = text(test, "container");
    options_.check = !test.get<bool>("disable_check");
    options_.strong_enums = strong_enums;
    for (const Value declaration : test.list("type_env")) declare(declaration.as<MessageView>());
    for (const auto [key, binding] : test.map("bindings")) {
      bind(key.as<std::string>(), value_of(part(binding.as<MessageView>(), "value")));
    }
  }

  /// What is wrong, or nothing.
  std::string run() {
    const std::string expression = text(test_, "expr");
    const Result<Query> query = record_ ? Query::compile(record_->type(), expression, options_)
                                        : Query::compile(schema_, expression, options_);
    if (!query) return "refused: " + query.error().to_string();
    const MessageView typed = part(test_, "typed_result");
    if (typed.has("deduced_type") &&
        query->result_type() != type_text(part(typed, "deduced_type"))) {
      return "deduced " + query->result_type();
    }
    if (test_.get<bool>("check_only")) return "";
    if (!record_) return judge(query->evaluate(arena_, values_));
    if (std::string fault = judge(query->evaluate(*record_, arena_, values_)); !fault.empty()) {
      return fault;
    }
    DynamicMessage few(record_->type());
    query->projection().parse(record_->serialize().value(), few).value();
    const std::string fault = judge(query->evaluate(few, arena_, values_));
    return fault.empty() ? "" : "on its projection, " + fault;
  }

 private:
  void declare(MessageView declaration) {
    const std::string name = text(declaration, "name");
    if (declaration.has("ident")) {
      options_.variables.push_back({name, type_text(part(part(declaration, "ident"), "type"))});
      values_.emplace_back();
    }
    for (const Value overload : part(declaration, "function").list("overloads")) {
      QueryFunction& function = options_.functions.emplace_back(QueryFunction{name});
      for (const Value parameter : overload.as<MessageView>().list("params")) {
        function.parameters.push_back(type_text(parameter.as<MessageView>()));
      }
      function.result = type_text(part(overload.as<MessageView>(), "result_type"));
      function.call = [](auto, auto&) { return Error(ErrorCode::unsupported, "only declared"); };
    }
  }

  void bind(const std::string& name, const QueryValue& value) {
    if (name == "this") {
      record_ = value.as<MessageView>();
      return;
    }
    const auto index =
        static_cast<std::size_t>(std::ranges::find(options_.variables, name, &QueryVariable::name) -
                                 options_.variables.begin());
    if (index == values_.size()) options_.variables.push_back({name});
    values_.resize(options_.variables.size());
    values_[index] = value;
  }

  /// From a `cel.expr.Value`.
  QueryValue value_of(MessageView given) {
    const auto [field, value] = *given.fields().begin();
    if (field.name() == "null_value") return {};
    if (value.kind() != ValueKind::message) return QueryValue(value);
    const auto inner = value.as<MessageView>();
    if (field.name() == "enum_value") return inner.get<std::int64_t>("value");
    if (field.name() == "object_value") {
      return QueryValue(Value(messages_.emplace_back(unpack_any(inner, schema_).value())));
    }
    if (field.name() == "list_value") {
      std::vector<QueryValue> elements;
      for (const Value each : inner.list("values"))
        elements.push_back(value_of(each.as<MessageView>()));
      return arena_.list(elements);
    }
    std::vector<std::pair<QueryValue, QueryValue>> entries;
    for (const Value each : inner.list("entries")) {
      entries.emplace_back(value_of(part(each.as<MessageView>(), "key")),
                           value_of(part(each.as<MessageView>(), "value")));
    }
    return arena_.map(entries).value();
  }

  /// Stricter than CEL's equality: the kinds must agree too.
  static bool same(const QueryValue& left, const QueryValue& right) {
    if (left.kind() != right.kind()) return false;
    switch (left.kind()) {
      case QueryKind::message: return left.as<MessageView>() == right.as<MessageView>();
      case QueryKind::signed_integer: return left.as<std::int64_t>() == right.as<std::int64_t>();
      case QueryKind::float64:
        return left.as<double>() == right.as<double>() ||
               (std::isnan(left.as<double>()) && std::isnan(right.as<double>()));
      case QueryKind::list:
        for (std::size_t index = 0; index < std::min(left.size(), right.size()); ++index) {
          if (!same(left[index], right[index])) return false;
        }
        return left.size() == right.size();
      case QueryKind::map:
        return std::ranges::is_permutation(
            left.entries(), right.entries(), [](auto& ours, auto& theirs) {
              return same(ours.first, theirs.first) && same(ours.second, theirs.second);
            });
      default: return shown(left) == shown(right);
    }
  }

  bool is_expected(const QueryValue& found, MessageView wanted) {
    if (wanted.has("type_value")) {
      return found.kind() == QueryKind::type &&
             found.as<std::string>() == text(wanted, "type_value");
    }
    if (wanted.has("enum_value") &&
        (!found.enum_type() ||
         found.enum_type()->full_name() != text(part(wanted, "enum_value"), "type"))) {
      return false;
    }
    return same(found, value_of(wanted));
  }

  std::string judge(const Result<QueryValue>& result) {
    if (test_.has("eval_error") || test_.has("any_eval_errors")) {
      return result ? "wanted an error, got " + shown(result) : "";
    }
    const MessageView wanted = test_.has("typed_result")
                                   ? part(part(test_, "typed_result"), "result")
                                   : part(test_, "value");
    if (result && (wanted.fields().empty() ? same(*result, true) : is_expected(*result, wanted))) {
      return "";
    }
    return fmt::format("wanted {}, got {}", to_json(wanted).value(), shown(result));
  }

  const Schema& schema_;
  MessageView test_;
  QueryOptions options_;
  QueryArena arena_;
  std::deque<DynamicMessage> messages_;
  std::vector<QueryValue> values_;
  std::optional<MessageView> record_;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) return 2;
  const Schema schema = Schema::from_bytes(read_file(argv[1])).value();
  const MessageType file_type = schema.message("SimpleTestFile").value();
  bool all_passed = true;
  for (const char* path : std::span(argv + 2, argv + argc)) {
    const DynamicMessage file = file_type.parse(read_file(path)).value();
    int count = 0;
    int passed = 0;
    for (const Value entry : file.list("section")) {
      const auto section = entry.as<MessageView>();
      const bool strong_enums = text(section, "name").starts_with("strong_");
      for (const Value each : section.list("test")) {
        const auto test = each.as<MessageView>();
        const std::string fault = Case(schema, test, strong_enums).run();
        ++count;
        passed += fault.empty() ? 1 : 0;
        if (fault.empty()) continue;
        fmt::print(stderr, "{}/{}: {}\n    {}\n", text(section, "name"), text(test, "name"),
                   text(test, "expr"), fault);
      }
    }
    fmt::print("| `{}` | {} | {} |\n", text(file, "name"), count, passed);
    all_passed = all_passed && count > 0 && passed == count;
  }
  return all_passed ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 2;
}
