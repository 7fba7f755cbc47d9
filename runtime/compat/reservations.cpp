#include "runtime/compat/reservations.hpp"

#include <iterator>

#include <dynmsg/message.hpp>

#include "descriptors/input/input_file.hpp"
#include "runtime/schema/option_messages.hpp"

namespace dynmsg::detail {

bool Reservations::has_number(const ElementDef& type, std::int32_t number) {
  const auto& ranges = of(type).last_by_first;
  const auto above = ranges.upper_bound(number);
  return above != ranges.begin() && number <= std::prev(above)->second;
}

bool Reservations::has_name(const ElementDef& type, std::string_view name) {
  return of(type).names.contains(name);
}

const Reservations::Reserved& Reservations::of(const ElementDef& type) {
  if (files_read_.insert(type.file).second) {
    const DynamicMessage file =
        descriptor_schema()
            .message("google.protobuf.FileDescriptorProto")
            ->parse(type.file->descriptor, {.allow_partial = true, .limits = {.max_depth = 1000}})
            .value();
    read_types(file, "message_type", type.file->package);
    read_types(file, "enum_type", type.file->package);
  }
  return by_type_[std::string(type.full_name)];
}

void Reservations::read_types(MessageView holder, std::string_view list, std::string_view scope) {
  const bool are_enums = list == "enum_type";
  for (const Value element : holder.list(list)) {
    const auto type = element.as<MessageView>();
    const std::string full_name = join_names(scope, type.get<std::string_view>("name"));
    Reserved& reserved = by_type_[full_name];
    for (const Value name : type.list("reserved_name")) {
      reserved.names.insert(name.as<std::string>());
    }
    for (const Value item : type.list("reserved_range")) {
      // A message's ranges leave out their end, and an enum's include it.
      const auto range = item.as<MessageView>();
      const auto end = range.get<std::int64_t>("end");
      reserved.last_by_first[range.get<std::int32_t>("start")] =
          static_cast<std::int32_t>(are_enums ? end : end - 1);
    }
    if (are_enums) continue;
    read_types(type, "nested_type", full_name);
    read_types(type, "enum_type", full_name);
  }
}

}  // namespace dynmsg::detail
