#include "runtime/json/path_builder.hpp"

#include <span>
#include <utility>

#include "runtime/message/paths.hpp"

namespace dynmsg::detail::json {

void fail(const Error& error) { throw Failure{error}; }

void fail(ErrorCode code, std::string message, std::string hint) {
  fail(Error(code, std::move(message), {}, std::move(hint)));
}

void PathBuilder::refuse_depth() const { fail(too_deep(deepest_ - steps_.data())); }

std::string PathBuilder::path() const {
  std::string path;
  for (const Step& step : std::span<const Step>(steps_.data(), here_ + 1)) {
    if (step.field == nullptr) continue;
    add_field_step(path, *step.field);
    if (!step.in_element) continue;
    if (step.field->cardinality == Cardinality::map) {
      add_key_step(path, *step.field, step.element);
    } else {
      add_index_step(path, step.element.bits);
    }
  }
  return path;
}

}  // namespace dynmsg::detail::json
