#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <dynmsg/scan.hpp>

#include "context.hpp"

// `check --rules`.

namespace dynmsg::cli {

/// A violation, or else what kept the rules from a verdict.
struct RuleFinding {
  Error error;
  std::optional<std::string> rule_id{};
  bool for_key = false;

  [[nodiscard]] std::string to_string() const;
};

/// For one job. The message is the record, decoded.
using RuleCheck = std::function<std::vector<RuleFinding>(const ScanRecord&, MessageView)>;

/// The rules of each type among a command's records.
class RuleChecks {
 public:
  /// Throws if the type that the command names has wrong rules, or none.
  RuleChecks(Context& context, bool records_carry_types);

  /// Empty without `--rules`. It throws on a type whose rules are wrong.
  [[nodiscard]] RuleCheck make_check() const;
  /// Warns of rules that were not applied, and throws if there were no others.
  void finish() const;

 private:
  struct Validators;

  Context& context_;
  std::shared_ptr<Validators> validators_;
};

}  // namespace dynmsg::cli
