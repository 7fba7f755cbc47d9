#include "descriptors/link/options.hpp"

#include <algorithm>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/text_format.h>

#include "descriptors/input/walk.hpp"
#include "descriptors/source/source_parser.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

using Option = pb::UninterpretedOption;
using Options = pb::RepeatedPtrField<Option>;

constexpr int uninterpreted_number = pb::FileOptions::kUninterpretedOptionFieldNumber;
/// Bounds the nesting of the text that is made from an option's name.
constexpr int max_name_parts = 32;

std::string written_name(const Option& option) {
  std::string name;
  for (const auto& part : option.name()) {
    if (!name.empty()) name += '.';
    name +=
        part.is_extension() ? fmt::format("({})", part.name_part()) : std::string(part.name_part());
  }
  return name;
}

std::string value_text(const Option& option) {
  if (option.has_identifier_value()) return std::string(option.identifier_value());
  if (option.has_positive_int_value()) return std::to_string(option.positive_int_value());
  if (option.has_negative_int_value()) return std::to_string(option.negative_int_value());
  if (option.has_double_value()) return fmt::format("{:.17e}", option.double_value());
  if (option.has_string_value()) return quote(option.string_value());
  return fmt::format("{{ {} }}", option.aggregate_value());
}

/// The fields that an option's name goes through, as the text format spells them.
struct OptionPath {
  std::vector<std::string> steps;
  bool repeats = false;
};

/// Turns the options of one element into text, and refuses to set one twice.
class OptionWriter {
 public:
  std::string text(const Option& option, const OptionPath& path, const Site& site) {
    std::string text;
    for (const std::string& step : path.steps) text += (text.empty() ? "" : " { ") + step;
    if (!path.repeats && !already_set_.insert(text).second) {
      site.fail(fmt::format("the option {} is set twice", written_name(option)));
    }
    return fmt::format("{}: {}{}", text, value_text(option),
                       std::string(path.steps.size() - 1, '}'));
  }

 private:
  std::unordered_set<std::string> already_set_;
};

[[noreturn]] void fail_as_faulty(const Option& option, const Site& site, std::string_view cause,
                                 std::string hint = {}) {
  site.fail(fmt::format("option {}: {}", written_name(option), cause), std::move(hint));
}

/// No steps unless the linked protobuf has all of them.
OptionPath standard_path(const Option& option, const pb::Descriptor* type) {
  OptionPath path;
  for (const auto& part : option.name()) {
    if (part.is_extension() || type == nullptr || path.repeats) return {};
    const pb::FieldDescriptor* field = type->FindFieldByName(part.name_part());
    if (field == nullptr || field->number() == uninterpreted_number) return {};
    path.steps.emplace_back(part.name_part());
    path.repeats = field->is_repeated();
    type = field->message_type();
  }
  return path;
}

/// Options that stay keep their position, by which source info knows them; the others are emptied.
bool interpret_standard(pb::Message& options, Options& written, const Site& options_site) {
  OptionWriter writer;
  bool others = false;
  for (int index = 0; Option & option : written) {
    const Site site = options_site.part(uninterpreted_number, index++);
    if (option.name_size() == 0 || option.name_size() > max_name_parts) {
      site.fail(fmt::format("an option's name must have 1 to {} parts", max_name_parts));
    }
    const OptionPath path = standard_path(option, options.GetDescriptor());
    if (path.steps.empty()) {
      others = true;
      continue;
    }
    FirstError error;
    pb::TextFormat::Parser parser;
    parser.RecordErrorsTo(&error);
    parser.AllowPartialMessage(true);
    parser.SetRecursionLimit(2 * max_name_parts);
    if (!parser.MergeFromString(writer.text(option, path, site), &options)) {
      fail_as_faulty(option, site, error.cause());
    }
    option.Clear();
  }
  if (!others) written.Clear();
  return others;
}

const FieldDef* find_extension(const MessageDef& type, std::string_view name,
                               std::string_view scope) {
  if (name.starts_with('.')) return type.extensions_by_name.find(name.substr(1));
  for (;; scope = enclosing_scope(scope)) {
    const FieldDef* field = type.extensions_by_name.find(join_names(scope, name));
    if (field != nullptr || scope.empty()) return field;
  }
}

[[noreturn]] void fail_as_unknown(const Option& option, const Option::NamePart& part,
                                  const MessageDef* type, const Site& site) {
  std::vector<std::string_view> names;
  if (type != nullptr) {
    for (const FieldDef& field : type->fields) {
      if (field.is_extension != part.is_extension()) continue;
      names.push_back(field.is_extension ? field.full_name : field.name);
    }
  }
  std::string hint = suggest(part.name_part(), names);
  if (hint.empty() && part.is_extension()) hint = "import the file that defines it";
  site.fail(fmt::format("no option named {}", written_name(option)), std::move(hint));
}

OptionPath custom_path(const Option& option, const MessageDef* type, const Site& site) {
  OptionPath path;
  for (const auto& part : option.name()) {
    if (path.repeats) fail_as_faulty(option, site, "a repeated message must be set whole, in { }");
    const FieldDef* field = nullptr;
    if (type != nullptr) {
      field = part.is_extension() ? find_extension(*type, part.name_part(), site.name)
                                  : type->by_name.find(part.name_part());
    }
    if (field == nullptr || (path.steps.empty() && field->number == uninterpreted_number)) {
      fail_as_unknown(option, part, type, site);
    }
    path.steps.push_back(field->is_extension ? fmt::format("[{}]", field->text_name)
                                             : std::string(field->text_name));
    path.repeats = field->cardinality != Cardinality::single;
    type = field->message;
  }
  return path;
}

const MessageDef* own_type(const pb::Message& options, const SchemaData& schema) {
  return schema.messages_by_name.find(options.GetDescriptor()->full_name());
}

/// The schema's own type, unless the option is a standard one that is newer than that.
const MessageDef& type_for(const Option& option, const pb::Message& options,
                           const SchemaData& schema, const OptionReader& reader) {
  const MessageDef* own = own_type(options, schema);
  const Option::NamePart& first = option.name(0);
  if (own != nullptr && (first.is_extension() || own->by_name.find(first.name_part()) != nullptr)) {
    return *own;
  }
  return reader.builtin_type(options.GetDescriptor()->full_name());
}

void interpret_custom(pb::Message& options, Options& written, const Site& options_site,
                      const SchemaData& schema, const OptionReader& reader) {
  OptionWriter writer;
  std::string bytes;
  for (int index = 0; const Option& option : written) {
    const Site site = options_site.part(uninterpreted_number, index++);
    if (option.name_size() == 0) continue;
    const MessageDef& type = type_for(option, options, schema, reader);
    const std::string text = writer.text(option, custom_path(option, &type, site), site);
    const Result<std::string> value = reader.from_text(type, text);
    if (!value) fail_as_faulty(option, site, value.error().message(), value.error().hint());
    bytes += *value;
  }
  written.Clear();
  if (!options.ParsePartialFromString(options.SerializePartialAsString() + bytes)) {
    options_site.fail("the options are nested too deeply");
  }
}

/// Calls `visit(options, uninterpreted, site)` for each element that has options.
template <class Visit>
void walk_options(InputFile& file, const Visit& visit) {
  walk(
      file,
      [&]<class Proto>(Proto& proto, const Site& site) {
        if (!proto.has_options()) return;
        auto& options = *proto.mutable_options();
        visit(options, *options.mutable_uninterpreted_option(),
              site.part(Proto::kOptionsFieldNumber));
      },
      /*skips_plain=*/true);
}

}  // namespace

bool interpret_standard_options(InputFile& file) {
  bool others = false;
  walk_options(file, [&](pb::Message& options, Options& written, const Site& site) {
    if (interpret_standard(options, written, site)) others = true;
  });
  return others;
}

void interpret_custom_options(InputFile& file, const SchemaData& schema,
                              const OptionReader& reader) {
  walk_options(file, [&](pb::Message& options, Options& written, const Site& site) {
    if (!written.empty()) interpret_custom(options, written, site, schema, reader);
  });
}

void normalize_options(InputFile& file, const SchemaData& schema, const OptionReader& reader) {
  walk_options(file, [&](pb::Message& options, Options&, const Site& site) {
    const MessageDef* type = own_type(options, schema);
    if (type == nullptr) {
      // The linked protobuf has already read the fields that it knows.
      if (options.GetReflection()->GetUnknownFields(options).empty()) return;
      type = &reader.builtin_type(options.GetDescriptor()->full_name());
    }
    const Result<std::string> bytes = reader.from_bytes(*type, options.SerializePartialAsString());
    if (!bytes) {
      site.fail(fmt::format("the option {} is damaged: {}", bytes.error().place().path,
                            bytes.error().message()));
    }
    if (!options.ParsePartialFromString(*bytes)) site.fail("the options are damaged");
  });
}

}  // namespace dynmsg::detail
