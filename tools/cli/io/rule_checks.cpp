#include "io/rule_checks.hpp"

#include <map>
#include <mutex>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/rules.hpp>

namespace dynmsg::cli {

std::string RuleFinding::to_string() const {
  if (!rule_id) return error.to_string();
  const std::string text = fmt::format("{}{}{}", for_key ? "the key " : "", error.message(),
                                       rule_id->empty() ? "" : fmt::format(" [{}]", *rule_id));
  return Error(error.code(), text, error.place()).to_string();
}

#ifdef DYNMSG_HAS_QUERY

namespace {

std::vector<RuleFinding> apply_rules(const Validator& validator, const ScanRecord& record,
                                     MessageView message, QueryArena& arena) {
  const std::size_t most = ValidateOptions().max_violations;
  auto violations = validator.validate(message, arena, {.max_violations = most + 1});
  if (!violations) return {{record.place(violations.error())}};
  std::vector<RuleFinding> found;
  for (auto& [path, rule_id, text, for_key] : *violations) {
    if (found.size() == most) {
      const std::string more = fmt::format("there are more violations than these {}", most);
      found.push_back({record.place({ErrorCode::limit_exceeded, more})});
      break;
    }
    found.push_back({record.place({ErrorCode::invalid_argument, text, {.path = path}}),
                     std::move(rule_id), for_key});
  }
  return found;
}

[[noreturn]] void refuse_no_rules(std::string_view subject) {
  throw Exception({ErrorCode::not_found,
                   fmt::format("--rules: there are no buf.validate rules in {}", subject),
                   {},
                   "without --rules, check finds damage and what does not fit the schema"});
}

}  // namespace

struct RuleChecks::Validators {
  std::mutex mutex;
  /// By the address of the type's name, since equal types may differ in their rules.
  std::map<const char*, Validator> by_type;

  const Validator& of(const MessageType& type) {
    const std::lock_guard lock(mutex);
    const char* const key = type.full_name().data();
    if (!by_type.contains(key)) by_type.emplace(key, Validator::compile(type).value());
    return by_type.at(key);
  }
};

RuleChecks::RuleChecks(Context& context, bool records_carry_types) : context_(context) {
  if (!context.arguments().has("rules")) return;
  validators_ = std::make_shared<Validators>();
  if (!records_carry_types && context.has_type() && !validators_->of(context.type()).has_rules()) {
    refuse_no_rules(fmt::format("{} or the types that it holds", context.type().full_name()));
  }
}

RuleCheck RuleChecks::make_check() const {
  if (!validators_) return nullptr;
  struct Recent {
    const char* type = nullptr;
    const Validator* validator = nullptr;
    QueryArena arena;
  };
  return [all = validators_, recent = std::make_shared<Recent>()](const ScanRecord& record,
                                                                  MessageView message) {
    const char* const type = record.type != nullptr ? record.type->full_name().data() : nullptr;
    if (recent->validator == nullptr || type != recent->type) {
      recent->validator = &all->of(message.type());
      recent->type = type;
    }
    return apply_rules(*recent->validator, record, message, recent->arena);
  };
}

void RuleChecks::finish() const {
  if (!validators_ || validators_->by_type.empty()) return;
  bool has_rules = false;
  std::set<std::string> older;
  for (const auto& [type, validator] : validators_->by_type) {
    has_rules = has_rules || validator.has_rules();
    older.insert(validator.older_rules().begin(), validator.older_rules().end());
  }
  if (!has_rules) refuse_no_rules("the types of these records");
  if (older.empty()) return;
  const std::string more = older.size() > 1 ? fmt::format(" and {} more", older.size() - 1) : "";
  context_.warn(
      {ErrorCode::unsupported,
       fmt::format("the older validate.rules of {}{} were not applied", *older.begin(), more)});
}

#else

RuleChecks::RuleChecks(Context& context, bool /*records_carry_types*/) : context_(context) {
  if (!context_.arguments().has("rules")) return;
  usage_error("this build has no rules", "install RE2, and build with -Dquery=enabled");
}

RuleCheck RuleChecks::make_check() const { return nullptr; }
void RuleChecks::finish() const {}

#endif

}  // namespace dynmsg::cli
