#include "runtime/schema/text_sets.hpp"

#include <string_view>
#include <utility>

#include <dynmsg/json.hpp>
#include <dynmsg/text.hpp>

#include "descriptors/input/set_text.hpp"
#include "runtime/base/access.hpp"
#include "runtime/schema/option_messages.hpp"

namespace dynmsg::detail {
namespace {

enum class CustomOptions : std::uint8_t { read, skip };

Result<std::string> to_binary(const TextSet& set, const Schema& schema, CustomOptions custom) {
  const Result<MessageType> type = schema.message(".google.protobuf.FileDescriptorSet");
  if (!type) return type.error().with_file(set.path);
  const bool skip = custom == CustomOptions::skip;
  const Result<DynamicMessage> message =
      set.format == TextSet::Format::json
          ? from_json(*type, set.text, {.ignore_unknown_keys = skip, .allow_partial = true})
          : from_text(*type, skip ? without_extensions(set.text) : std::string(set.text),
                      {.allow_partial = true});
  if (!message) return message.error().with_file(set.path);
  return message->serialize({.allow_partial = true});
}

bool may_have_custom_options(const TextSet& set) {
  return set.text.find(set.format == TextSet::Format::json ? "\"[" : "[") != std::string::npos;
}

}  // namespace

// Custom options can be read only with the types that the sets define. So a set that has any is
// read twice: without them to learn those types, and then in full.
Result<void> add_text_sets(SchemaInputs& inputs, const std::vector<TextSet>& sets) {
  std::vector<std::pair<const TextSet*, std::size_t>> incomplete;
  for (const TextSet& set : sets) {
    Result<std::string> bytes = to_binary(set, descriptor_schema(), CustomOptions::read);
    if (!bytes && may_have_custom_options(set)) {
      incomplete.emplace_back(&set, inputs.sets.size());
      bytes = to_binary(set, descriptor_schema(), CustomOptions::skip);
    }
    if (!bytes) return bytes.error();
    inputs.sets.push_back({set.path, inputs.storage.emplace_back(std::move(*bytes))});
  }
  if (incomplete.empty()) return {};

  const Result<SchemaHold> types = compile_schema(inputs, option_reader(), Purpose::reading_sets);
  if (!types) return types.error();
  for (const auto& [set, position] : incomplete) {
    Result<std::string> bytes =
        to_binary(*set, Access::make<Schema>(types->get()), CustomOptions::read);
    if (!bytes) return bytes.error();
    inputs.sets[position].bytes = inputs.storage.emplace_back(std::move(*bytes));
  }
  return {};
}

}  // namespace dynmsg::detail
