#include <dynmsg/redact.hpp>

#include <utility>

#include "runtime/message/any_type.hpp"
#include "runtime/message/edit.hpp"
#include "runtime/message/release.hpp"
#include "runtime/path/field_walk.hpp"
#include "runtime/path/redaction_plan.hpp"
#include "runtime/wire/reader.hpp"

namespace dynmsg {
namespace detail {
namespace {

/// Leaves the least that keeps a complete message complete.
void erase_secret(Target holder, const FieldDef& secret) {
  std::vector<std::pair<Target, const FieldDef*>> pending{{holder, &secret}};
  while (!pending.empty()) {
    const auto [target, field] = pending.back();
    pending.pop_back();
    if (field->required && field->message != nullptr) {
      const Target child = mutable_child(target, *field);
      clear_unknown(child);
      for_each_set_field(child, [&](const FieldDef& part) { pending.emplace_back(child, &part); });
      continue;
    }
    clear_field(target, *field);
    if (field->required) store(target, *field, read(target.data, *field));
  }
}

void redact_field(Target target, const FieldDef& field, std::string_view placeholder) {
  if (placeholder.empty() || !info(field.kind).is_text()) return erase_secret(target, field);
  clear_field(target, field);
  if (field.cardinality == Cardinality::list) return append(target, field, text_cell(placeholder));
  store(target, field, text_cell(placeholder));
}

/// Drops what the schema says nothing about.
void drop_unknown(Target target, RedactionCounts& counts) {
  const MessageDef& type = *target.type;
  for (WireReader reader(unknown_bytes(*type.table, target.data)); !reader.done();) {
    static_cast<void>(reader.next().value());
    ++counts.unknown_fields;
  }
  clear_unknown(target);
  if (type.well_known != WellKnown::any || !is_set(target.data, type.fields[1])) return;
  if (resolve_type_url(*type.schema, read(target.data, type.fields[0]).text()) != nullptr) return;
  clear_field(target, type.fields[1]);
  ++counts.unknown_payloads;
}

}  // namespace
}  // namespace detail

using detail::Access;

Result<Redactor> Redactor::compile(const Schema& schema, const RedactOptions& options) {
  Result<detail::RedactionPlan> plan = detail::RedactionPlan::make(schema, options);
  if (!plan) return plan.error();
  return Redactor(std::make_shared<const detail::RedactionPlan>(std::move(*plan)));
}

Redactor::Redactor(std::shared_ptr<const detail::RedactionPlan> plan) noexcept
    : plan_(std::move(plan)) {}
Redactor::Redactor(const Redactor& other) noexcept = default;
Redactor& Redactor::operator=(const Redactor& other) noexcept = default;
Redactor::~Redactor() = default;

const std::vector<Field>& Redactor::secret_fields() const noexcept { return plan_->fields; }

bool Redactor::is_for(const MessageType& type) const noexcept {
  return Access::def(type).schema == &Access::data(plan_->schema);
}

Result<RedactionCounts> Redactor::redact(MessageRef message) const {
  const RedactOptions& options = plan_->options;
  detail::Target root = Access::target(message);
  root.type = &plan_->own_type(*root.type);
  RedactionCounts counts;
  detail::FieldWalk walk({.unpack_any = true, .limits = options.limits});
  const auto on_field = [&] {
    if (!plan_->secrets.contains(&walk.field())) return Visit::enter;
    detail::redact_field(walk.message(), walk.field(), options.placeholder);
    ++counts.secrets;
    return Visit::skip;
  };
  const auto on_message = [&] {
    // A payload's bytes may hold a secret that a later value overrides, so none are kept.
    walk.note_edit();
    if (!options.keep_unknown) detail::drop_unknown(walk.message(), counts);
  };
  const Result<void> done = walk.run(root, on_field, on_message);
  if (done) return counts;
  message.clear();
  return done.error();
}

}  // namespace dynmsg
