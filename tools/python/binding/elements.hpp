#pragma once

#include <concepts>
#include <vector>

#include <dynmsg/schema.hpp>

#include "values.hpp"

namespace dynmsg::python {

/// An element as Python holds it, with what keeps it alive.
template <class Element>
struct Held {
  Schema schema;
  Element element;
};

template <class Element>
[[nodiscard]] nb::object hold(const Schema& schema, const Element& element) {
  if constexpr (std::same_as<Element, MessageType>) {
    return nb::cast(element);
  } else {
    return nb::cast(Held<Element>{schema, element});
  }
}

template <class Element>
[[nodiscard]] nb::list hold_all(const Schema& schema, const std::vector<Element>& elements) {
  nb::list list;
  for (const Element& element : elements) list.append(hold(schema, element));
  return list;
}

}  // namespace dynmsg::python
