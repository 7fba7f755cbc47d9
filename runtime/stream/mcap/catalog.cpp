#include "runtime/stream/mcap/catalog.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "runtime/base/utf8.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/stream/mcap/records.hpp"

namespace dynmsg::detail::mcap {
namespace {

std::string next_text(Fields& fields) {
  const std::string_view text = fields.sized();
  return is_utf8(text) ? std::string(text) : printable(text);
}

}  // namespace

Error catalog_too_large() {
  return {ErrorCode::limit_exceeded,
          fmt::format("the log's schemas and channels take more than the limit of {} MiB",
                      most_catalog_bytes >> 20)};
}

Result<void> Catalog::charge(std::size_t bytes) {
  if (bytes > most_catalog_bytes - bytes_) return catalog_too_large();
  bytes_ += bytes;
  return {};
}

Result<void> Catalog::add_schema(std::string_view content) {
  Fields fields(content);
  const auto id = fields.number<std::uint16_t>();
  SchemaRecord schema{next_text(fields), next_text(fields), std::string(fields.sized())};
  if (!fields.ok()) return damage("a schema runs past the end of its record");
  if (id == 0) return {};  // The specification has readers ignore it.
  if (const auto known = schemas_.find(id); known != schemas_.end()) {
    if (known->second == schema) return {};
    return damage(fmt::format("schema {} is defined twice, in different ways", id));
  }
  if (Result<void> charged = charge(content.size()); !charged) return charged;
  schemas_.emplace(id, std::move(schema));
  return {};
}

Result<void> Catalog::add_channel(std::string_view content) {
  Fields fields(content);
  const auto id = fields.number<std::uint16_t>();
  const auto schema_id = fields.number<std::uint16_t>();
  Channel added{next_text(fields), next_text(fields)};
  if (!fields.ok()) return damage("a channel runs past the end of its record");
  if (schema_id != 0) {
    const auto schema = schemas_.find(schema_id);
    if (schema == schemas_.end()) {
      return damage(fmt::format("channel {} has schema {}, which is not defined", id, schema_id));
    }
    added.schema = &schema->second;
    added.is_protobuf = added.encoding == "protobuf" && added.schema->encoding == "protobuf";
  }
  if (const Channel* known = channel(id)) {
    if (known->topic == added.topic && known->encoding == added.encoding &&
        known->schema == added.schema) {
      return {};
    }
    return damage(fmt::format("channel {} is defined twice, in different ways", id));
  }
  if (Result<void> charged = charge(added.topic.size() + added.encoding.size()); !charged) {
    return charged;
  }
  added.is_chosen = chooses_all() || std::ranges::find(topics_, added.topic) != topics_.end();
  if (id >= channels_.size()) channels_.resize(std::size_t{id} + 1);
  channels_[id] = std::make_unique<Channel>(std::move(added));
  return {};
}

}  // namespace dynmsg::detail::mcap
