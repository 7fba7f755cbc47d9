// What `dynmsg.Validator` stands on.

#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <dynmsg/rules.hpp>

#include "values.hpp"

namespace dynmsg::python {

void bind_rules(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Validator>(module, "CompiledRules")
      .def(
          "__init__",
          [](Validator* self, const MessageType& type, std::optional<std::uint64_t> max_cost) {
            ValidatorOptions options;
            if (max_cost) options.limits.max_cost = *max_cost;
            new (self) Validator(Validator::compile(type, options).value());
          },
          "type"_a, "max_cost"_a.none())
      .def("has_rules", &Validator::has_rules)
      .def("older_rules", &Validator::older_rules)
      .def(
          "validate",
          [](const Validator& self, const Message& message, std::size_t max_violations) {
            nb::list found;
            for (const auto& [path, rule_id, text, for_key] :
                 self.validate(message.node->view(), {.max_violations = max_violations}).value()) {
              found.append(nb::make_tuple(to_python(Value(path)), to_python(Value(rule_id)),
                                          to_python(Value(text)), for_key));
            }
            return found;
          },
          "message"_a, "max_violations"_a);
}

}  // namespace dynmsg::python
