#include "runtime/compat/removed_types.hpp"

#include <set>
#include <string_view>

#include "runtime/compat/compat_rules.hpp"

namespace dynmsg::detail {

std::vector<const MessageDef*> removed_types(const SchemaData& before, const SchemaData& after) {
  std::set<const MessageDef*> covered;
  const auto cover = [&](const MessageDef* root) {
    for (std::vector waiting{root}; !waiting.empty();) {
      const MessageDef* type = waiting.back();
      waiting.pop_back();
      if (type == nullptr || !covered.insert(type).second) continue;
      for (const FieldDef& field : type->fields) waiting.push_back(field.message);
    }
  };
  std::set<const MessageDef*> held;
  for (const MessageDef& type : before.messages) {
    if (after.messages_by_name.find(type.full_name) != nullptr) cover(&type);
    for (const FieldDef& field : type.fields) held.insert(field.message);
  }
  for (const ServiceDef& service : before.services) {
    for (const MethodDef& method : service.methods) {
      cover(method.input);
      cover(method.output);
    }
  }
  std::vector<const MessageDef*> removed;
  // The outermost first. What they leave is held only by a cycle.
  for (const bool is_held : {false, true}) {
    for (const MessageDef& type : before.messages) {
      if (type.map_entry || is_protobufs_own(type) || covered.contains(&type)) continue;
      if (held.contains(&type) != is_held) continue;
      removed.push_back(&type);
      cover(&type);
    }
  }
  return removed;
}

std::vector<const MessageDef*> removed_payload_types(const SchemaData& before,
                                                     const SchemaData& after) {
  std::set<std::string_view> settled_files;
  for (const FileDef& file : after.files) settled_files.insert(file.name);
  std::vector<const MessageDef*> removed;
  for (const MessageDef& type : before.messages) {
    if (type.map_entry || after.messages_by_name.find(type.full_name) != nullptr) continue;
    if (is_protobufs_own(type) && !settled_files.insert(type.file->name).second) continue;
    removed.push_back(&type);
  }
  return removed;
}

}  // namespace dynmsg::detail
