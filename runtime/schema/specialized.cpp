// Copies of a schema that have machine code.

#include "runtime/schema/specialized.hpp"

#include <cstdlib>
#include <optional>

#include <dynmsg/schema.hpp>

#include "runtime/base/access.hpp"
#include "runtime/specialize/machine_code.hpp"

namespace dynmsg {
namespace {

using detail::Access;

bool environment_says(std::string_view setting) {
  const char* value = std::getenv("DYNMSG_MACHINE_CODE");
  return value != nullptr && value == setting;
}

/// A schema never changes once others can see it, so the code goes into a new one.
/// `root` is the full name of a type, or empty for all.
std::optional<Schema> copy_with_machine_code(const Schema& schema, std::string_view root) {
  if (!detail::can_make_machine_code() || environment_says("never")) return std::nullopt;
  const Result<Schema> copy = Schema::from_bytes(schema.to_bytes());
  if (!copy) return std::nullopt;
  auto& data = const_cast<detail::SchemaData&>(Access::data(*copy));
  if (!data.machine_code && !add_machine_code(data, data.messages_by_name.find(root))) {
    return std::nullopt;
  }
  return *copy;
}

/// From how much input on the code saves more time than the copy and the assembler take.
std::uint64_t input_that_repays(const detail::SchemaData& schema) {
  std::uint64_t descriptor_bytes = 0;
  for (const detail::FileDef& file : schema.files) descriptor_bytes += file.descriptor.size();
  return (std::uint64_t{8} << 20) + 512 * descriptor_bytes;
}

}  // namespace

void detail::specialize_if_asked(const SchemaData& schema) {
  if (environment_says("always")) add_machine_code(const_cast<SchemaData&>(schema), nullptr);
}

Schema Schema::specialized() const { return copy_with_machine_code(*this, {}).value_or(*this); }

MessageType MessageType::specialized(std::uint64_t input_bytes) const {
  if (has_machine_code() || input_bytes < input_that_repays(*def_->schema)) return *this;
  const std::optional<Schema> copy = copy_with_machine_code(schema(), full_name());
  return copy ? copy->message(full_name()).value() : *this;
}

bool MessageType::has_machine_code() const noexcept { return def_->table->parse_code != nullptr; }

}  // namespace dynmsg
