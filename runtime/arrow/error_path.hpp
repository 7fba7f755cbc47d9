#pragma once

#include <string>
#include <utility>

#include <dynmsg/result.hpp>

namespace dynmsg::detail::arrow {

/// Throws the error again, with `step` before its path.
[[noreturn]] inline void raise_below(std::string step, const Exception& exception) {
  Place place = exception.error().place();
  if (!place.path.empty() && place.path[0] != '[' && !step.ends_with('.')) step += '.';
  place.path.insert(0, step);
  raise(exception.error().with_place(std::move(place)));
}

}  // namespace dynmsg::detail::arrow
