#include <utility>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/rules.h>
#include <dynmsg/c_bridge.hpp>
#include <dynmsg/rules.hpp>

#include "runtime/query/c_calls.hpp"

struct dynmsg_validator {
  dynmsg::Validator validator;
};

struct dynmsg_violations {
  std::vector<dynmsg::Violation> all;
};

using dynmsg::borrow_from_c;
using dynmsg::detail::cel::given;
using dynmsg::detail::cel::produce;

dynmsg_error* dynmsg_validator_compile(const dynmsg_type* type, const dynmsg_query_limits* limits,
                                       dynmsg_validator** validator) {
  return produce(validator, [&] {
    const dynmsg::ValidatorOptions options{.limits = dynmsg::detail::cel::limits_from_c(limits)};
    return new dynmsg_validator{dynmsg::Validator::compile(borrow_from_c(type), options).value()};
  });
}

void dynmsg_validator_free(dynmsg_validator* validator) { delete validator; }

bool dynmsg_validator_has_rules(const dynmsg_validator* validator) {
  return validator != nullptr && validator->validator.has_rules();
}

dynmsg_error* dynmsg_validate(const dynmsg_validator* validator, dynmsg_view message,
                              size_t max_violations, dynmsg_violations** violations) {
  return produce(violations, [&] {
    dynmsg::ValidateOptions options;
    if (max_violations != 0) options.max_violations = max_violations;
    std::vector<dynmsg::Violation> found = given(validator, "the validator")
                                               ->validator.validate(borrow_from_c(message), options)
                                               .value();
    return found.empty() ? nullptr : new dynmsg_violations{std::move(found)};
  });
}

size_t dynmsg_violations_size(const dynmsg_violations* violations) {
  return violations != nullptr ? violations->all.size() : 0;
}

dynmsg_error* dynmsg_violations_get(const dynmsg_violations* violations, size_t index,
                                    dynmsg_violation* violation) {
  return produce(violation, [&] {
    const size_t size = dynmsg_violations_size(violations);
    if (index >= size) {
      dynmsg::detail::raise({dynmsg::ErrorCode::out_of_range,
                             fmt::format("no index {} in {} violations", index, size)});
    }
    const dynmsg::Violation& one = violations->all[index];
    return dynmsg_violation{one.path.c_str(), one.rule_id.c_str(), one.message.c_str(),
                            one.for_key};
  });
}

void dynmsg_violations_free(dynmsg_violations* violations) { delete violations; }
