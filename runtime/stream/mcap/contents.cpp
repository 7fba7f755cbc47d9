#include <algorithm>
#include <set>
#include <utility>

#include <dynmsg/mcap.hpp>

#include "runtime/stream/content.hpp"
#include "runtime/stream/mcap/reader.hpp"

namespace dynmsg {

Result<McapContents> read_mcap_contents(const std::filesystem::path& path) {
  auto source = detail::file_source(path);
  if (!source) return source.error().with_file(path.string());
  detail::StreamContent content(std::move(*source));
  if (const Result<void> opened = content.open(Framing::mcap, std::nullopt); !opened) {
    return opened.error().with_file(path.string());
  }
  detail::mcap::Reader reader(content.input(), {});
  McapContents contents;
  if (const Result<void> counted = reader.count_messages(Limits{}.max_size); !counted) {
    contents.fault = counted.error().with_place(
        {.file = path.string(), .offset = reader.message().place.offset});
    if (reader.catalog().channels().empty()) return *contents.fault;
  }
  std::set<std::string_view> sets;
  for (const auto& channel : reader.catalog().channels()) {
    if (!channel) continue;
    const detail::mcap::SchemaRecord* schema = channel->schema;
    contents.channels.push_back({channel->topic, channel->encoding,
                                 schema != nullptr ? schema->name : "", channel->message_count});
    if (channel->is_protobuf && sets.insert(schema->data).second) {
      contents.descriptor_sets.push_back(schema->data);
    }
  }
  std::ranges::stable_sort(contents.channels, {}, &McapChannel::topic);
  return contents;
}

}  // namespace dynmsg
