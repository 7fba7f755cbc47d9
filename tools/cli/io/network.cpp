#include "io/network.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/record_reader.hpp>

// No error here repeats a header or a password.

namespace dynmsg::cli {
namespace {

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string read_credentials_file(const std::string& path) {
  constexpr std::size_t largest = std::size_t{1} << 20;
  RecordReader reader =
      RecordReader::open(path, {Format::binpb, Framing::single, Compression::none, largest})
          .value();
  const std::optional<Record> record = reader.next().value();
  return record ? std::string(record->bytes) : std::string();
}

/// Without a byte-order mark, blank lines, and space at the ends of lines.
std::vector<std::string_view> filled_lines(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<std::string_view> lines;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (text.empty()) return lines;
    const std::string_view line = text.substr(0, text.find('\n'));
    lines.push_back(line.substr(0, line.find_last_not_of(" \t\r") + 1));
    text.remove_prefix(line.size());
  }
}

Header parse_header(std::string_view line, std::string_view origin) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) {
    usage_error(fmt::format("a header in {} is not of the form NAME: VALUE", origin));
  }
  return {std::string(line.substr(0, colon)), std::string(line.substr(colon + 1))};
}

/// Those of the flag, or else of the variable.
std::vector<Header> read_headers(const Arguments& arguments, std::string_view flag,
                                 const char* variable) {
  std::vector<Header> headers;
  const auto add_lines = [&](const std::string& text, std::string_view origin) {
    for (const std::string_view line : filled_lines(text)) {
      headers.push_back(parse_header(line, origin));
    }
  };
  if (!arguments.has(flag)) add_lines(environment_value(variable), variable);
  for (const std::string& value : arguments.values(flag)) {
    if (value.starts_with('@')) {
      add_lines(read_credentials_file(value.substr(1)), value.substr(1));
    } else {
      headers.push_back(parse_header(value, fmt::format("--{}", flag)));
    }
  }
  return headers;
}

std::chrono::milliseconds parse_timeout(std::string_view text) {
  constexpr auto units = std::to_array<std::pair<std::string_view, double>>(
      {{"", 1e3}, {"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}});
  double number = -1;
  const char* end = text.data() + text.size();
  const std::string_view unit(std::from_chars(text.data(), end, number).ptr, end);
  for (const auto& [name, milliseconds] : units) {
    if (unit != name || !(number >= 0 && number < 1e9)) continue;
    return std::chrono::milliseconds(static_cast<std::int64_t>(std::ceil(number * milliseconds)));
  }
  usage_error(fmt::format("--timeout takes a time such as 500ms, 10s or 2m, not \"{}\"", text));
}

RemoteOptions connection_options(const Arguments& arguments) {
  RemoteOptions options{.ca_file = arguments.value("tls-ca").value_or(""),
                        .certificate_file = arguments.value("tls-cert").value_or(""),
                        .key_file = arguments.value("tls-key").value_or(""),
                        .verify_server = !arguments.has("tls-no-verify")};
  if (const auto timeout = arguments.value("timeout")) options.timeout = parse_timeout(*timeout);
  options.max_reply_size = arguments.byte_size("max-reply-size").value_or(options.max_reply_size);
  return options;
}

}  // namespace

RemoteOptions grpc_options(const Arguments& arguments) {
  RemoteOptions options = connection_options(arguments);
  options.headers = read_headers(arguments, "header", "DYNMSG_GRPC_HEADERS");
  return options;
}

Schema load_server_schema(std::string_view address, const Arguments& arguments) {
  return reflect_schema(address, grpc_options(arguments)).value();
}

std::shared_ptr<SchemaStore> open_schema_registry(const Arguments& arguments) {
  const std::optional<std::string> url = arguments.value("registry");
  if (!url) return nullptr;
  RemoteOptions options = connection_options(arguments);
  options.headers = read_headers(arguments, "registry-header", "DYNMSG_REGISTRY_HEADERS");
  if (const auto path = arguments.value("registry-auth-file")) {
    const std::string text = read_credentials_file(*path);
    const std::vector<std::string_view> lines = filled_lines(text);
    if (lines.size() != 1) usage_error("--registry-auth-file must hold one line, USER:PASSWORD");
    options.basic_auth = lines.front();
  } else {
    options.basic_auth = environment_value("DYNMSG_REGISTRY_AUTH");
  }
  return schema_registry_client(*url, options).value();
}

}  // namespace dynmsg::cli
