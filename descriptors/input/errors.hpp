#pragma once

#include <vector>

#include <dynmsg/builder.hpp>

#include "descriptors/source/parse_source.hpp"

namespace dynmsg::detail {

/// What is thrown inside descriptors/, and `compile_schema` turns into its result. Never empty.
struct SchemaFailure {
  std::vector<SchemaError> errors;
};

/// Gathers the errors of steps that do not depend on each other.
class ErrorList {
 public:
  /// Whether the step succeeds. Throws all errors once they reach the cap.
  template <class Step>
  bool attempt(const Step& step) {
    try {
      step();
      return true;
    } catch (const SchemaFailure& failure) {
      for (const SchemaError& error : failure.errors) {
        if (errors_.size() < max_schema_errors) errors_.push_back(error);
      }
      // Past a limit, going on would cost what the limit is there to prevent.
      if (errors_.back().error.code() == ErrorCode::limit_exceeded) throw_any();
    }
    if (errors_.size() == max_schema_errors) throw_any();
    return false;
  }

  [[nodiscard]] std::size_t size() const noexcept { return errors_.size(); }
  void throw_any() const {
    if (!errors_.empty()) throw SchemaFailure{errors_};
  }

 private:
  std::vector<SchemaError> errors_;
};

[[noreturn]] inline void fail_load(const Error& error) { throw SchemaFailure{{{error}}}; }

}  // namespace dynmsg::detail
