#include "commands/describe_log.hpp"

#include <algorithm>
#include <cstddef>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>
#include <dynmsg/json_writer.hpp>
#include <dynmsg/mcap.hpp>

#include "args/options.hpp"

namespace dynmsg::cli {
namespace {

void print_channels(Output& output, const McapContents& contents) {
  constexpr std::size_t widest = 60;
  std::size_t topic_width = 5;
  for (const McapChannel& channel : contents.channels) {
    topic_width = std::clamp(channel.topic.size(), topic_width, widest);
  }
  const auto line = [&](auto topic, auto count, auto encoding, std::string_view type) {
    return fmt::format("{:{}}  {:>8}  {:8}  {}", topic, topic_width, count, encoding,
                       type.empty() ? "-" : type);
  };
  output.print(output.paint(Style::faint, line("topic", "messages", "encoding", "type")) + '\n');
  for (const auto& [topic, encoding, type, count] : contents.channels) {
    output.print(line(terminal_safe(topic), count, terminal_safe(encoding), terminal_safe(type)) +
                 '\n');
  }
}

std::string channels_in_json(const McapContents& contents) {
  JsonWriter json;
  json.begin_array();
  for (const auto& [topic, encoding, type, count] : contents.channels) {
    json.begin_object().member("topic", topic).member("messages", count);
    json.member("encoding", encoding).member("type", type).end();
  }
  return json.end().take();
}

}  // namespace

void describe_log(Context& context, const std::string& path) {
  const McapContents contents = read_mcap_contents(path).value();
  if (wants_json(context.arguments())) {
    context.output().print(channels_in_json(contents));
  } else {
    print_channels(context.output(), contents);
  }
  if (contents.fault) throw Exception(*contents.fault);
}

}  // namespace dynmsg::cli
