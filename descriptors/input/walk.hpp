#pragma once

#include <cstddef>
#include <type_traits>

#include "descriptors/input/site.hpp"

namespace dynmsg::detail {

/// Calls `visit(list, number)` for each of the descriptor's lists of elements that can have
/// options.
template <class Proto, class Visit>
void each_list(Proto& proto, const Visit& visit) {
  if constexpr (std::is_same_v<Proto, MessageProto>) {
    visit(proto.fields, Proto::fields_field);
    visit(proto.oneofs, Proto::oneofs_field);
    visit(proto.extension_ranges, Proto::extension_ranges_field);
  }
  if constexpr (requires { proto.messages; }) {
    visit(proto.messages, Proto::messages_field);
    visit(proto.enums, Proto::enums_field);
    visit(proto.extensions, Proto::extensions_field);
  }
  if constexpr (requires { proto.services; }) visit(proto.services, Proto::services_field);
  if constexpr (requires { proto.values; }) visit(proto.values, Proto::values_field);
  if constexpr (requires { proto.methods; }) visit(proto.methods, Proto::methods_field);
}

/// Calls `visit(descriptor, site)` for an element, then for every element inside it. An extension
/// range goes by its message's name.
template <class Proto, class Visit>
void walk(Proto& proto, const Site& site, const Visit& visit) {
  visit(proto, site);
  each_list(proto, [&](auto& list, int number) {
    for (std::size_t index = 0; index < list.size(); ++index) {
      walk(list[index], site.child(number, index, list[index]), visit);
    }
  });
}

template <class Visit>
void walk(InputFile& file, const Visit& visit) {
  walk(file.body(), Site{&file}, visit);
}

}  // namespace dynmsg::detail
