#pragma once

#include <type_traits>

#include "descriptors/input/input_file.hpp"

namespace dynmsg::detail {

/// Calls `visit(descriptor, site)` for an element, then for every element inside it that can have
/// options. An extension range goes by its message's name. With `skips_plain`, fields and enum
/// values that have none are left out, which are most elements of a schema.
template <class Proto, class Visit>
void walk(Proto& proto, const Site& site, Visit&& visit, bool skips_plain) {
  const auto walk_list = [&](auto* list, int number) {
    for (int index = 0; auto& child : *list) {
      if constexpr (requires { child.number(); }) {
        if (skips_plain && !child.has_options()) {
          ++index;
          continue;
        }
      }
      if constexpr (std::is_same_v<Proto, pb::EnumDescriptorProto>) {
        // Values are siblings of their enum.
        const Site scope{site.file, site.path, std::string(site.scope())};
        visit(child, scope.child(number, index++, child.name()));
      } else if constexpr (requires { child.name(); }) {
        walk(child, site.child(number, index++, child.name()), visit, skips_plain);
      } else {
        visit(child, site.part(number, index++));
      }
    }
  };
  visit(proto, site);
  if constexpr (std::is_same_v<Proto, pb::FileDescriptorProto>) {
    walk_list(proto.mutable_message_type(), Proto::kMessageTypeFieldNumber);
    walk_list(proto.mutable_enum_type(), Proto::kEnumTypeFieldNumber);
    walk_list(proto.mutable_extension(), Proto::kExtensionFieldNumber);
    walk_list(proto.mutable_service(), Proto::kServiceFieldNumber);
  } else if constexpr (std::is_same_v<Proto, pb::DescriptorProto>) {
    walk_list(proto.mutable_field(), Proto::kFieldFieldNumber);
    walk_list(proto.mutable_oneof_decl(), Proto::kOneofDeclFieldNumber);
    walk_list(proto.mutable_nested_type(), Proto::kNestedTypeFieldNumber);
    walk_list(proto.mutable_enum_type(), Proto::kEnumTypeFieldNumber);
    walk_list(proto.mutable_extension(), Proto::kExtensionFieldNumber);
    walk_list(proto.mutable_extension_range(), Proto::kExtensionRangeFieldNumber);
  } else if constexpr (std::is_same_v<Proto, pb::EnumDescriptorProto>) {
    walk_list(proto.mutable_value(), Proto::kValueFieldNumber);
  } else if constexpr (std::is_same_v<Proto, pb::ServiceDescriptorProto>) {
    walk_list(proto.mutable_method(), Proto::kMethodFieldNumber);
  }
}

template <class Visit>
void walk(InputFile& file, Visit&& visit, bool skips_plain = false) {
  walk(file.proto(), package_site(file), visit, skips_plain);
}

}  // namespace dynmsg::detail
