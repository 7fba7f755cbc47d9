#include <memory>
#include <utility>
#include <vector>

#include <dynmsg/rules.h>
#include <dynmsg/c_bridge.hpp>
#include <dynmsg/rules.hpp>

#include "runtime/query/c_limits.hpp"

struct dynmsg_validator {
  dynmsg::Validator validator;
};

struct dynmsg_violations {
  std::vector<dynmsg::Violation> originals;
  std::vector<dynmsg_violation> items;  // They point into the originals.
};

using dynmsg::borrow_from_c;
using dynmsg::detail::not_null;
using dynmsg::detail::produce;

dynmsg_error* dynmsg_validator_compile(const dynmsg_type* type, const dynmsg_query_options* options,
                                       dynmsg_validator** validator) {
  return produce(validator, [&] {
    const dynmsg::ValidatorOptions chosen{.limits = dynmsg::detail::cel::limits_from_c(options)};
    return new dynmsg_validator{dynmsg::Validator::compile(borrow_from_c(type), chosen).value()};
  });
}

void dynmsg_validator_free(dynmsg_validator* validator) { delete validator; }

bool dynmsg_validator_has_rules(const dynmsg_validator* validator) {
  return validator != nullptr && validator->validator.has_rules();
}

dynmsg_error* dynmsg_validate(const dynmsg_validator* validator, dynmsg_view message,
                              const dynmsg_validate_options* options,
                              dynmsg_violations** violations) {
  using namespace dynmsg::detail;
  return produce(violations, [&]() -> dynmsg_violations* {
    const dynmsg::Validator& rules = not_null(validator, "the validator")->validator;
    dynmsg::ValidateOptions chosen;
    set_unless_zero(chosen.max_violations, options_at(options).max_violations);
    auto originals = rules.validate(borrow_from_c(message), chosen).value();
    if (originals.empty()) return nullptr;
    auto found = std::make_unique<dynmsg_violations>();
    found->originals = std::move(originals);
    for (const dynmsg::Violation& one : found->originals) {
      found->items.push_back(
          {one.path.c_str(), one.rule_id.c_str(), one.message.c_str(), one.for_key});
    }
    return found.release();
  });
}

size_t dynmsg_violations_size(const dynmsg_violations* violations) {
  return violations != nullptr ? violations->items.size() : 0;
}

dynmsg_error* dynmsg_violations_get(const dynmsg_violations* violations, size_t index,
                                    const dynmsg_violation** violation) {
  return produce(violation, [&] { return &dynmsg::detail::item_at(violations, index); });
}

void dynmsg_violations_free(dynmsg_violations* violations) { delete violations; }
