#include "runtime/stream/mcap/summary.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/stream/mcap/records.hpp"

namespace dynmsg::detail::mcap {
namespace {

/// The records from the summary's start to the footer.
std::optional<std::string> summary_records(InputBuffer& input) {
  constexpr std::size_t ending_size = record_header_size + footer_size + magic.size();
  const std::optional<std::uint64_t> remaining = input.remaining();
  if (!remaining || *remaining < ending_size) return std::nullopt;
  const std::uint64_t end = input.offset() + *remaining - ending_size;
  const std::optional<std::string> ending = input.peek(end, ending_size);
  if (!ending || !ending->ends_with(magic)) return std::nullopt;
  const auto [opcode, content] = Fields(*ending).record();
  if (opcode != Opcode::footer || content.size() != footer_size) return std::nullopt;

  Fields footer(content);
  const auto start = footer.number<std::uint64_t>();
  footer.number<std::uint64_t>();
  const auto crc = footer.number<std::uint32_t>();
  if (start == 0 || start < input.offset() || start > end || end - start > most_catalog_bytes) {
    return std::nullopt;
  }
  std::optional<std::string> records = input.peek(start, end - start);
  const std::string_view checked =
      std::string_view(*ending).substr(0, record_header_size + footer_size - sizeof crc);
  if (records && crc != 0 && extend_crc(extend_crc(0, *records), checked) != crc) records.reset();
  return records;
}

/// False if `visit` is, or the records are damaged.
template <class Visit>
bool for_each_of(Opcode wanted, std::string_view records, const Visit& visit) {
  for (Fields fields(records); !fields.rest().empty();) {
    const auto [opcode, content] = fields.record();
    if (!fields.ok() || (opcode == wanted && !visit(content))) return false;
  }
  return true;
}

/// Visits a map from channels to numbers. False if it is damaged or has an unknown channel.
template <class Visit>
bool for_each_channel(std::string_view map, const Catalog& catalog, const Visit& visit) {
  for (Fields fields(map); !fields.rest().empty();) {
    const auto id = fields.number<std::uint16_t>();
    const auto number = fields.number<std::uint64_t>();
    if (!fields.ok() || catalog.channel(id) == nullptr) return false;
    visit(id, number);
  }
  return true;
}

void read_chunk_indexes(std::string_view records, const Catalog& catalog, Summary& summary) {
  bool has_chunks = false;
  const bool is_sound = for_each_of(Opcode::chunk_index, records, [&](std::string_view content) {
    Fields fields(content);
    fields.take(2 * sizeof(std::uint64_t));  // The first and last log time.
    const auto offset = fields.number<std::uint64_t>();
    fields.number<std::uint64_t>();
    const std::string_view channels = fields.sized();
    bool is_wanted = channels.empty();  // Then the chunk's messages are not indexed.
    has_chunks = has_chunks || !channels.empty();
    const bool knows_all = for_each_channel(channels, catalog, [&](std::uint16_t id, auto) {
      is_wanted = is_wanted || catalog.channel(id)->is_chosen;
    });
    if (!is_wanted) summary.unwanted_chunks.push_back(offset);
    return fields.ok() && knows_all;
  });
  summary.is_index = is_sound && has_chunks;
  if (!summary.is_index) summary.unwanted_chunks.clear();
  std::ranges::sort(summary.unwanted_chunks);
}

void read_statistics(std::string_view records, const Catalog& catalog, Summary& summary) {
  for_each_of(Opcode::statistics, records, [&](std::string_view content) {
    constexpr std::size_t other_totals_size = 34;
    Fields fields(content);
    std::uint64_t uncounted = fields.number<std::uint64_t>();
    fields.take(other_totals_size);
    std::map<std::uint16_t, std::uint64_t> counts;
    const bool knows_all = for_each_channel(fields.sized(), catalog, [&](auto id, auto count) {
      counts[id] = count;
      uncounted -= count;
    });
    if (fields.ok() && knows_all && uncounted == 0 && !counts.empty()) {
      summary.message_counts = std::move(counts);
    }
    return true;
  });
}

}  // namespace

Summary read_summary(InputBuffer& input, Catalog& catalog) {
  Summary summary;
  const std::optional<std::string> records = summary_records(input);
  const auto add_schema = [&](auto content) { return catalog.add_schema(content).has_value(); };
  const auto add_channel = [&](auto content) { return catalog.add_channel(content).has_value(); };
  if (records && for_each_of(Opcode::schema, *records, add_schema) &&
      for_each_of(Opcode::channel, *records, add_channel)) {
    read_chunk_indexes(*records, catalog, summary);
    read_statistics(*records, catalog, summary);
  }
  return summary;
}

}  // namespace dynmsg::detail::mcap
